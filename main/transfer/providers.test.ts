import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { ImportReport } from '#shared/transfer.ts'
import { fixture, openDesk, reasons, workspace } from './testing/desk.ts'
import { APP_SECRET, fernet, writeStaffDeck } from './testing/staffdeck-file.ts'

type Desk = Awaited<ReturnType<typeof openDesk>>

const [CHAT, MESSAGES] = ['openai_chat_completions', 'anthropic_messages']
const RELAY = 'https://relay.example/v1'
const NOTHING = { providers: [], models: [], routes: [], changed_routes: [], default_route: null, roles: [] }
const changes = ({ providers }: ImportReport) => providers.map(({ name, change }) => `${name}: ${change}`)
const setVariables = ({ app }: Desk, values: object) => Object.assign(app.platform.env, values)

/** Each provider's models and the ends of its keys, by name. */
async function providers({ app }: Desk) {
  const all = await app.providers.list(workspace)
  return Object.fromEntries(all.map((one) => [one.name, [...one.models.map(({ name }) => name), ...one.key_hints]]))
}

function liteLlm(entries: Record<string, object>) {
  const model_list = Object.entries(entries).map(([model_name, params]) => ({
    model_name,
    litellm_params: { model: `openai/${model_name}`, api_base: RELAY, ...params },
  }))
  return JSON.stringify({ model_list })
}

/** An export of the provider `relay`, which has two keys, a header and the model `relay/m`. */
async function relayExport() {
  const from = await openDesk()
  const credentials = { keys: ['first-key-1111', 'second-key-2222'], headers: { 'x-team': 'blue-team' } }
  await from.app.providers.create(workspace, { name: 'relay', base_urls: { [CHAT]: RELAY }, ...credentials })
  await from.app.providers.addModels(workspace, { name: 'relay' }, { model_ids: ['m'] })
  const { text, report } = await from.exportText('modelbay')
  const values = [...credentials.keys, 'blue-team']
  return { from, text, variables: Object.fromEntries(report.variables.map(({ name }, nth) => [name, values[nth]])) }
}

test('an export names a variable for each key and header, and an import fills those that are set', async () => {
  const { text, variables } = await relayExport()
  expect(text).not.toMatch(/-key-|blue-team/)
  // Users keep these names in their CI settings, so they must never change.
  const [first = '', second, header = ''] = Object.keys(variables)
  expect([first, second, header]).toEqual(
    ['KEY', 'KEY_2', 'X_TEAM_HEADER'].map((end) => `MODELBAY_RELAY_Y3X4V5BXC6I5_${end}`),
  )

  const to = await openDesk({ [first]: 'first-key-1111', [header]: 'blue-team' })
  const preview = await to.importText(text, { dry_run: true })
  expect(preview.variables).toEqual(
    [first, second, header].map((name) => ({
      name,
      provider: 'relay',
      host: 'relay.example',
      is_set: name !== second,
    })),
  )
  expect(await to.importFile()).toEqual({ ...preview, dry_run: false })
  expect(await to.app.providers.list(workspace)).toMatchObject([{ key_hints: ['1111'], header_names: ['x-team'] }])
})

test('a provider that waits for its keys gets them from a later import, and then keeps them', async () => {
  const { text, variables } = await relayExport()
  const to = await openDesk()
  expect((await to.importText(text)).providers).toMatchObject([{ change: 'added', key_status: 'missing' }])
  expect((await to.importFile()).variables).toHaveLength(3)
  setVariables(to, variables)
  expect(changes(await to.importFile())).toEqual(['relay: filled'])

  const before = await to.models()
  for (const value of ['rotated-key-3333', undefined]) {
    setVariables(to, Object.fromEntries(Object.keys(variables).map((name) => [name, value])))
    const report = await to.importFile()
    expect(report).toMatchObject({ ...NOTHING, variables: [] })
    expect(reasons(report.skipped).includes('relay: provider_differs')).toBe(value !== undefined)
  }
  expect([await to.models(), await providers(to)]).toEqual([before, { relay: ['relay/m', '1111', '2222'] }])
})

