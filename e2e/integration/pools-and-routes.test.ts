import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { GREETING, PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { textOf, userMessage } from '#shared/neutral.ts'

const [CHAT, , MESSAGES] = PROTOCOL_IDS
const KEYS = ['pool-key-one', 'pool-key-two', 'pool-key-three']
const server = await startContractServer({ key: null })
let core

beforeEach(async () => {
  core = await openTestApp()
  server.clear()
})
afterEach(() => (vi.useRealTimers(), core.close()))
afterAll(() => server.close())

const keyOf = ({ headers }) => headers['x-api-key'] ?? headers.authorization.replace('Bearer ', '')
const keyed = (name, keys, protocol = CHAT) => modelAt(server, protocol, { name, keys, no_key: undefined })
const ask = (name, messages = [userMessage('Hi')]) =>
  core.app.client.streamText({ workspace: 'default', model: { name } }, { messages })
const refuseKey = (key, reply) => server.respond((request) => (keyOf(request) === key ? reply : undefined))
const skipAhead = (ms) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms })

const keyStates = async ({ provider_id }) => (await core.app.providers.get('default', { id: provider_id })).key_states

async function inService(...args) {
  const model = await core.addInService(keyed(...args))
  server.clear()
  return model
}

describe('a pool', () => {
  test('is tested key by key, and one bad key fails it', async () => {
    refuseKey(KEYS[2], { error: { status: 401 } })
    await core.app.models.create('default', keyed('pool', KEYS))
    const { attempt_status, capabilities } = await core.app.verifier.verify('default', { name: 'pool' })
    expect(server.requests.map(keyOf)).toEqual([KEYS[0], KEYS[0], ...KEYS])
    expect([attempt_status, capabilities.at(-1)]).toMatchObject([
      'failed',
      { id: 'text', key_position: 3, error_code: 'MODEL_AUTHENTICATION_FAILED' },
    ])
  })

  test('is used in turn', async () => {
    await inService('pool', KEYS)
    for (let call = 0; call < 6; call++) await ask('pool')
    const used = server.requests.map(keyOf)
    expect([new Set(used.slice(0, 3)), used.slice(3)]).toEqual([new Set(KEYS), used.slice(0, 3)])
  })

  test.each([
    [{ error: { status: 429 }, headers: { 'retry-after': '60' } }, 'cooling', 61_000],
    [{ error: { status: 401 } }, 'refused', 601_000],
  ])('skips a key that met %j until its time is up', async (reply, state, wait) => {
    const model = await inService('pool', KEYS)
    refuseKey(KEYS[1], reply)
    for (let call = 0; call < 6; call++) await ask('pool')
    expect(server.requests.filter((request) => keyOf(request) === KEYS[1])).toHaveLength(1)
    expect((await keyStates(model)).map((key) => key.state)).toEqual(['ready', state, 'ready'])
    skipAhead(wait)
    expect((await keyStates(model))[1].state).toBe('ready')
  })

  test('a cooldown ends on time when the clock is set back', async () => {
    const model = await inService('pool', KEYS)
    refuseKey(KEYS[1], { error: { status: 429 }, headers: { 'retry-after-ms': '200' } })
    for (let call = 0; call < 3; call++) await ask('pool')
    skipAhead(-3_600_000)
    await expect.poll(async () => (await keyStates(model))[1].state).toBe('ready')
  })

  test('spends no more than three requests on a call, and always tries some key', async () => {
    await inService('pool', [...KEYS, 'pool-key-four'])
    server.respond(() => ({ error: { status: 401 } }))
    const counts = []
    for (let call = 0; call < 3; call++) counts.push(await ask('pool').catch(() => server.requests.length))
    expect(counts).toEqual([3, 4, 5])
  })

  test('returns signed reasoning to the key that signed it', async () => {
    await inService('pool', KEYS, MESSAGES)
    server.script({ answer: { reasoning: 'plan', signature: 'c2lnbmF0dXJl', text: 'Yes' } })
    const { content } = await ask('pool')
    await ask('pool', [userMessage('Hi'), { role: 'assistant', content }, userMessage('More')])
    expect(keyOf(server.requests[1])).toBe(keyOf(server.requests[0]))
    expect(JSON.stringify(server.requests[1].body)).toContain('c2lnbmF0dXJl')
  })
})

test.each([
  [{ no_key: true }, 'key_wanted'],
  [{ keys: [KEYS[0]], no_key: undefined }, null],
])('a 401 to a model with %j has the reason %s', async (fields, reason) => {
  await core.addInService(modelAt(server, CHAT, { name: 'local', ...fields }))
  server.script({ error: { status: 401 } })
  expect((await ask('local').catch((error) => error)).toJSON()).toMatchObject({
    code: 'MODEL_AUTHENTICATION_FAILED',
    reason,
  })
})

