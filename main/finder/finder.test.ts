import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { startJsonServer } from '#e2e/support/json-server.ts'
import { RELAY_KEY, setUpMachine, VARIABLE_KEY, writeInHome } from '#e2e/support/machine.ts'
import { listen, webServer } from '#e2e/support/network/servers.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { createApp } from '#main/app.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { reasons, workspace } from '#main/transfer/testing/desk.ts'
import { writeCcSwitch } from '#main/transfer/testing/tool-files.ts'
import { serversToAsk } from './servers.ts'

async function open(variables: Record<string, string> = {}) {
  const scratch = await makeScratch()
  const env: Record<string, string> = { ...scratch.env, ...variables }
  const app = await createApp({ version: '0.0.0-test', home: scratch.home, env })
  onTestFinished(async () => {
    await app.close()
    await scratch.remove()
  })
  const finder = await app.finder()
  const find = () => finder.find(workspace)
  async function importAll() {
    const ids = (await find()).accounts.map(({ id }) => id)
    const imported = await finder.import(workspace, ids, { may_send: true })
    await imported.ended
    return imported
  }
  const claude = (settings: object) => writeInHome(scratch, '.claude/settings.json', JSON.stringify({ env: settings }))
  return { app, scratch, env, finder, find, importAll, claude }
}

test('a set-up goes into service with its roles, and is then already here', async () => {
  const { app, scratch, env, find, importAll } = await open()
  await using machine = await setUpMachine(scratch)
  Object.assign(env, machine.variables)
  expect(JSON.stringify(await find())).not.toMatch(new RegExp(`${RELAY_KEY}|${VARIABLE_KEY}`))
  expect([...machine.relay.requests, ...machine.other.requests]).toEqual([])

  expect(await importAll()).toMatchObject({ skipped: [], added: { length: 6 } })
  const models = await app.models.list(workspace)
  expect(models.filter(({ in_service }) => !in_service)).toEqual([])
  expect(models.find(({ provider }) => provider === 'ollama')?.facts.price?.source).toBe('local')
  expect(await app.roles.list(workspace)).toMatchObject([{ name: 'big' }, { name: 'quick' }, { name: null }])
  expect(machine.local.requests.filter(({ headers }) => headers.authorization ?? headers['x-api-key'])).toEqual([])
  expect((await find()).accounts.map(({ state }) => state)).toEqual(['here', 'here', 'here'])
  expect(await importAll()).toMatchObject({ added: [], skipped: [], job: null })
})

test("a provider keeps the tool's price multiplier", async () => {
  const { app, scratch, importAll } = await open()
  await using relay = await startContractServer({ key: RELAY_KEY })
  const env = {
    ANTHROPIC_BASE_URL: relay.baseUrl('anthropic_messages'),
    ANTHROPIC_API_KEY: RELAY_KEY,
    ANTHROPIC_MODEL: 'big',
  }
  await writeInHome(scratch, '.cc-switch/cc-switch.db', '')
  writeCcSwitch(join(scratch.env.HOME, '.cc-switch/cc-switch.db'), [
    { name: 'Relay', settings: { env }, meta: { costMultiplier: '0.3' } },
  ])
  await importAll()
  expect(await app.providers.list(workspace)).toMatchObject([{ price_multiplier: 0.3 }])
})

// These only look, so no key leaves for the hosts that they name.
test.each([
  [{ OPENAI_API_KEY: RELAY_KEY }, ['api.openai.com']],
  [{ OPENAI_API_KEY: RELAY_KEY, OPENAI_BASE_URL: 'https://relay.example/v1' }, ['relay.example']],
  [{ OPENAI_API_KEY: RELAY_KEY, OPENAI_API_BASE: 'relay.example' }, []],
  [{ OPENAI_API_KEY: RELAY_KEY, GROQ_API_KEY: RELAY_KEY, OPENAI_BASE_URL: 'https://relay.example' }, ['relay.example']],
  [
    { ANTHROPIC_API_KEY: RELAY_KEY, ANTHROPIC_AUTH_TOKEN: RELAY_KEY, ANTHROPIC_BASE_URL: 'https://relay.example' },
    ['relay.example'],
  ],
  [{ GEMINI_API_KEY: RELAY_KEY, GOOGLE_GEMINI_BASE_URL: 'https://relay.example' }, ['relay.example']],
  [{ AZURE_OPENAI_API_KEY: RELAY_KEY, AZURE_OPENAI_ENDPOINT: 'https://north.example/' }, ['north.example']],
  [{ AZURE_OPENAI_API_KEY: RELAY_KEY }, []],
  [{ ZHIPU_API_KEY: RELAY_KEY }, ['open.bigmodel.cn']],
  [{ ANTHROPIC_AUTH_TOKEN: RELAY_KEY }, []],
  [{ OPENAI_API_KEY: 'your-api-key' }, []],
  [{ OPENAI_API_KEY: 'eyJhbGciOi.a-login.0123456789' }, []],
  [{ ANTHROPIC_AUTH_TOKEN: 'PROXY_MANAGED', ANTHROPIC_BASE_URL: 'https://relay.example' }, []],
  [{ ANTHROPIC_API_KEY: 'sk-ant-oat01-0123456789' }, []],
  [{ OPENAI_API_KEY: `mb-${'a'.repeat(43)}` }, []],
])('%j is ticked for %j', async (variables, hosts) => {
  const { accounts } = await (await open(variables)).find()
  expect(accounts.filter(({ suggested }) => suggested).map(({ host }) => host)).toEqual(hosts)
})

