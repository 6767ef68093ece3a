import { describe, expect, it } from 'vitest'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { openTestApp } from '#e2e/support/index.ts'

async function inspect(protocol, variant) {
  await using core = await openTestApp()
  const { id } = await core.addInService(core.app.demo[variant](protocol))
  // Timing five replies would only make the test slow.
  const only = [
    'identity',
    'hidden_prompt',
    'token_count',
    'context',
    'cache',
    'streaming',
    'system',
    'limits',
    'schema',
    'tools',
    'image',
    'pdf',
    'agents',
    'sdk',
  ]
  const job = await core.app.inspections.start('default', [{ id }], { only })
  await job.ended
  const { findings } = job.inspections.get(id)!
  expect(findings).toHaveLength(only.length)
  expect(await core.app.health.alerts('default')).toEqual([])
  return Object.fromEntries(findings.filter(({ verdict }) => verdict !== 'ok').map((one) => [one.id, one.verdict]))
}

describe.each(PROTOCOL_IDS)('an inspection on %s', { timeout: 30_000 }, (protocol) => {
  // Responses has no field for stop sequences.
  const lacks = protocol === 'openai_responses' ? { limits: 'unsupported' } : {}

  it('finds nothing wrong with the honest demo', async () => {
    expect(await inspect(protocol, 'model')).toEqual(lacks)
  })

  it('finds each trick of the dishonest demo', async () => {
    expect(await inspect(protocol, 'dishonestModel')).toEqual({
      ...lacks,
      identity: 'fault',
      hidden_prompt: 'fault',
      token_count: 'fault',
      context: 'fault',
      cache: 'unsupported',
      streaming: 'fault',
    })
  })
})
