// Claude Code Router's configuration: config.json, or the same document as later versions keep it in config.sqlite.
import type { JsonObject } from '#shared/json.ts'
import type { Role } from '#shared/roles.ts'
import { fault, labelOf, listAt } from '../contents.ts'
import { CHAT, type Endpoint, GEMINI, MESSAGES, RESPONSES, type Setup, skip, type ToolModel } from './setup.ts'
import type { Surroundings } from './surroundings.ts'
import { defined, isOff, list, mapping, numeric, splitOnce, text } from './values.ts'

const PROTOCOLS = new Map([
  ['openai', RESPONSES],
  ['openai_chat', CHAT],
  ['anthropic', MESSAGES],
  ['gemini', GEMINI],
  ...[CHAT, RESPONSES, MESSAGES, GEMINI].map((id) => [id, id] as const),
])

/** These choose the protocol, or make up for a vendor's quirks as Modelbay's presets and mends do. */
const COVERED_TRANSFORMERS =
  /^(?:anthropic|gemini|openai|openai-responses|openrouter|deepseek|groq|cerebras|vercel|cleancache|enhancetool|streamoptions|reasoning)$/

const SCENARIOS: [Role, string][] = [
  ['main', 'default'],
  ['fast', 'background'],
  ['search', 'webSearch'],
]
const OTHER_SCENARIOS = ['think', 'longContext', 'image']

type Transformer = [name: string, settings: JsonObject]