test('a key that a tool sends to a relay is not offered to the vendor', async () => {
  const { find, claude } = await open({ ANTHROPIC_API_KEY: RELAY_KEY })
  await claude({ ANTHROPIC_BASE_URL: 'https://relay.example', ANTHROPIC_MODEL: 'm' })
  expect((await find()).accounts).toMatchObject([{ host: 'relay.example', variables: ['ANTHROPIC_API_KEY'] }])
})

test('an account in two places is one, and a broken file stops nothing', async () => {
  const settings = { ANTHROPIC_BASE_URL: 'https://relay.example', ANTHROPIC_API_KEY: RELAY_KEY }
  const { find, claude, scratch } = await open(settings)
  await claude({ ...settings, ANTHROPIC_MODEL: 'm' })
  await writeInHome(scratch, '.codex/config.toml', 'model = "unclosed')
  expect(await find()).toMatchObject({
    accounts: [{ sources: [{ title: 'Claude Code' }, { title: 'ANTHROPIC_API_KEY' }], models: ['m'] }],
    skipped: [{ name: expect.stringContaining('config.toml') }],
  })
})

test('a port that hangs, refuses or holds something else is passed over', async () => {
  using hanging = await listen(webServer('http', () => {}))
  using page = await listen(webServer('http', (_, response) => response.end('<html>')))
  using locked = await startJsonServer(() => 401)
  using unknown = await startJsonServer(() => ({ data: [{ id: 'm', owned_by: 'a proxy' }] }))
  const ports = `ollama=${hanging.port},lmstudio=${page.port},llamacpp=${locked.port},vllm=${unknown.port}`
  const { accounts } = await (await open({ MODELBAY_LOCAL_PORTS: ports })).find()
  expect(accounts).toMatchObject([{ name: `localhost:${unknown.port}`, models: ['m'] }])
})

test('the usual ports are those of the local presets', () => {
  expect(serversToAsk({}).map(({ connection }) => new URL(connection.base_url).port)).toEqual([
    '11434',
    '1234',
    '8000',
    '8080',
  ])
  expect(() => serversToAsk({ MODELBAY_LOCAL_PORTS: 'ollama=x' })).toThrow(
    expect.objectContaining({ code: 'INPUT_INVALID' }),
  )
})

test('the gateway is not imported, whatever the key', async () => {
  const { app, env, find } = await open({ OPENAI_API_KEY: RELAY_KEY })
  const free = await listen(webServer('http', () => {}))
  free[Symbol.dispose]()
  await app.settings.update({ gateway_enabled: true, gateway_port: free.port })
  env.OPENAI_BASE_URL = `http://127.0.0.1:${free.port}/v1`
  const { accounts, skipped } = await find()
  expect([accounts, reasons(skipped)]).toEqual([[], ['OPENAI_API_KEY: tool_uses_modelbay']])
})

test('an agent that is signed in, or connected to Modelbay, has nothing to take', async () => {
  const { find, claude, scratch, env } = await open()
  await claude({})
  await writeInHome(scratch, '.codex/config.toml', 'model = "gpt-5"')
  await writeInHome(scratch, '.codex/auth.json', JSON.stringify({ OPENAI_API_KEY: RELAY_KEY, tokens: {} }))
  const signedIn = await find()
  expect(signedIn.accounts).toEqual([])
  expect(reasons(signedIn.skipped)).toEqual(['Claude Code: api.anthropic.com: tool_login', 'Codex: openai: tool_login'])

  await using machine = await setUpMachine(scratch)
  await runBuiltCli(['import', '--found', '--yes'], { ...env, ...machine.variables })
  using taken = await listen(webServer('http', () => {}))
  expect(await runBuiltCli(['connect', 'claude', '--gateway-port', `${taken.port}`], env)).toMatchObject({ status: 0 })
  const connected = await find()
  expect(connected.accounts).toEqual([])
  expect(connected.skipped[0]).toMatchObject({ error: { reason: 'tool_uses_modelbay' } })
})