test("a file reads no variable that was named for another origin, nor a vendor's away from that vendor", async () => {
  const { text, variables } = await relayExport()
  const to = await openDesk({ ...variables, OPENAI_API_KEY: 'openai-key-9999', PRIVATE: 'private-value' })
  for (const origin of ['https://relay-example.test', 'http://relay.example', 'https://relay.example:8443']) {
    const moved = await to.importText(text.replaceAll('https://relay.example', origin), { dry_run: true })
    expect(moved).toMatchObject({ variables: [], providers: [{ key_status: 'missing' }] })
    expect(new Set(reasons(moved.notes))).toEqual(new Set(['relay: variable_not_allowed']))
  }

  const key_variables = ['OPENAI_API_KEY', 'PRIVATE', 'MODELBAY_MASTER_KEY']
  const listed = Object.entries({ own: 'https://api.openai.com/v1', stranger: 'https://stranger.example' }).map(
    ([name, url]) => ({ name, base_urls: { [CHAT]: url }, key_variables }),
  )
  await to.importText(JSON.stringify({ providers: listed, models: [] }))
  expect(await providers(to)).toEqual({ own: ['9999'], stranger: [] })
})

test("a model whose URL is not its provider's gets none of the provider's keys", async () => {
  const { text, variables } = await relayExport()
  const document = JSON.parse(text)
  document.models[0].base_url = 'https://stranger.example/v1'
  document.models.push({ name: 'short', provider: 'relay', model: 's' }, { name: 'lost', provider: 'x', model: 's' })
  const to = await openDesk(variables)
  const report = await to.importText(JSON.stringify(document))
  expect(await providers(to)).toEqual({ relay: ['short', '1111', '2222'], 'stranger.example': ['relay/m'] })
  expect(reasons([...report.notes, ...report.skipped])).toEqual([
    'relay/m: provider_left',
    'lost: provider_not_in_file',
  ])
})

test('a file without the keys adds models to its provider, even renamed, but cannot give it another URL', async () => {
  const { from, text } = await relayExport()
  await from.app.providers.edit(workspace, { name: 'relay' }, { name: 'mine' })
  const document = JSON.parse(text)
  document.models.push({ name: 'more', provider: 'relay', model: 'more' })
  expect(changes(await from.importText(JSON.stringify(document)))).toEqual(['mine: joined'])

  document.providers[0].base_urls[MESSAGES] = 'https://relay.example/another-tenant'
  document.models.push({ name: 'aside', provider: 'relay', api_protocol: MESSAGES, model: 'm' })
  await from.importText(JSON.stringify(document))
  expect(await providers(from)).toEqual({ mine: ['more', 'relay/m', '1111', '2222'], relay: ['aside'] })
})

test('a provider whose name is taken is numbered, once', async () => {
  const desk = await openDesk()
  await desk.app.providers.create(workspace, { name: 'a', base_urls: { [CHAT]: RELAY }, keys: ['my-own-key-1111'] })
  const listed = [{ name: 'a', base_urls: { [CHAT]: 'https://other.example' } }]
  const report = await desk.importText(JSON.stringify({ providers: listed, models: [] }))
  expect([changes(report), reasons(report.notes)]).toEqual([['a-2: added'], ['a: provider_renamed']])
  expect(await desk.importFile()).toMatchObject({ ...NOTHING, skipped: [{ error: { reason: 'already_here' } }] })
  expect(await providers(desk)).toEqual({ a: ['1111'], 'a-2': [] })
})

test('LiteLLM entries share a provider by their key, or by the variable that they wait for', async () => {
  const desk = await openDesk({ SAME: 'my-own-key-1111' })
  await desk.app.providers.create(workspace, { name: 'mine', base_urls: { [CHAT]: RELAY }, keys: ['my-own-key-1111'] })
  const entries = {
    a: { api_key: 'my-own-key-1111' },
    b: { api_key: 'os.environ/SAME', model: 'anthropic/b' },
    c: { api_key: 'another-key-2222' },
    d: { api_key: 'another-key-2222' },
    e: { api_key: 'os.environ/ONE' },
    f: { api_key: 'os.environ/TWO' },
    g: { api_key: 'os.environ/ONE' },
    h: { api_key: 'my-own-key-1111', api_base: 'https://relay.example/v2' },
  }
  const preview = await desk.importText(liteLlm(entries), { dry_run: true })
  expect(await desk.importFile()).toEqual({ ...preview, dry_run: false })
  await desk.importText(liteLlm({ ...entries, i: { api_key: 'os.environ/TWO' } }))
  expect(await providers(desk)).toEqual({
    mine: ['a', 'b', '1111'],
    'relay.example': ['c', 'd', '2222'],
    'relay.example-2': ['e', 'g'],
    'relay.example-3': ['f', 'i'],
    'relay.example-4': ['h', '1111'],
  })
  expect(await desk.models()).toMatchObject(Object.fromEntries(preview.models.map((model) => [model.name, model])))
})

