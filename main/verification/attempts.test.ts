import { expect, onTestFinished, test, vi } from 'vitest'
import { PASSED, rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { Capability, ProbeId } from '#shared/verification.ts'

type Core = Awaited<ReturnType<typeof scratchStore>>

const A = { name: 'a' }
const B = { name: 'b' }
const IN_SERVICE = { trust_status: 'verified', enabled: true, is_default: true }

const probe = (id: ProbeId, error_code: ErrorCode | null = null): Capability => ({
  id,
  success: !error_code,
  error_code,
  latency_ms: 5,
  request_id: 'r',
  error: null,
})

async function withModels() {
  const core = await scratchStore()
  await core.add(A)
  await core.add(B)
  return core
}

function skipMinutes(minutes: number) {
  vi.setSystemTime(Date.now() + minutes * 60_000)
  onTestFinished(() => void vi.useRealTimers())
}

test.each<[string, (core: Core) => unknown]>([
  ['a security edit', ({ models }) => models.edit('default', A, { model: 'other' })],
  ['a newer attempt', ({ attempts }) => attempts.begin('default', A)],
  ['removal', ({ models }) => models.remove('default', A)],
])('after %s an attempt is stale and writes nothing', async (_, overtake) => {
  const core = await withModels()
  const attempt = await core.attempts.begin('default', A, { activate: true })
  await overtake(core)
  const before = await core.models.list('default')
  const stale = { code: 'MODEL_VERIFICATION_STALE' }
  expect(await refusalOf(() => core.resolver.forAttempt(attempt))).toMatchObject(stale)
  expect(
    await refusalOf(() => core.attempts.finish(attempt, { ...PASSED, capabilities: [probe('text')] })),
  ).toMatchObject(stale)
  expect(await core.models.list('default')).toEqual(before)
})

test('an abandoned attempt reads as failed by timeout after 15 minutes', async () => {
  const { attempts, models } = await withModels()
  await attempts.begin('default', A)
  skipMinutes(14)
  expect(await models.get('default', A)).toMatchObject({ verification_attempt_status: 'verifying' })
  skipMinutes(1)
  expect(await models.get('default', A)).toMatchObject({
    verification_attempt_status: 'failed',
    verification_attempt_error_code: 'MODEL_TIMEOUT',
  })
})

test('a slow test that passes after 15 minutes is recorded all the same', async () => {
  const { attempts } = await withModels()
  const attempt = await attempts.begin('default', A)
  skipMinutes(60)
  expect(await attempts.finish(attempt, PASSED)).toMatchObject({ trust_status: 'verified' })
})

test('tuning during an attempt is kept, and so is the result', async () => {
  const { attempts, models } = await withModels()
  const attempt = await attempts.begin('default', A, { activate: true })
  await models.edit('default', A, { temperature: 1 })
  await attempts.finish(attempt, PASSED)
  expect(await models.get('default', A)).toMatchObject({ ...IN_SERVICE, temperature: 1 })
})

test('a retest, running or failed, leaves trust and service alone', async () => {
  const { attempts, models, pass } = await withModels()
  await pass('a', true)
  const attempt = await attempts.begin('default', A)
  expect(await models.get('default', A)).toMatchObject({ ...IN_SERVICE, verification_attempt_status: 'verifying' })
  await attempts.finish(attempt, { capabilities: [], error_code: 'MODEL_UPSTREAM_ERROR' })
  expect(await models.get('default', A)).toMatchObject({
    ...IN_SERVICE,
    verification_attempt_error_code: 'MODEL_UPSTREAM_ERROR',
  })
})

const nothing = () => {}
const enableB = ({ models, pass }: Core) => pass('b').then(() => models.enable('default', B))

test.each<[string, boolean, (core: Core) => unknown, (core: Core) => unknown]>([
  ['it was not asked for', false, nothing, nothing],
  ['the model was already verified', true, ({ pass }) => pass('a'), nothing],
  ['another was enabled at the start', true, enableB, ({ models }) => models.disable('default', B)],
  ['another was enabled meanwhile', true, nothing, enableB],
])('there is no first activation where %s', async (_, activate, first, meanwhile) => {
  const core = await withModels()
  await first(core)
  const attempt = await core.attempts.begin('default', A, { activate })
  await meanwhile(core)
  await core.attempts.finish(attempt, PASSED)
  expect(await core.models.get('default', A)).toMatchObject({ trust_status: 'verified', enabled: false })
})

test('an embedding model is never activated, and does not stand in the way of a chat model', async () => {
  const { home, add, models, pass } = await withModels()
  await add({ name: 'e' })
  rawStore(home).exec("UPDATE model_configs SET kind = 'embedding' WHERE name = 'e'")
  await pass('e', true)
  expect(await models.get('default', { name: 'e' })).toMatchObject({ enabled: false })
  await models.enable('default', { name: 'e' })
  await pass('a', true)
  expect(await models.get('default', A)).toMatchObject(IN_SERVICE)
})

test('a model shows each probe’s latest result for its present configuration, and all results are kept', async () => {
  const { home, attempts, models } = await withModels()
  const record = async (...capabilities: Capability[]) =>
    attempts.finish(await attempts.begin('default', A), { capabilities, error_code: 'MODEL_TIMEOUT' })
  await record(probe('text'), probe('stream'), probe('json'))
  await record(probe('text', 'MODEL_TIMEOUT'), probe('stream', 'MODEL_CANCELLED'))
  expect(await models.list('default')).toMatchObject([
    { capabilities: [probe('text', 'MODEL_TIMEOUT'), probe('stream'), probe('json')] },
    { capabilities: [] },
  ])
  expect((await models.edit('default', A, { model: 'other' })).capabilities).toEqual([])
  expect(rawStore(home).prepare('SELECT count(*) FROM probe_results').pluck().get()).toBe(5)
})
