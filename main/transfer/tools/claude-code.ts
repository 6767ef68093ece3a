// Claude Code's settings.json: one endpoint, set by the variables under `env`.
import type { JsonObject } from '#shared/json.ts'
import { fault } from '../contents.ts'
import { type Endpoint, FROM_HELPER, MESSAGES, type Setup, type ToolModel } from './setup.ts'
import { literal, type Sourced, type Surroundings } from './surroundings.ts'
import { isOff, mapping, numeric, splitOnce, text } from './values.ts'

const VENDOR_URL = 'https://api.anthropic.com'
const CLOUDS = { BEDROCK: 'Amazon Bedrock', VERTEX: 'Vertex AI', FOUNDRY: 'Microsoft Foundry' }

/** What each tier stands for where the settings do not say. */
const TIER_MODELS = new Map([
  ['sonnet', 'claude-sonnet-5'],
  ['opus', 'claude-opus-5'],
  ['fable', 'claude-fable-5-1'],
  ['haiku', 'claude-haiku-4-5'],
])
const TIER_ALIASES = new Map([
  ['default', 'sonnet'],
  ['opusplan', 'sonnet'],
  ['best', 'opus'],
])

/** Claude Code takes this off a model's name, and asks for the long window instead. */
const LONG_WINDOW = /\[1m\]$/i
const LONG_WINDOW_TOKENS = 1_000_000
const LONG_WINDOW_BETA = 'context-1m-2025-08-07'

/** `isInUse` is false for settings that another tool keeps for later, to which the shell's variables do not belong. */
export function readClaudeCode(settings: JsonObject, around: Surroundings, isInUse = true): Setup {
  const env = mapping(settings.env)
  const endpoint = readEndpoint(settings, around, isInUse)
  const models = new Map<string, ToolModel>()
  const tierOf = (tier: string): string | undefined => text(env[`ANTHROPIC_DEFAULT_${tier.toUpperCase()}_MODEL`])

  function add(named: string | undefined): ToolModel | undefined {
    if (named === undefined || named === 'inherit') return undefined
    const bare = named.replace(LONG_WINDOW, '')
    const tier = TIER_ALIASES.get(bare.toLowerCase()) ?? bare.toLowerCase()
    const chosen = TIER_MODELS.has(tier) ? tierOf(tier) : bare
    const id = (chosen ?? TIER_MODELS.get(tier) ?? bare).replace(LONG_WINDOW, '')
    if (chosen === undefined && !models.has(id)) endpoint.notes.push(fault('model', 'tool_model_assumed', { id }))
    const model = models.get(id) ?? { id }
    models.set(id, model)
    if (LONG_WINDOW.test(named) || LONG_WINDOW.test(chosen ?? '')) {
      model.facts = { context_window: LONG_WINDOW_TOKENS }
      if (id.includes('claude')) model.options = { beta: LONG_WINDOW_BETA }
    }
    return model
  }

  const chosen = text(env.ANTHROPIC_MODEL, settings.model, tierOf('sonnet'), tierOf('opus'))
  const main = add(chosen ?? 'sonnet')
  const fast = add(text(tierOf('haiku'), env.ANTHROPIC_SMALL_FAST_MODEL, chosen === undefined && 'haiku'))
  for (const named of [...[...TIER_MODELS.keys()].map(tierOf), env.CLAUDE_CODE_SUBAGENT_MODEL]) add(text(named))
  if (main) main.facts ??= { context_window: numeric(env.CLAUDE_CODE_MAX_CONTEXT_TOKENS) }
  endpoint.models = [...models.values()]
  return { endpoints: [endpoint], routes: [], roles: { main, fast: fast === main ? undefined : fast }, skipped: [] }
}

function readEndpoint(settings: JsonObject, around: Surroundings, isInUse: boolean): Endpoint {
  const env = mapping(settings.env)
  const inShell = (name: string, url?: string): Sourced | undefined =>
    isInUse && !(name in env) ? around.usualVariable([name], url) : undefined
  const url = around.expand(env.ANTHROPIC_BASE_URL) ?? inShell('ANTHROPIC_BASE_URL')
  const address = url ?? literal(VENDOR_URL)
  const helper = text(settings.apiKeyHelper)
  const written = around.expand(env.ANTHROPIC_API_KEY)
  const token =
    around.expand(env.ANTHROPIC_AUTH_TOKEN) ?? (written || helper ? undefined : inShell('ANTHROPIC_AUTH_TOKEN'))
  const key = token ?? written ?? (helper ? FROM_HELPER : inShell('ANTHROPIC_API_KEY', address.value))
  const lines = text(env.ANTHROPIC_CUSTOM_HEADERS)?.split('\n') ?? []
  const cloud = Object.entries(CLOUDS).find(([name]) => {
    const flag = env[`CLAUDE_CODE_USE_${name}`]
    return flag && !isOff(flag)
  })

  const endpoint: Endpoint = {
    api_protocol: MESSAGES,
    url: address,
    keys: key ? [key] : [],
    headers: around.expandAll(Object.fromEntries(lines.map((line) => splitOnce(line, /:/)))),
    // Claude Code sends a token as a bearer, and a helper's key in both headers.
    options: { auth_header: token ? 'bearer' : key === FROM_HELPER ? 'both' : undefined },
    models: [],
    notes: key === FROM_HELPER ? [fault('apiKeyHelper', 'tool_key_helper')] : [],
  }
  if (cloud) return { ...endpoint, name: cloud[1], refusal: fault('', 'tool_api_unsupported', { api: cloud[1] }) }
  if (helper?.includes('ccr-claude-code-api-key'))
    return { ...endpoint, refusal: fault('', 'tool_uses_proxy', { tool: 'Claude Code Router' }) }
  return url || key ? endpoint : { ...endpoint, refusal: fault('', 'tool_login') }
}