test("StaffDeck's rows share a provider by their key, stay in service, and leave a default route alone", async () => {
  const desk = await openDesk({ APP_SECRET })
  const other = { name: 'c', api_key_encrypted: fernet('another-key-2222') }
  const model = { name: 'm', api_protocol: CHAT, base_url: 'https://other.example', model: 'm' }
  const routes = [{ name: 'main', members: ['m'], is_default: true }]
  expect((await desk.importText(JSON.stringify({ version: 2, models: [model], routes }))).default_route).toBe('main')

  const path = `${desk.path}.db`
  writeStaffDeck(path, [{ name: 'a', is_default: 1 }, { name: 'b' }, other]).close()
  await desk.importFile({ path })
  expect(await desk.importFile({ path })).toMatchObject(NOTHING)
  expect(await providers(desk)).toMatchObject({ 'relay.example': ['a', 'b', ''], 'relay.example-2': ['c', '2222'] })
  expect((await desk.models()).a).toMatchObject({ in_service: true, is_default: false })

  const second = await desk.importText(
    JSON.stringify({ version: 2, models: [model], routes: [{ ...routes[0], name: 'x' }] }),
  )
  expect([second.default_route, reasons(second.notes)]).toEqual([null, ['x: default_kept']])
})

test('a version 1 export imports whole, and a new export may replace it', async () => {
  const desk = await openDesk()
  // Laid out as it was written, before the formatter.
  const report = await desk.importText(`${JSON.stringify(JSON.parse(await fixture('export-v1.json')), null, 2)}\n`)
  expect([report.skipped, report.notes, report.routes]).toEqual([[], [], [{ name: 'main', members: ['b', 'a'] }]])
  expect(await providers(desk)).toEqual({ 'relay.example': ['a', 'b'], 'localhost:8080': ['写作'] })
  expect(await desk.app.transfer.exportFile({ workspace, path: desk.path, format: 'modelbay' })).toMatchObject({
    models: 3,
  })
})

const aProvider = fc.record({
  name: fc.constantFrom(
    'a',
    'A',
    'a-2',
    'a 2',
    '工作',
    '个人',
    'relay.example',
    'relay.example-2',
    'ß',
    '9'.repeat(100),
  ),
  preset: fc.constantFrom(undefined, 'vllm'),
  base_urls: fc.constantFrom<Record<string, string>[]>(
    { [CHAT]: RELAY },
    { [MESSAGES]: 'https://relay.example', [CHAT]: RELAY },
    { [CHAT]: 'https://relay.example/v2?region=eu' },
    { [CHAT]: 'https://api.openai.com/v1' },
  ),
  keys: fc.subarray(['first-key-1111', 'second-key-2222', 'k3']),
  headers: fc.constantFrom<Record<string, string>[]>({}, { 'x-team': 'one', x_team: 'two', '!': 'three' }),
  model_ids: fc.subarray(['m', 'org/n']),
})

test('export, import and export give the same file and credentials, and a second import changes nothing', async () => {
  const desk = await openDesk()
  const { app, path } = desk
  const fleets = await fc.sample(fc.uniqueArray(aProvider, { selector: ({ name }) => name }), { seed: 2, numRuns: 20 })
  for (const [nth, fleet] of fleets.entries()) {
    const [from, to] = [`from-${nth}`, `to-${nth}`]
    for (const name of [from, to]) await app.workspaces.create(name)
    for (const { model_ids, ...provider } of fleet) {
      await app.providers.create(from, { ...provider, no_key: provider.keys.length === 0 })
      await app.providers.addModels(from, provider, { model_ids })
    }
    const { text, report } = await desk.exportText('modelbay', from)
    const names = report.variables.map(({ name }) => name)
    expect([...new Set(names)].filter((name) => /^[A-Z][A-Z\d_]*$/.test(name))).toEqual(names)
    for (const { name, key_variables = [], header_variables = {} } of JSON.parse(text).providers) {
      const { keys, headers } = fleet.find((one) => one.name === name)!
      keys.forEach((key, index) => setVariables(desk, { [key_variables[index]]: key }))
      for (const [header, value] of Object.entries(headers)) setVariables(desk, { [header_variables[header]]: value })
    }

    expect(await desk.importFile({ workspace: to, path })).toMatchObject({ skipped: [], notes: [] })
    for (const name of [from, to]) expect(await desk.importFile({ workspace: name, path })).toMatchObject(NOTHING)
    expect((await desk.exportText('modelbay', to)).text).toBe(text)
    const hints = async (name: string) => (await app.providers.list(name)).map(({ key_hints }) => key_hints)
    expect(await hints(to)).toEqual(await hints(from))
  }
})
