// CC Switch's providers. Each holds one agent's own settings, which that agent's reader reads.
import { readJsonText } from '#shared/json-text.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { fault, labelOf, leftOut } from '../contents.ts'
import { readTomlText } from '../toml-text.ts'
import { readClaudeCode } from './claude-code.ts'
import { apiKeyIn, readCodex } from './codex.ts'
import { readOpenCode } from './opencode.ts'
import { CHAT, type Endpoint, GEMINI, MESSAGES, RESPONSES, type Setup, type ToolModel } from './setup.ts'
import { literal, type Surroundings } from './surroundings.ts'
import { mapping, numeric, text } from './values.ts'

/** Its proxy translates for a provider that speaks another protocol than the agent. */
const API_FORMATS = new Map([
  ['anthropic', MESSAGES],
  ['openai_chat', CHAT],
  ['openai_responses', RESPONSES],
  ['gemini_native', GEMINI],
])

type Reader = (settings: JsonObject, around: Surroundings, id: string) => Setup

/** Settings of its own that have no counterpart. */
const UNREAD_META = ['limitDailyUsd', 'limitMonthlyUsd', 'apiKeyHeaderName', 'claudeDesktopModelRoutes']

/** The first agent here that has a provider in use gives the roles. */
const READERS = new Map<string, Reader>([
  ['claude', readClaude],
  ['codex', readCodexSettings],
  ['gemini', readGeminiSettings],
  ['opencode', (settings, around, id) => readOpenCode({ provider: { [id]: settings } }, around)],
  ['claude-desktop', readClaude],
])
const AGENTS = [...READERS.keys()]

/** The config.json of versions before the database, as its rows. The first of them knew only Claude Code. */
export function rowsOfConfig(config: JsonObject): JsonObject[] {
  const agents = isObject(config.providers) ? { claude: config } : { ...config, ...mapping(config.apps) }
  return Object.entries(agents).flatMap(([app_type, agent]) =>
    Object.entries(mapping(mapping(agent).providers)).flatMap(([id, provider]) => {
      const { name, settingsConfig: settings_config, meta, sortIndex: sort_index } = mapping(provider)
      const is_current = mapping(agent).current === id
      return settings_config ? { id, app_type, name, settings_config, meta, sort_index, is_current } : []
    }),
  )
}

export function readCcSwitch(rows: JsonObject[], around: Surroundings): Setup {
  const whole: Setup = { endpoints: [], routes: [], roles: {}, skipped: [] }
  const queues = new Map<string, ToolModel[]>()
  const rank = ({ app_type }: JsonObject): number => AGENTS.indexOf(text(app_type) ?? '')
  const position = ({ sort_index }: JsonObject): number => Number(sort_index ?? Number.MAX_SAFE_INTEGER)

  for (const row of rows.toSorted((a, b) => rank(a) - rank(b) || position(a) - position(b))) {
    const [agent = '?', name = '?'] = [text(row.app_type), text(row.name, row.id)]
    try {
      const read = READERS.get(agent)
      if (!read) throw fault('app_type', 'tool_agent_unknown', { agent: labelOf(agent) })
      const meta = { providerType: row.provider_type, ...objectIn(row, 'meta') }
      const { endpoints, roles } = read(objectIn(row, 'settings_config'), around, text(row.id) ?? name)
      // Its settings may also list providers that it does not use, left over from earlier ones.
      const [endpoint] = endpoints
      if (!endpoint) continue
      whole.endpoints.push(withMeta({ ...endpoint, name }, meta))
      if (row.is_current && !endpoint.refusal && !whole.roles.main) whole.roles = roles
      const [model] = endpoint.models
      if (row.in_failover_queue && model) queues.set(agent, [...(queues.get(agent) ?? []), model])
    } catch (error) {
      whole.skipped.push(leftOut(labelOf(name), error))
    }
  }
  for (const [agent, members] of queues)
    if (members.length > 1) whole.routes.push({ name: `${agent}-failover`, members })
  return whole
}

function objectIn(row: JsonObject, column: string): JsonObject {
  const value = row[column]
  return mapping(typeof value === 'string' ? readJsonText(value || '{}', column) : value)
}

function withMeta(endpoint: Endpoint, meta: JsonObject): Endpoint {
  const isLogin = /oauth|copilot/.test(text(meta.providerType) ?? '')
  if (isLogin || mapping(meta.authBinding).source === 'managed_account')
    return { ...endpoint, refusal: fault('', 'tool_login') }
  const agent = text(meta.customUserAgent)
  const unread = UNREAD_META.filter((name) => meta[name]).join(', ')
  const priced = {
    ...endpoint,
    price_multiplier: numeric(meta.costMultiplier),
    headers: { ...endpoint.headers, ...(agent && { 'user-agent': literal(agent) }) },
    notes: [...endpoint.notes, ...(unread ? [fault('meta', 'settings_left_out', { names: unread })] : [])],
  }
  const api_protocol = API_FORMATS.get(text(meta.apiFormat) ?? '') ?? endpoint.api_protocol
  const { url } = endpoint
  if (api_protocol === endpoint.api_protocol || !url?.value) return priced

  for (const model of endpoint.models) delete model.options?.beta
  // Claude Code's URL stops before the version, which the proxy adds.
  const lacksVersion = endpoint.api_protocol === MESSAGES && !meta.isFullUrl && !/\/v\d\w*(?:\/|$)/.test(url.value)
  const value = lacksVersion && api_protocol !== GEMINI ? `${url.value.replace(/\/$/, '')}/v1` : url.value
  return { ...priced, api_protocol, url: { ...url, value }, options: {} }
}

function readClaude(settings: JsonObject, around: Surroundings): Setup {
  const env = mapping(settings.env)
  // Its proxy also takes the key from these, but only a provider with a URL of its own can mean them.
  const needsKey = text(env.ANTHROPIC_BASE_URL) && !text(env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_API_KEY)
  const other = needsKey ? { ANTHROPIC_AUTH_TOKEN: text(env.OPENROUTER_API_KEY, env.GOOGLE_API_KEY) } : {}
  return readClaudeCode({ ...settings, env: { ...env, ...other } }, around, false)
}

function readCodexSettings({ auth, config }: JsonObject, around: Surroundings): Setup {
  const key = around.expand(apiKeyIn(mapping(auth)))
  return readCodex(readTomlText(text(config) ?? '', 'settings_config'), around, {
    signedIn: () => key,
    // The key that was entered with the provider is its own, whatever variable the settings name.
    variable: (name) => (key && /KEY|TOKEN/i.test(name) ? key : around.variable(name)),
  })
}

function readGeminiSettings(settings: JsonObject, around: Surroundings): Setup {
  const env = mapping(settings.env)
  const url = around.expand(env.GOOGLE_GEMINI_BASE_URL)
  const key = around.expand(env.GEMINI_API_KEY, env.GOOGLE_API_KEY)
  const id = text(env.GEMINI_MODEL)
  const models = id ? [{ id }] : []
  const endpoint: Endpoint = {
    api_protocol: GEMINI,
    url: url ?? literal('https://generativelanguage.googleapis.com'),
    keys: key ? [key] : [],
    headers: {},
    models,
    notes: [],
    refusal: url || key ? undefined : fault('', 'tool_login'),
  }
  return { endpoints: [endpoint], routes: [], roles: { main: models[0] }, skipped: [] }
}
