import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { ImportReport } from '#shared/transfer.ts'
import { openDesk, reasons } from '../testing/desk.ts'
import { writeCcSwitch, writeRouterDatabase } from '../testing/tool-files.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './setup.ts'

const RELAY = 'https://relay.example'
const key = (ending: number) => `a-long-key-ending-${ending}`
const rolesIn = ({ roles }: ImportReport) => Object.fromEntries(roles.map(({ role, name }) => [role, name]))

test('Claude Code: tiers become models and roles, and a second import adds nothing', async () => {
  const desk = await openDesk()
  const env = {
    ANTHROPIC_BASE_URL: `${RELAY}/anthropic/`,
    ANTHROPIC_AUTH_TOKEN: key(1111),
    ANTHROPIC_CUSTOM_HEADERS: 'X-Team: blue\n',
    ANTHROPIC_DEFAULT_OPUS_MODEL: 'large[1m]',
    ANTHROPIC_DEFAULT_SONNET_MODEL: 'medium',
    ANTHROPIC_DEFAULT_HAIKU_MODEL: 'small',
  }
  const report = await desk.importText(JSON.stringify({ model: 'opus', env }))
  expect(report.models.map(({ name }) => name)).toEqual(['large', 'small', 'medium'])
  expect(rolesIn(report)).toEqual({ main: 'large', fast: 'small' })
  expect((await desk.models()).large).toMatchObject({
    api_protocol: MESSAGES,
    base_url: `${RELAY}/anthropic`,
    key_hints: ['1111'],
    header_names: ['x-team'],
    protocol_options: { auth_header: 'bearer' },
    user_facts: { context_window: 1_000_000 },
    enabled: false,
  })
  expect(await desk.importFile()).toMatchObject({ providers: [], models: [], roles: [] })
})

test.each([
  [{ permissions: {} }, 'skipped', 'tool_login'],
  [{ env: { CLAUDE_CODE_OAUTH_TOKEN: 'a-login' } }, 'skipped', 'tool_login'],
  [{ env: { CLAUDE_CODE_USE_BEDROCK: '1' } }, 'skipped', 'tool_api_unsupported'],
  [{ env: { ANTHROPIC_BASE_URL: '$UNSET_URL' } }, 'skipped', 'variable_needed'],
  [{ model: 'm', apiKeyHelper: 'print-key' }, 'notes', 'tool_key_helper'],
  [{ model: 'm', env: { ANTHROPIC_API_KEY: 'sk-your-key-here' } }, 'notes', 'tool_key_placeholder'],
] as const)('Claude Code: %j brings no key, and says why', async (settings, list, reason) => {
  const report = await (await openDesk()).importText(JSON.stringify(settings))
  expect(report[list].map(({ error }) => error.reason)).toEqual([reason])
  expect(report.models.map(({ key_status }) => key_status)).toEqual(list === 'notes' ? ['missing'] : [])
})

test('a file that is not your own draws in neither an unnamed variable nor a file from another folder', async () => {
  const desk = await openDesk({ ANTHROPIC_API_KEY: key(1111) })
  const claude = await desk.importText(JSON.stringify({ model: 'a', env: { ANTHROPIC_BASE_URL: RELAY } }))
  expect(claude).toMatchObject({ variables: [], models: [{ key_status: 'missing' }] })
  await mkdir(join(desk.folder, 'other'))
  await writeFile(join(desk.folder, 'other', 'key'), key(2222))
  const relay = { options: { baseURL: RELAY, apiKey: '{file:other/key}' }, models: { b: {} } }
  const openCode = await desk.importText(JSON.stringify({ provider: { relay } }))
  expect([openCode.models[0].key_status, reasons(openCode.notes)]).toEqual(['missing', ['b: tool_file_not_read']])
})