describe('a route', () => {
  beforeEach(async () => {
    await inService('first', [KEYS[0]])
    await inService('second', [KEYS[1]], MESSAGES)
    await core.app.routes.save('default', { name: 'main', members: ['first', 'second'] })
  })

  test.each([500, 429, 401, 402])('moves on at once after a %i, and names who answered', async (status) => {
    refuseKey(KEYS[0], { error: { status } })
    expect((await ask('main')).model_name).toBe('second')
    expect(server.requests).toHaveLength(2)
  })

  test.each([{ error: { status: 400 } }, { answer: { text: 'Half way' }, after: 'Half', end: 'cut' }])(
    'holds after %j',
    async (reply) => {
      refuseKey(KEYS[0], reply)
      await expect(ask('main')).rejects.toMatchObject({ partial: { model_name: 'first' } })
      expect(server.requests).toHaveLength(1)
    },
  )

  test.each([
    ['a retired model', { error: { status: 404, message: 'The model `m` does not exist' } }],
    ['a web page', { chunks: ['<html>Back soon</html>'] }],
    ['a redirect', { status: 302, chunks: [''], headers: { location: '/elsewhere' } }],
    ['something that is no reply', { chunks: ['{"hello": "world"}'] }],
  ])('moves on from %s, and then rests the member', async (_, reply) => {
    refuseKey(KEYS[0], reply)
    for (let call = 0; call < 5; call++) expect((await ask('main')).model_name).toBe('second')
    expect(server.requests.filter((request) => keyOf(request) === KEYS[0])).toHaveLength(3)
  })

  test('moves on from a member that lacks a feature, which stays first for other calls', async () => {
    refuseKey(KEYS[0], { error: { status: 404, message: 'No endpoints found that support tool use' } })
    for (let call = 0; call < 4; call++) expect((await ask('main')).model_name).toBe('second')
    server.clear()
    expect((await ask('main')).model_name).toBe('first')
  })

  test.each([429, 503])('rests a member for as long as its %i asks', async (status) => {
    server.script({ error: { status }, headers: { 'retry-after': '3600' } })
    await ask('main')
    skipAhead(3_500_000)
    expect((await ask('main')).model_name).toBe('second')
    vi.setSystemTime(Date.now() + 101_000)
    expect((await ask('main')).model_name).toBe('first')
  })

  test("reads a date in Retry-After by the endpoint's clock", async () => {
    const headers = { date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:01:00 GMT' }
    server.script({ error: { status: 429 }, headers })
    await expect(ask('first')).rejects.toMatchObject({ details: { retry_after_ms: 60_000 } })
  })

  test('retries only its last member', async () => {
    server.respond(() => ({ error: { status: 500 }, headers: { 'retry-after': '0' } }))
    await expect(ask('main')).rejects.toMatchObject({
      code: 'MODEL_UPSTREAM_ERROR',
      details: { api_protocol: MESSAGES },
    })
    expect(server.requests.map(keyOf)).toEqual([KEYS[0], KEYS[1], KEYS[1], KEYS[1]])
  })

  test('rests a member that keeps failing, and tries it again later', async () => {
    refuseKey(KEYS[0], { error: { status: 500 } })
    for (let call = 0; call < 5; call++) await ask('main')
    expect(server.requests.filter((request) => keyOf(request) === KEYS[0])).toHaveLength(3)
    server.clear()
    skipAhead(31_000)
    expect((await ask('main')).model_name).toBe('first')
  })
})

describe('Test and replace', () => {
  const replace = async (patch) =>
    core.app.verifier.replace(await core.app.models.draft('default', { name: 'work' }, patch))

  test('rotates a key under continuous calls, and fails none', async () => {
    await inService('work', [KEYS[0]])
    const state = { rotating: true }
    const callers = Array.from({ length: 4 }, async () => {
      const answers = new Set()
      while (state.rotating) answers.add(textOf((await ask('work')).content))
      return [...answers]
    })
    for (const key of KEYS.slice(1)) expect((await replace({ keys: [key] })).attempt_status).toBe('succeeded')
    state.rotating = false
    expect(await Promise.all(callers)).toEqual(callers.map(() => [GREETING]))
    await ask('work')
    expect(keyOf(server.requests.at(-1))).toBe(KEYS[2])
    expect(await core.app.models.get('default', { name: 'work' })).toMatchObject({ is_default: true, key_revision: 3 })
  })

  test('changes nothing on a failure, and loses to an edit made meanwhile', async () => {
    const before = await inService('work', [KEYS[0]])
    refuseKey(KEYS[1], { error: { status: 401 } })
    expect((await replace({ keys: [KEYS[1]], name: 'renamed' })).attempt_status).toBe('failed')
    expect(await core.app.models.get('default', { name: 'work' })).toEqual(before)
    server.respond(() => ({ wait: core.app.models.edit('default', { name: 'work' }, { temperature: 1 }) }))
    await expect(replace({ keys: [KEYS[2]] })).rejects.toMatchObject({ code: 'MODEL_VERIFICATION_STALE' })
  })

  test('replaces a shared key everywhere from the command line', async () => {
    await inService('work', [KEYS[0]])
    await inService('other', [KEYS[1], KEYS[0]])
    expect(await runBuiltCli(['key', 'replace', 'work', '1', '--shared'], core.env, KEYS[2])).toMatchObject({
      status: 0,
    })
    expect(await core.app.models.list('default')).toMatchObject([
      { in_service: true, key_hints: ['-two', 'hree'] },
      { in_service: true, key_hints: ['hree'] },
    ])
  })
})
