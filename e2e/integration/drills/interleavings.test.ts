// The promise under any order of events: one default at most, always enabled, and no call on an untested configuration.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { COMPILE_CACHE } from '#e2e/support/compile-cache.ts'
import { type ContractServer, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { refusalOf } from '#e2e/support/scratch-store.ts'
import type { App } from '#main/app.ts'
import { BROKEN, CALL, NAMES, PROMPT } from './racing.ts'
import { query } from './support.ts'

const W = 'default'
const CHAT = 'openai_chat_completions'
const TESTS = ['verify', 'verify', 'replace', 'replace with a broken one'] as const
const CHANGES = [
  'edit',
  'break',
  'enable',
  'enable',
  'default',
  'default',
  'disable',
  'delete',
  'call',
  'call',
] as const

type Change = [action: (typeof CHANGES)[number], name: string]

const anyName = fc.constantFrom(...NAMES)
const anyChange = fc.tuple(fc.constantFrom(...CHANGES), anyName)
const anyTest = fc.record({
  kind: fc.constantFrom(...TESTS),
  name: anyName,
  meanwhile: fc.array(anyChange, { maxLength: 2 }),
})

const isCall = ({ body }: ContractServer['requests'][number]) => JSON.stringify(body).includes(PROMPT)

async function startServer() {
  const server = await startContractServer()
  server.respond(({ body }) =>
    String(body.model).startsWith(BROKEN) ? { error: { status: 400, message: 'No.' } } : undefined,
  )
  return server
}

async function expectAllowed(allowed: boolean, work: () => Promise<unknown>) {
  expect((await refusalOf(work)) === undefined).toBe(allowed)
  return allowed
}

/** Does each thing to the product, and to an account of what should hold that knows no revisions or fingerprints. */
class Twin {
  readonly seen = { calls: 0, replaced: 0, overtaken: 0 }
  readonly #app: App
  readonly #server: ContractServer
  readonly #expected = new Map<string, { model: string; tested: boolean; enabled: boolean; is_default: boolean }>()
  #serial = 0

  constructor(app: App, server: ContractServer) {
    this.#app = app
    this.#server = server
  }

  async recreate(name: string) {
    if (this.#expected.has(name)) await this.#app.models.remove(W, { name })
    await this.#app.models.create(W, modelAt(this.#server, CHAT, { name, model: this.#untested(name, 'm') }))
  }

  async change([action, name]: Change) {
    const { models } = this.#app
    const ref = { name }
    const expected = this.#expected.get(name)!
    if (action === 'delete') await this.recreate(name)
    if (action === 'call') await this.#call(name)
    if (action === 'edit') await models.edit(W, ref, { model: this.#untested(name, 'm') })
    if (action === 'break') await models.edit(W, ref, { model: this.#untested(name, BROKEN) })
    if (action === 'enable') expected.enabled = await expectAllowed(expected.tested, () => models.enable(W, ref))
    if (action === 'disable') {
      await models.disable(W, ref)
      expected.enabled = expected.is_default = false
    }
    if (action === 'default' && (await expectAllowed(expected.enabled, () => models.makeDefault(W, ref)))) {
      for (const other of this.#expected.values()) other.is_default = other === expected
    }
  }

  /** The changes land after the first probe has arrived, and before the test commits. */
  async test(kind: (typeof TESTS)[number], name: string, meanwhile: Change[]) {
    const { models, verifier } = this.#app
    const expected = this.#expected.get(name)!
    const model = kind === 'verify' ? expected.model : `${kind === 'replace' ? 'm' : BROKEN}-${this.#serial++}`
    const probed = this.#server.received(this.#server.requests.length)
    const outcome = refusalOf(async () =>
      kind === 'verify' ? verifier.verify(W, { name }) : verifier.replace(await models.draft(W, { name }, { model })),
    )
    await probed
    // A call waits for the network, during which the test could end, so it goes last.
    for (const change of meanwhile.filter(([action]) => action !== 'call')) await this.change(change)
    const call = meanwhile.find(([action]) => action === 'call')
    if (call) await this.change(call)
    const refusal = await outcome

    if (model.startsWith(BROKEN)) return
    const overtaken = this.#expected.get(name) !== expected
    expect(refusal?.code).toBe(overtaken ? 'MODEL_VERIFICATION_STALE' : undefined)
    Object.assign(expected, { model, tested: true })
    if (overtaken) this.seen.overtaken++
    else if (kind === 'replace' && expected.enabled) this.seen.replaced++
  }

  async compare() {
    const actual = (await this.#app.models.list(W)).map(
      ({ name, model, trust_status, enabled, is_default }) =>
        [name, { model, tested: trust_status === 'verified', enabled, is_default }] as const,
    )
    expect(new Map(actual)).toEqual(this.#expected)
  }

  async #call(name: string) {
    const { enabled, model } = this.#expected.get(name)!
    const from = this.#server.requests.length
    await expectAllowed(enabled, () => this.#app.client.generateText({ workspace: W, model: { name } }, CALL))
    const sent = this.#server.requests.slice(from).filter(isCall)
    expect(sent.map(({ body }) => body.model)).toEqual(enabled ? [model] : [])
    this.seen.calls += sent.length
  }

  #untested(name: string, prefix: string) {
    const model = `${prefix}-${this.#serial++}`
    this.#expected.set(name, { model, tested: false, enabled: false, is_default: false })
    return model
  }
}

test('any interleaving of edits, tests, replacements and calls goes as the rules say', async () => {
  await using server = await startServer()
  await using core = await openTestApp()
  const twin = new Twin(core.app, server)
  const steps = fc.array(fc.oneof(anyChange, anyChange, anyTest), { minLength: 15, maxLength: 30 })
  const property = fc.property(steps, async (sequence) => {
    for (const name of NAMES) {
      await twin.recreate(name)
      await twin.test('verify', name, [])
      await twin.change(['enable', name])
    }
    for (const step of sequence) {
      await (Array.isArray(step) ? twin.change(step) : twin.test(step.kind, step.name, step.meanwhile))
      await twin.compare()
    }
  })
  await fc.assert(property, { seed: 20_270_102, numRuns: 40 })
  for (const count of Object.values(twin.seen)) expect(count).toBeGreaterThan(5)
}, 120_000)

test('processes that race on one store keep the same promise', async () => {
  await using server = await startServer()
  await using core = await openTestApp()
  for (const name of NAMES) await core.addInService(modelAt(server, CHAT, { name, model: 'first' }))
  const racers = [1, 2, 3].map((seed) =>
    fork(join(import.meta.dirname, 'racer.ts'), [core.home, server.baseUrl(CHAT), `${seed}`], {
      env: { ...core.env, ...COMPILE_CACHE },
      execArgv: [],
    }),
  )
  onTestFinished(() => racers.forEach((racer) => racer.kill()))
  const exits = Promise.all(racers.map(async (racer) => (await once(racer, 'exit'))[0]))
  await Promise.race([exits, Promise.all(racers.map((racer) => once(racer, 'message')))])
  for (const racer of racers) racer.send('go')
  expect(await exits).toEqual([0, 0, 0])

  // Every edit names a model id of its own, so the server's log tells whether that very configuration had been tested.
  const probes = new Map<unknown, number>()
  const calls = server.requests.flatMap((request) => {
    const { model } = request.body
    if (isCall(request)) return [{ model, tested: !String(model).startsWith(BROKEN) && (probes.get(model) ?? 0) >= 3 }]
    probes.set(model, (probes.get(model) ?? 0) + 1)
    return []
  })
  expect(calls.filter(({ tested }) => !tested)).toEqual([])
  expect(new Set(calls.map(({ model }) => model)).size).toBeGreaterThan(1)
  expect(query(core.home, 'PRAGMA integrity_check')).toEqual(['ok'])
}, 120_000)