test('Codex: profiles become models, with their providers’ variables and queries', async () => {
  const desk = await openDesk({ RELAY_KEY: key(1111) })
  const report = await desk.importText(`# Mine
model = "large"
model_provider = "relay"
profile = "quick"
[profiles.quick]
model = "small"
model_reasoning_effort = "low"
[profiles.laptop]
model = "tiny"
model_provider = "ollama"
[model_providers.relay]
base_url = "${RELAY}/openai"
env_key = "RELAY_KEY"
query_params = { api-version = "2030-01-01" }
env_http_headers = { X-Team = "UNSET_TEAM" }
[model_providers.spare]
base_url = "https://spare.example/v1"
`)
  expect(await desk.models()).toMatchObject({
    large: { api_protocol: RESPONSES, base_url: `${RELAY}/openai?api-version=2030-01-01`, key_hints: ['1111'] },
    small: { protocol_options: { reasoning_effort: 'low' } },
    tiny: { base_url: 'http://localhost:11434/v1', key_status: 'none' },
  })
  expect(rolesIn(report)).toEqual({ main: 'small' })
  expect(report.variables).toMatchObject([
    { name: 'RELAY_KEY', host: 'relay.example', is_set: true },
    { name: 'UNSET_TEAM', is_set: false },
  ])
  expect(reasons(report.skipped)).toEqual(['spare: tool_provider_unused'])
})

test('Codex: a saved API key is taken, and a ChatGPT login is not', async () => {
  const desk = await openDesk()
  const auth = join(desk.folder, 'auth.json')
  await writeFile(auth, JSON.stringify({ OPENAI_API_KEY: key(1111), tokens: { access_token: 'a-login' } }))
  const login = await desk.importText('model = "large"')
  expect([login.providers, reasons(login.skipped)]).toEqual([[], ['openai: tool_login']])
  await writeFile(auth, JSON.stringify({ OPENAI_API_KEY: key(2222) }))
  expect((await desk.importFile()).variables).toMatchObject([{ is_file: true, host: 'api.openai.com' }])
  expect((await desk.models()).large.key_hints).toEqual(['2222'])
})

test('OpenCode: each model gets its own protocol, URL and facts, and logins stay behind', async () => {
  const desk = await openDesk({ RELAY_KEY: key(1111) })
  const logins = { anthropic: { type: 'oauth', access: 'a-login' }, opencode: { type: 'api', key: key(2222) } }
  await writeFile(join(desk.folder, 'auth.json'), JSON.stringify(logins))
  const report = await desk.importText(`// Mine
  { "model": "relay/org/large", "small_model": "opencode/claude-small",
    "agent": { "plan": { "model": "anthropic/planner" }, "review": { "model": "opencode/open-model" } },
    "disabled_providers": ["old"],
    "provider": {
      "old": { "options": { "baseURL": "https://old.example" } },
      "relay": { "api": "${RELAY}/v1", "options": { "apiKey": "{env:RELAY_KEY}" }, "models": {
        "org/large": { "limit": { "context": 64000, "output": 0 }, "cost": { "input": 1, "output": 2 } },
        "writer": { "provider": { "npm": "@ai-sdk/anthropic", "api": "${RELAY}/anthropic/v1" }, "variants": {} },
  } } } }`)
  expect(await desk.models()).toMatchObject({
    'org/large': {
      api_protocol: CHAT,
      base_url: `${RELAY}/v1`,
      user_facts: { context_window: 64_000, price: { input: 1, output: 2 } },
    },
    writer: { api_protocol: MESSAGES, base_url: `${RELAY}/anthropic`, key_hints: ['1111'] },
    'claude-small': { api_protocol: MESSAGES, base_url: 'https://opencode.ai/zen', key_hints: ['2222'] },
    'open-model': { api_protocol: CHAT, base_url: 'https://opencode.ai/zen/v1' },
  })
  expect(rolesIn(report)).toEqual({ main: 'org/large', fast: 'claude-small' })
  expect(reasons(report.skipped)).toEqual(['old: tool_disabled', 'anthropic: tool_login'])
  expect(reasons(report.notes)).toEqual(['writer: settings_left_out'])
})

