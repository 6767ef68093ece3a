import { expect, onTestFinished, test, vi } from 'vitest'
import { PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { ProbeClock } from './probe-clock.ts'

const refusal = (message: string) => ({ error: { status: 400, message } })
const RAN_OUT = refusal('Could not finish the message because max_tokens or model output limit was reached.')
const THINKING = { answer: { reasoning: 'Let me see', stop: 'max_tokens' } } as const

test.each([
  ['a 400 says once that the limit ran out', [RAN_OUT], null],
  ['a 400 says so at both limits', [RAN_OUT, RAN_OUT], 'MODEL_OUTPUT_TRUNCATED'],
  ['reasoning uses up both limits', [THINKING, THINKING], 'MODEL_OUTPUT_TRUNCATED'],
  ['the larger limit is refused', [THINKING, refusal('The request is not acceptable')], 'MODEL_INVALID_REQUEST'],
])('a probe is repeated once, with more room, where %s', async (_, replies, error_code) => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  const { id } = await core.app.models.create('default', modelAt(server, PROTOCOL_IDS[0]))
  server.script(...replies)
  const { capabilities } = await core.app.verifier.verify('default', { id })
  expect(capabilities.map((probe) => probe.error_code)).toEqual([error_code, null, null])
  expect(server.requests.map(({ body }) => JSON.stringify(body).includes(':4096'))).toEqual([false, true, true, true])
})

test('a probe that needs more room takes the highest limit that the endpoint names', async () => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  const { id } = await core.app.models.create('default', modelAt(server, PROTOCOL_IDS[0]))
  server.script(THINKING, refusal('max_tokens is greater than 2048'))
  expect(await core.app.verifier.verify('default', { id })).toMatchObject({ trust_status: 'verified' })
  expect(server.requests[2].body.max_tokens).toBe(2048)
})

test('a probe that no longer fits in the time is not sent, and fails the test', async () => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  const { id } = await core.app.models.create('default', modelAt(server, PROTOCOL_IDS[0]))
  // Loopback has no overall deadline, so the clock has to be told that the time is up.
  const limits = vi.spyOn(ProbeClock.prototype, 'limitsFor')
  onTestFinished(() => limits.mockRestore())
  const { trust_status, capabilities } = await core.app.verifier.verify(
    'default',
    { id },
    { onProgress: (_, done) => done.length === 1 && limits.mockReturnValue(undefined) },
  )
  const late = { error_code: 'MODEL_VERIFICATION_DEADLINE_EXCEEDED', latency_ms: null }
  expect(capabilities).toMatchObject([{ success: true }, late, late])
  expect([trust_status, server.requests.length]).toEqual(['unverified', 1])
})
