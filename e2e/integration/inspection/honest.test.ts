import { afterAll, expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { CHECK_IDS } from '#shared/inspection.ts'
import { honestModel, honestTraits } from './honest-model.ts'

const SEEDS = Array.from({ length: 200 }, (_, index) => index + 1)
/** These two never find a fault. */
const only = CHECK_IDS.filter((id) => id !== 'agents' && id !== 'sdk')

const server = await startContractServer()
const core = await openTestApp()
const passed = new Set<string>()
afterAll(() => Promise.all([core.close(), server.close()]))

test.each(SEEDS)('honest endpoint %i has no fault', async (seed) => {
  const traits = honestTraits(seed)
  const facts = { context_window: traits.is_claimed ? traits.window : null, price: { input: 0.1, output: 0.1 } }
  server.clear()
  const { id } = await core.addInService(
    modelAt(server, traits.protocol, { name: `m${seed}`, model: traits.id, facts }),
  )
  server.respond(honestModel(traits))
  // Without a claim of its own, a known model would be held to its maker's window, which these do not have.
  const context = traits.is_claimed || !/finetune|prod/.test(traits.id) ? traits.window : undefined
  const { ended, inspections } = await core.app.inspections.start('default', [{ id }], { only, context })
  await ended
  const { findings } = inspections.get(id)
  expect(findings).toHaveLength(only.length)
  expect(
    findings.filter(({ verdict }) => verdict === 'fault'),
    JSON.stringify(traits),
  ).toEqual([])
  for (const { id: check, verdict } of findings) if (verdict === 'ok') passed.add(check)
})

test('the checks did not get there by knowing nothing', () => {
  expect([...passed]).toEqual(expect.arrayContaining(['identity', 'hidden_prompt', 'token_count', 'context', 'tools']))
})