test.each(['JSON', 'SQLite'])(
  'Claude Code Router in %s: scenarios become roles, and fallbacks routes',
  async (form) => {
    const desk = await openDesk()
    const provider = (name: string, path: string, use: unknown[]) => ({
      name,
      api_base_url: `https://${name}.example${path}`,
      api_key: key(1111),
      models: ['m'],
      transformer: { use },
    })
    const config = {
      Providers: [
        provider('north', '/v1/chat/completions', [['maxtoken', { max_tokens: 900 }], 'home-made']),
        provider('south', '/v1/messages', [['Anthropic', { useBearer: true }]]),
        provider('east', '/v1beta/models/', ['gemini']),
        provider('west', '/v1', ['gemini-cli']),
      ],
      Router: { default: 'north,m', background: 'south,m', webSearch: 'gone,m', think: 'east,m' },
      fallback: { default: ['east,m'] },
    }
    if (form === 'JSON') await writeFile(desk.path, JSON.stringify(config))
    else writeRouterDatabase(desk.path, config)
    const report = await desk.importFile()
    expect(await desk.models()).toMatchObject({
      m: { api_protocol: CHAT, base_url: 'https://north.example/v1', user_facts: { max_output: 900 } },
      'south/m': {
        api_protocol: MESSAGES,
        base_url: 'https://south.example',
        protocol_options: { auth_header: 'bearer' },
      },
      'east/m': { api_protocol: GEMINI, base_url: 'https://east.example' },
    })
    expect(report.routes).toEqual([{ name: 'router-main', members: ['m', 'east/m'] }])
    expect(rolesIn(report)).toEqual({ main: 'router-main', fast: 'south/m' })
    expect(reasons(report.notes)).toEqual(['m: settings_left_out'])
    expect(reasons(report.skipped)).toEqual([
      'west: tool_login',
      'Router.webSearch: tool_model_unknown',
      'Router.think: tool_routing',
    ])
  },
)

test('CC Switch: each agent’s providers are read, and one that is broken costs no other', async () => {
  const desk = await openDesk()
  const claude = (model: string, keys: object) => ({
    env: { ANTHROPIC_BASE_URL: `https://${model}.example`, ANTHROPIC_MODEL: model, ...keys },
  })
  const config = `model = "c"\nmodel_provider = "x"\n[model_providers.x]\nbase_url = "${RELAY}/v1"\nrequires_openai_auth = true`
  writeCcSwitch(desk.path, [
    { name: 'Official', settings: { env: {} }, is_queued: true },
    { name: 'A', settings: claude('a', { ANTHROPIC_API_KEY: key(1111) }), is_queued: true },
    {
      name: 'B',
      settings: claude('b', { ANTHROPIC_AUTH_TOKEN: '', OPENROUTER_API_KEY: key(2222) }),
      meta: { apiFormat: 'openai_chat', limitDailyUsd: '5' },
      is_current: true,
      is_queued: true,
    },
    { name: 'Managed', settings: claude('x', {}), provider_type: 'codex_oauth' },
    { name: 'C', agent: 'codex', settings: { auth: { OPENAI_API_KEY: key(3333) }, config } },
    { name: 'Broken', agent: 'codex', settings: { config: 'model =' } },
    { name: 'D', agent: 'gemini', settings: { env: { GEMINI_API_KEY: key(4444), GEMINI_MODEL: 'd' } } },
    { name: 'Other', agent: 'unheard-of', settings: {} },
  ])
  const report = await desk.importFile()
  expect(await desk.models()).toMatchObject({
    a: { api_protocol: MESSAGES, key_hints: ['1111'] },
    b: { api_protocol: CHAT, base_url: 'https://b.example/v1', key_hints: ['2222'] },
    c: { api_protocol: RESPONSES, key_hints: ['3333'] },
    d: { api_protocol: GEMINI, key_hints: ['4444'] },
  })
  expect(report.providers.map(({ name }) => name)).toEqual(['A', 'B', 'C', 'D'])
  expect([report.routes, rolesIn(report)]).toEqual([[{ name: 'claude-failover', members: ['a', 'b'] }], { main: 'b' }])
  expect(reasons(report.notes)).toEqual(['b: settings_left_out'])
  expect(reasons(report.skipped)).toEqual([
    'Official: tool_login',
    'Managed: tool_login',
    'Other: tool_agent_unknown',
    'Broken: toml_syntax',
  ])
})
