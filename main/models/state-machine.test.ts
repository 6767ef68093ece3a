import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import type { Attempt } from './attempt-transitions.ts'

const NAMES = ['a', 'b']
const ACTIONS = [
  'begin',
  'begin',
  'pass',
  'pass',
  'pass oldest',
  'fail',
  'enable',
  'default',
  'disable',
  'tune',
  'model',
  'key',
  'recreate',
] as const
const steps = fc.array(fc.tuple(fc.constantFrom(...ACTIONS), fc.constantFrom(...NAMES)), {
  minLength: 30,
  maxLength: 60,
})

test('whatever the order of events, exactly the tested and enabled models can be called', async () => {
  const { add, models, attempts, resolver } = await scratchStore()
  let calls = 0

  async function run(sequence: [(typeof ACTIONS)[number], string][]) {
    for (const { id } of await models.list('default')) await models.remove('default', { id })
    for (const name of NAMES) await add({ name })
    // An account of what should hold, kept without revisions or fingerprints.
    const [tested, enabled] = [new Set<string>(), new Set<string>()]
    const current = new Map<string, { attempt: Attempt; activates: boolean }>()
    const begun = new Map<string, Attempt[]>(NAMES.map((name) => [name, []]))
    let theDefault: string | undefined

    const stopServing = (name: string) => {
      enabled.delete(name)
      if (theDefault === name) theDefault = undefined
    }
    const forget = (name: string) => {
      stopServing(name)
      tested.delete(name)
      current.delete(name)
    }
    async function allowed(expected: boolean, work: () => Promise<unknown>) {
      expect((await refusalOf(work)) === undefined).toBe(expected)
      return expected
    }
    async function finish(name: string, attempt: Attempt | undefined, error_code: 'MODEL_TIMEOUT' | null) {
      const latest = current.get(name)
      if (!attempt) return
      if (
        !(await allowed(latest?.attempt === attempt, () => attempts.finish(attempt, { capabilities: [], error_code })))
      )
        return
      current.delete(name)
      if (error_code) return
      tested.add(name)
      if (!latest?.activates || enabled.size > 0) return
      enabled.add(name)
      theDefault = name
    }

    for (const [index, [action, name]] of sequence.entries()) {
      const ref = { name }
      const actions: Record<typeof action, () => Promise<unknown>> = {
        async begin() {
          const attempt = await attempts.begin('default', ref, { activate: true })
          current.set(name, { attempt, activates: !tested.has(name) && enabled.size === 0 })
          begun.get(name)?.push(attempt)
        },
        pass: () => finish(name, begun.get(name)?.at(-1), null),
        'pass oldest': () => finish(name, begun.get(name)?.shift(), null),
        fail: () => finish(name, begun.get(name)?.at(-1), 'MODEL_TIMEOUT'),
        enable: async () => (await allowed(tested.has(name), () => models.enable('default', ref))) && enabled.add(name),
        default: async () =>
          (await allowed(enabled.has(name), () => models.makeDefault('default', ref))) && (theDefault = name),
        disable: () => models.disable('default', ref).then(() => stopServing(name)),
        tune: () => models.edit('default', ref, { max_output_tokens: index + 1 }),
        model: () => models.edit('default', ref, { model: `m${index}` }).then(() => forget(name)),
        key: () => models.edit('default', ref, { keys: [`k${index}`] }).then(() => forget(name)),
        recreate: () =>
          models
            .remove('default', ref)
            .then(() => add(ref))
            .then(() => forget(name)),
      }
      await actions[action]()

      for (const model of await models.list('default')) {
        const serves = enabled.has(model.name)
        expect([model.trust_status === 'verified', model.in_service, model.is_default]).toEqual([
          tested.has(model.name),
          serves,
          theDefault === model.name,
        ])
        if (await allowed(serves, () => resolver.candidates('default', { id: model.id }))) calls++
      }
    }
  }

  await fc.assert(fc.property(steps, run), { seed: 20_270_102, numRuns: 30 })
  expect(calls).toBeGreaterThan(100)
})