export function readClaudeCodeRouter(config: JsonObject, around: Surroundings): Setup {
  const providers = new Map(providersIn(config).map((entry) => [readProvider(entry, around), entry]))
  const endpoints = [...providers.keys()]
  const setup: Setup = { endpoints, routes: [], roles: {}, skipped: [] }
  const router = mapping(config.Router)

  /** `provider,id` or, in later versions, `provider/id`. The router also calls ids that a provider does not list. */
  function find(field: string, reference: string): ToolModel | undefined {
    const [name, id] = splitOnce(reference, reference.includes(',') ? /,/ : /\//)
    const endpoint = id ? endpoints.find((one) => one.name?.toLowerCase() === name.toLowerCase()) : undefined
    const listed = endpoint
      ? endpoint.models.find((model) => model.id === id)
      : endpoints.flatMap(({ models }) => models).find((model) => model.id === reference)
    if (listed) return listed
    if (!endpoint) return void setup.skipped.push(skip(field, 'tool_model_unknown', { name: labelOf(reference) }))
    const model = readModel(id, providers.get(endpoint) ?? {})
    endpoint.models.push(model)
    return model
  }

  // Later versions choose models in each agent's profile.
  const profiles = [...list(mapping(config.profile).profiles), mapping(config.profile).claudeCode].map(mapping)
  const profile = profiles.find(({ enabled, model }) => !isOff(enabled) && text(model))
  const chosen: JsonObject = { default: profile?.model, background: text(profile?.haikuModel, profile?.smallFastModel) }
  const fallback = mapping(router.fallback)

  for (const [role, scenario] of SCENARIOS) {
    const references = [
      text(chosen[scenario]) ?? router[scenario],
      mapping(config.fallback)[scenario],
      role === 'main' && fallback.mode === 'model-chain' && fallback.models,
    ].flat()
    const members = [...new Set(references.flatMap((one) => text(one) ?? []))].flatMap(
      (reference) => find(`Router.${scenario}`, reference.replace(/\[1m\]$/i, '')) ?? [],
    )
    const route = members.length > 1 ? { name: `router-${role}`, members } : undefined
    if (route) setup.routes.push(route)
    setup.roles[role] = route ?? members[0]
  }

  const unread = [
    ...OTHER_SCENARIOS.filter((name) => text(router[name]) && router[name] !== router.default),
    ...(list(router.rules).some((rule) => !isOff(mapping(rule).enabled)) ? ['rules'] : []),
  ]
  for (const name of unread) setup.skipped.push(skip(`Router.${name}`, 'tool_routing'))
  if (text(config.CUSTOM_ROUTER_PATH)) setup.skipped.push(skip('CUSTOM_ROUTER_PATH', 'tool_routing'))
  if (list(config.virtualModelProfiles).length > 0) setup.skipped.push(skip('virtualModelProfiles', 'tool_routing'))
  if (text(config.PROXY_URL)) setup.skipped.push(skip('PROXY_URL', 'tool_proxy_setting'))
  return setup
}

function providersIn(config: JsonObject): JsonObject[] {
  const { OPENAI_BASE_URL: api_base_url, OPENAI_API_KEY: api_key, OPENAI_MODEL: model } = config
  // The first versions had one provider, at the top level.
  const first = text(api_base_url) && text(model) ? [{ api_base_url, api_key, models: [model] }] : []
  return [...listAt('Providers', config.Providers ?? config.providers).map(mapping), ...first]
}

function transformersIn(holder: unknown): Transformer[] {
  return list(mapping(holder).use).map((use) => {
    const [name, settings] = [use].flat()
    return [text(name)?.toLowerCase() ?? '?', mapping(settings)]
  })
}

function readProvider(provider: JsonObject, around: Surroundings): Endpoint {
  const transformers = new Map(transformersIn(provider.transformer))
  const capabilities = list(provider.capabilities)
    .map(mapping)
    .filter(({ type }) => PROTOCOLS.has(text(type) ?? ''))
  const type = text(provider.type)?.toLowerCase()
  const stated = PROTOCOLS.get(type ?? '') ?? PROTOCOLS.get(text(provider.provider) ?? '')
  const capability = capabilities.find((one) => one.type === stated) ?? capabilities[0]
  const url = around.expand(capability?.baseUrl, provider.baseurl, provider.baseUrl, provider.api_base_url)
  const api_protocol =
    PROTOCOLS.get(text(capability?.type) ?? '') ?? stated ?? protocolAt(url?.value ?? '', transformers)

  const { UseBearer, useBearer = UseBearer } = transformers.get('anthropic') ?? {}
  const pool = list(provider.credentials)
    .map(mapping)
    .filter(({ enabled }) => !isOff(enabled))
    .toSorted((a, b) => Number(a.priority ?? 0) - Number(b.priority ?? 0))
  const keysOf = (holders: JsonObject[]): Endpoint['keys'] =>
    holders.flatMap(({ api_key, apiKey, apikey }) => around.expand(api_key, apiKey, apikey) ?? [])
  const pooled = keysOf(pool)
  const ids = new Set([provider.models].flat().flatMap((id) => text(id) ?? []))
  const endpoint: Endpoint = {
    name: text(provider.name),
    api_protocol,
    url,
    keys: pooled.length > 0 ? pooled : keysOf([provider]),
    headers: around.expandAll(provider.extraHeaders),
    options: { auth_header: useBearer ? 'bearer' : undefined },
    models: [...ids].map((id) => readModel(id, provider)),
    notes: [],
  }

  const names = [...transformers.keys()]
  const api = [...names, capability ? '' : (type ?? '')].find((name) => /^vertex|interactions$/.test(name))
  if (isOff(provider.enabled)) return { ...endpoint, refusal: fault('', 'tool_disabled') }
  if (names.some((name) => /-cli$|oauth/.test(name))) return { ...endpoint, refusal: fault('', 'tool_login') }
  return api ? { ...endpoint, refusal: fault('', 'tool_api_unsupported', { api: labelOf(api) }) } : endpoint
}

/** A full request path counts for more than the transformers, which people copy from one provider to the next. */
function protocolAt(url: string, transformers: Map<string, JsonObject>): string {
  if (url.includes('/chat/completions')) return CHAT
  if (/\/responses\b/.test(url) || transformers.has('openai-responses')) return RESPONSES
  if (/\/messages\b|anthropic/.test(url) || transformers.has('anthropic')) return MESSAGES
  const isGoogles = /generativelanguage|\/v1beta\b/.test(url) && !url.includes('/openai')
  return isGoogles || transformers.has('gemini') ? GEMINI : CHAT
}

function readModel(id: string, provider: JsonObject): ToolModel {
  const metadata = mapping(mapping(provider.modelMetadata)[id])
  const [pricing, abilities] = [mapping(metadata.pricing), mapping(metadata.capabilities)]
  const price = defined({
    input: numeric(pricing.inputUsdPerMillionTokens),
    output: numeric(pricing.outputUsdPerMillionTokens),
    cache_read: numeric(pricing.cacheReadUsdPerMillionTokens),
    cache_write: numeric(pricing.cacheWrite5mUsdPerMillionTokens ?? pricing.cacheWriteUsdPerMillionTokens),
    cache_write_1h: numeric(pricing.cacheWrite1hUsdPerMillionTokens),
  })
  const model = {
    id,
    options: {} as JsonObject,
    body: { ...mapping(provider.extraBody) },
    facts: {
      context_window: numeric(metadata.contextWindow ?? metadata.maxContextWindow),
      price: Object.keys(price).length > 0 ? price : undefined,
      image: abilities.imageInput,
      search: abilities.webSearch,
    } as JsonObject,
    temperature: undefined as unknown,
    unread: [] as string[],
  }

  const transformers = [provider.transformer, mapping(provider.transformer)[id]].flatMap(transformersIn)
  for (const [name, settings] of transformers) {
    const { max_tokens, temperature, ...others } = settings
    // `maxtoken` lowers a request's limit to the model's, which is what this fact does.
    if (name === 'maxtoken') model.facts.max_output = numeric(max_tokens)
    else if (name === 'maxcompletiontokens') model.options.token_field = 'max_completion_tokens'
    else if (name === 'sampling' || name === 'customparams' || name === 'openrouter') {
      model.facts.max_output = numeric(max_tokens) ?? model.facts.max_output
      model.temperature = numeric(temperature) ?? model.temperature
      model.body = { ...model.body, ...others }
    } else if (!COVERED_TRANSFORMERS.test(name)) model.unread.push(`transformer ${name}`)
  }
  return model
}