test('two imports at once add each model once', async () => {
  const { app, scratch, env, importAll, find } = await open()
  await using machine = await setUpMachine(scratch)
  Object.assign(env, machine.variables)
  await Promise.all([importAll(), importAll()])
  expect((await app.models.list(workspace)).map(({ in_service }) => in_service)).toEqual(Array(6).fill(true))
  expect((await find()).accounts.map(({ state }) => state)).toEqual(['here', 'here', 'here'])
})

test('a router’s providers and roles arrive beside a tool that shares its key', async () => {
  const { app, scratch, claude, find, importAll } = await open()
  await using relay = await startContractServer({ key: RELAY_KEY })
  const api_base_url = `${relay.baseUrl('openai_chat_completions')}/chat/completions`
  const Providers = [{ name: 'relay', api_base_url, api_key: RELAY_KEY, models: ['one', 'two'] }]
  const Router = { default: 'relay,two', background: 'relay,one' }
  await writeInHome(scratch, '.claude-code-router/config.json', JSON.stringify({ Providers, Router }))
  const ANTHROPIC_BASE_URL = relay.baseUrl('anthropic_messages')
  await claude({ ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: RELAY_KEY, ANTHROPIC_MODEL: 'big' })
  expect(await importAll()).toMatchObject({ skipped: [], added: ['one', 'two', 'big'] })
  expect(await app.models.list(workspace)).toMatchObject(Array(3).fill({ provider: 'relay', in_service: true }))
  expect(await app.roles.list(workspace)).toMatchObject([{ name: 'two' }, { name: 'one' }, { name: null }])
  expect((await find()).accounts).toMatchObject([{ state: 'here' }])
})

test('a host that changes after it was shown gets no key', async () => {
  await using server = await startContractServer({ key: RELAY_KEY })
  const { env, finder, find } = await open({ OPENAI_API_KEY: RELAY_KEY, OPENAI_BASE_URL: 'https://relay.example' })
  const ids = (await find()).accounts.map(({ id }) => id)
  env.OPENAI_BASE_URL = server.baseUrl('openai_chat_completions')
  await expect(finder.import(workspace, ids, { may_send: true })).rejects.toMatchObject({
    details: { reason: 'found_changed' },
  })
  expect(server.requests).toEqual([])
})

test('a refused key and a failed model leave the rest in service, and are offered again', async () => {
  const { app, scratch, env, find, importAll } = await open()
  await using machine = await setUpMachine(scratch)
  Object.assign(env, machine.variables, { OPENAI_API_KEY: 'a-key-that-has-expired' })
  machine.relay.respond(({ body }) => (body.model === 'big' ? { error: { status: 404 } } : undefined))
  expect((await importAll()).skipped).toMatchObject([{ error: { code: 'MODEL_AUTHENTICATION_FAILED' } }])
  expect((await app.models.list(workspace)).find(({ is_default }) => is_default)).toMatchObject({ in_service: true })
  expect((await find()).accounts.map(({ state }) => state)).toEqual(['untested', 'new', 'here'])
})

test('the command sends keys only with --yes, and takes only what is named', async () => {
  await using scratch = await makeScratch()
  await using machine = await setUpMachine(scratch)
  const run = (...flags: string[]) =>
    runBuiltCli(['import', '--found', ...flags], { ...scratch.env, ...machine.variables })
  const { stdout } = await run('--dry-run')
  expect(stdout).toMatch(new RegExp(`OPENAI_API_KEY +••••2222.* ${new URL(machine.other.origin).host}`))
  expect((await run('--json', '--only', 'ollama')).json()).toMatchObject({ added: { length: 2 }, tests: [] })
  expect((await run('--json')).json()).toMatchObject({ added: ['big', 'quick'], tests: [] })
  expect((await run('--json', '--only', 'nobody')).json()).toMatchObject({ error: { field: 'only' } })
  expect([...machine.relay.requests, ...machine.other.requests]).toEqual([])

  const tested = await run('--json', '--yes')
  expect([tested.status, tested.json()]).toMatchObject([0, { tests: { length: 6 }, roles: { fast: 'quick' } }])
})
