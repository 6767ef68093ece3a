import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { KEY, NEW_MODEL, rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'

const A = { name: 'a' }
const ELSEWHERE = 'https://other.example/v1'

async function inService(fields = {}) {
  const core = await scratchStore()
  await core.add(fields)
  await core.pass('a', true)
  const edit = (patch: object) => core.models.edit('default', A, patch)
  const credentials = async () => {
    const snapshot = await core.resolver.forAttempt(await core.attempts.begin('default', A))
    return core.vault.open(snapshot.sealed_credentials)
  }
  return { ...core, edit, credentials, before: await core.models.get('default', A) }
}

test('fields that only the rules may set never take effect', async () => {
  const { add, models } = await scratchStore()
  const smuggled = { enabled: true, is_default: true, trust_status: 'verified', security_revision: 9, tenant_id: 'x' }
  const model = await add(smuggled)
  expect(model).toMatchObject({
    enabled: false,
    trust_status: 'unverified',
    security_revision: 1,
    tenant_id: 'default',
  })
  expect(await models.edit('default', A, { name: 'a', ...smuggled })).toEqual(model)
})

test('credentials show only their outline, and are nowhere on disk in the clear', async () => {
  const { home, before, credentials } = await inService({
    keys: [KEY, 'short'],
    headers: { 'X-Team': 'a private value' },
  })
  expect(before).toMatchObject({ key_status: 'set', key_count: 2, key_hints: ['abcd', ''], header_names: ['x-team'] })
  expect(before).not.toHaveProperty('sealed_credentials')
  expect(await credentials()).toEqual({ keys: [KEY, 'short'], headers: { 'x-team': 'a private value' } })
  const disk = readdirSync(home).map((file) => readFileSync(join(home, file), 'latin1'))
  expect(disk.join('')).not.toMatch(new RegExp(`${KEY}|a private value`))
})

test('creating needs a key or the choice of none, and a free name', async () => {
  const { add } = await scratchStore()
  expect(await refusalOf(() => add({ keys: [' '] }))).toMatchObject({ code: 'MODEL_KEY_REQUIRED', field: 'keys' })
  expect(await add({ name: 'caf\u00E9', keys: [], no_key: true })).toMatchObject({ key_status: 'none', key_count: 0 })
  expect(await refusalOf(() => add({ name: 'cafe\u0301' }))).toMatchObject({ field: 'name', reason: 'name_taken' })
})

test.each([
  { keys: [''] },
  { keys: [` ${KEY}\n`] },
  { headers: { 'X-A': '1', absent: null } },
  { headers: { 'x-a': '' } },
])('saving %j leaves the credentials and trust as they are', async (patch) => {
  const { edit, before } = await inService({ headers: { 'x-a': '1' } })
  expect(await edit(patch)).toEqual(before)
})

test.each([
  [{ keys: ['new'] }, { keys: ['new'], headers: { 'x-a': '1' } }],
  [{ no_key: true }, { keys: [], headers: { 'x-a': '1' } }],
  [{ headers: { 'X-A': null, 'x-b': '2' } }, { keys: [KEY], headers: { 'x-b': '2' } }],
  [
    { base_url: ELSEWHERE, no_key: true, headers: { 'x-a': null } },
    { keys: [], headers: {} },
  ],
])('saving %j changes the credentials and ends trust', async (patch, expected) => {
  const { edit, credentials } = await inService({ headers: { 'x-a': '1' } })
  expect(await edit(patch)).toMatchObject({ key_revision: 2, security_revision: 2, in_service: false })
  expect(await credentials()).toEqual(expected)
})

test.each([
  [{ base_url: ELSEWHERE }, 'MODEL_KEY_REQUIRED', 'keys'],
  [{ base_url: 'http://models.example/v1' }, 'MODEL_KEY_REQUIRED', 'keys'],
  [{ base_url: 'https://models.example:8443/v1', keys: [''] }, 'MODEL_KEY_REQUIRED', 'keys'],
  [{ base_url: ELSEWHERE, keys: [KEY] }, 'MODEL_KEY_REQUIRED', 'headers'],
  [{ base_url: ELSEWHERE, no_key: true, headers: { 'x-a': '' } }, 'MODEL_KEY_REQUIRED', 'headers'],
  [{ headers: { 'x-b': '' } }, 'MODEL_CONFIG_INVALID', 'headers'],
  [{ api_protocol: 'anthropic_messages' }, 'MODEL_CONFIG_INVALID', 'temperature'],
  [{ kind: 'embedding' }, 'MODEL_CONFIG_INVALID', 'kind'],
  [{ name: 'b', model: 'other' }, 'MODEL_CONFIG_INVALID', 'name'],
  [{ model: 'other', expected_revision: 7 }, 'MODEL_CONFIG_CONFLICT', null],
])('the edit %j is refused and changes nothing', async (patch, code, field) => {
  const { add, edit, models, before } = await inService({ headers: { 'x-a': '1' }, temperature: 1.5 })
  await add({ name: 'b' })
  expect(await refusalOf(() => edit(patch))).toMatchObject({ code, field })
  expect(await models.get('default', A)).toEqual(before)
})

test('of two edits that began from the same revision, one is a conflict', async () => {
  const { edit } = await inService()
  const refusals = await Promise.all(
    [{ keys: ['new'] }, { base_url: ELSEWHERE, no_key: true }].map((patch) => refusalOf(() => edit(patch))),
  )
  expect(refusals.flatMap((refusal) => refusal?.code ?? [])).toEqual(['MODEL_CONFIG_CONFLICT'])
})

test('options are merged by key, and wait for their protocol to return', async () => {
  const { edit } = await inService({ protocol_options: { top_p: 0.5, stream_only: true } })
  expect((await edit({ api_protocol: 'openai_responses' })).protocol_options).toEqual({})
  const back = await edit({ api_protocol: NEW_MODEL.api_protocol, protocol_options: { stream_only: null } })
  expect(back.protocol_options).toEqual({ top_p: 0.5 })
})

test('damaged credentials can be entered again, but not under a wrong master key', async () => {
  const { home, edit, credentials } = await inService()
  rawStore(home).exec("UPDATE providers SET sealed_credentials = 'AAAA'")
  const other = await scratchStore({ home, env: { MODELBAY_MASTER_KEY: Buffer.alloc(32, 9).toString('base64') } })
  expect(await refusalOf(() => other.models.edit('default', A, { keys: [KEY] }))).toMatchObject({
    reason: 'master_key_wrong',
  })
  await edit({ keys: [KEY] })
  expect((await credentials()).keys).toEqual([KEY])
})

test('a model that waits for a key is tested only once it has one, or needs none', async () => {
  const { home, add, models, pass } = await scratchStore()
  await add({ keys: [], no_key: true })
  rawStore(home).exec("UPDATE providers SET key_status = 'missing'")
  expect(await refusalOf(() => pass('a'))).toMatchObject({ code: 'MODEL_KEY_REQUIRED' })
  await models.edit('default', A, { no_key: true })
  expect(await pass('a')).toEqual({ trust_status: 'verified', made_default: false })
})

test('nothing crosses workspaces', async () => {
  const { home, models, resolver, before } = await inService()
  expect(await refusalOf(() => models.list('team'))).toMatchObject({ code: 'WORKSPACE_NOT_FOUND' })
  expect(await refusalOf(() => resolver.candidates('team', undefined))).toMatchObject({ code: 'WORKSPACE_NOT_FOUND' })
  rawStore(home).exec("INSERT INTO workspaces VALUES ('team', 'now', 'team')")
  expect(await refusalOf(() => resolver.candidates('team', { id: before.id }))).toMatchObject({
    code: 'MODEL_CONFIG_NOT_FOUND',
  })
  await models.create('team', NEW_MODEL)
  expect(await models.list('default')).toEqual([before])
})

test('a snapshot is frozen and outlives an edit, while new work sees the edit', async () => {
  const { resolver, edit } = await inService({ protocol_options: { extra_body: { nested: [1] } } })
  const snapshot = (await resolver.candidates('default', undefined))[0]!
  expect(() => Object.assign(snapshot.options.extra_body as object, { more: 1 })).toThrow(TypeError)
  await edit({ temperature: 1 })
  expect([snapshot.temperature, (await resolver.candidates('default', A))[0]!.temperature]).toEqual([null, 1])
})

test.each([
  ["base_url = 'not a URL'", 'MODEL_CONFIG_VERIFICATION_REQUIRED', true],
  ["api_protocol = 'future'", 'MODEL_PROTOCOL_UNSUPPORTED', false],
])('a row with %s is listed and never called', async (change, code, supported) => {
  const { home, models, resolver } = await inService()
  rawStore(home).exec(
    `BEGIN; UPDATE provider_urls SET ${change}; UPDATE model_configs SET api_protocol = (SELECT api_protocol FROM provider_urls); COMMIT`,
  )
  expect(await models.list('default')).toMatchObject([{ in_service: false, supported }])
  expect(await refusalOf(() => resolver.candidates('default', A))).toMatchObject({ code })
})

test.each([
  [{ temperature: 1, keys: [KEY] }, { request_url: 'https://models.example/v1/chat/completions' }],
  [{ keys: ['new'] }, { ends_trust: true }],
  [{ protocol_options: { paths: 7 } }, { ends_trust: true }],
  [{ api_protocol: 'openai_responses' }, { request_url: 'https://models.example/v1/responses', ends_trust: true }],
  [{ base_url: 'htt' }, { request_url: null, ends_trust: true }],
  [{ base_url: 'http://models.example' }, { key_travels_in_clear: true, ends_trust: true, needs_key_again: true }],
  [
    { base_url: 'http://models.example', no_key: true },
    { ends_trust: true, needs_key_again: true },
  ],
  [{ base_url: 'http://localhost:1' }, { ends_trust: true, needs_key_again: true }],
])('the preview of %j is %j', async (draft, expected) => {
  const { models } = await inService()
  const calm = {
    request_url: expect.any(String),
    key_travels_in_clear: false,
    ends_trust: false,
    needs_key_again: false,
  }
  expect(await models.preview('default', A, draft)).toEqual({ ...calm, ...expected })
})

test('an empty form has a preview too', async () => {
  const { models } = await scratchStore()
  expect(await models.preview('default', undefined, {})).toMatchObject({ request_url: null, ends_trust: false })
})
