// OpenCode's opencode.json: providers by their AI SDK package, and models named `provider/id`.
import { basename, join } from 'node:path'
import { findPreset } from '#main/models/presets.ts'
import type { JsonObject } from '#shared/json.ts'
import { fault, labelOf } from '../contents.ts'
import { CHAT, type Endpoint, GEMINI, MESSAGES, RESPONSES, type Setup, skip, type ToolModel } from './setup.ts'
import { OPENCODE_FILES } from './sources.ts'
import { fromFile, jsonIn, literal, type OtherFile, type Surroundings } from './surroundings.ts'
import { defined, layered, list, mapping, numeric, splitOnce, text } from './values.ts'

/** By the last part of a package's name. Any other package speaks Chat Completions. */
const PROTOCOLS = new Map([
  ['openai', RESPONSES],
  ['azure', RESPONSES],
  ['anthropic', MESSAGES],
  ['google', GEMINI],
])
const CLOUD = /bedrock|vertex/

interface BuiltIn {
  url: string
  variables: string[]
  api_protocol?: string
}

const hosted = (url: string, ...variables: string[]): BuiltIn => ({ url, variables })

/** OpenCode's providers that no preset has under the same name, at the same URL. */
const BUILT_IN = new Map<string, BuiltIn>([
  ['alibaba', hosted('https://dashscope-intl.aliyuncs.com/compatible-mode/v1', 'DASHSCOPE_API_KEY')],
  ['alibaba-cn', hosted('https://dashscope.aliyuncs.com/compatible-mode/v1', 'DASHSCOPE_API_KEY')],
  ['fireworks-ai', hosted('https://api.fireworks.ai/inference/v1', 'FIREWORKS_API_KEY')],
  ['minimax', { ...hosted('https://api.minimax.io/anthropic', 'MINIMAX_API_KEY'), api_protocol: MESSAGES }],
  ['moonshotai', hosted('https://api.moonshot.ai/v1', 'MOONSHOT_API_KEY')],
  ['moonshotai-cn', hosted('https://api.moonshot.cn/v1', 'MOONSHOT_API_KEY')],
  ['ollama-cloud', hosted('https://ollama.com/v1', 'OLLAMA_API_KEY')],
  ['opencode', hosted('https://opencode.ai/zen/v1', 'OPENCODE_API_KEY')],
  ['siliconflow', hosted('https://api.siliconflow.com/v1', 'SILICONFLOW_API_KEY')],
  ['siliconflow-cn', hosted('https://api.siliconflow.cn/v1', 'SILICONFLOW_CN_API_KEY')],
  ['togetherai', hosted('https://api.together.ai/v1', 'TOGETHER_API_KEY')],
  ['zai-coding-plan', hosted('https://api.z.ai/api/coding/paas/v4', 'ZHIPU_API_KEY')],
  ['zhipuai', hosted('https://open.bigmodel.cn/api/paas/v4', 'ZHIPU_API_KEY')],
  ['zhipuai-coding-plan', hosted('https://open.bigmodel.cn/api/coding/paas/v4', 'ZHIPU_API_KEY')],
])

/** OpenCode's own service serves these families in their vendors' protocols, and the rest as Chat Completions. */
const ZEN_FAMILIES = new Map([
  ['claude', MESSAGES],
  ['gpt', RESPONSES],
  ['gemini', GEMINI],
])

function builtInOf(id: string): BuiltIn | undefined {
  const preset = findPreset(id)
  const endpoint = preset?.id === id || id === 'google' ? preset?.endpoints[0] : undefined
  if (BUILT_IN.has(id) || !endpoint) return BUILT_IN.get(id)
  return {
    url: endpoint.base_url,
    variables: [...(id === 'google' ? ['GOOGLE_GENERATIVE_AI_API_KEY'] : []), preset?.key_variable ?? []].flat(),
    api_protocol: PROTOCOLS.get(id),
  }
}

/** With the other files that OpenCode reads as one with it, and the keys that `opencode auth login` has saved. */
export function readOpenCodeFile(own: JsonObject, around: Surroundings): Setup {
  const { isOwn, env, home = '', path } = around
  const isLayer = isOwn && OPENCODE_FILES.includes(basename(path))
  const config = isLayer ? OPENCODE_FILES.map((name) => jsonIn(around.file(name))).reduceRight(layered) : own
  const data = env.XDG_DATA_HOME || join(home, '.local', 'share')
  return readOpenCode(config, around, around.file(isOwn ? join(data, 'opencode', 'auth.json') : 'auth.json'))
}

export function readOpenCode(config: JsonObject, around: Surroundings, auth?: OtherFile): Setup {
  const providers = new Map(Object.entries(mapping(config.provider)))
  const logins = jsonIn(auth)
  const [disabled, enabled] = [list(config.disabled_providers), list(config.enabled_providers)]
  const endpoints = new Map<string, Endpoint>()
  const byReference = new Map<string, ToolModel>()
  const setup: Setup = { endpoints: [], routes: [], roles: {}, skipped: [] }

  /** `api` is a model's own URL. */
  function endpointOf(id: string, api?: string): Endpoint {
    const place = JSON.stringify([id, api])
    const known = endpoints.get(place)
    if (known) return known
    const provider = { ...mapping(providers.get(id)), ...defined({ api }) }
    const endpoint = readProvider(id, provider, around, auth, mapping(logins[id]))
    if (disabled.includes(id) || (enabled.length > 0 && !enabled.includes(id)))
      endpoint.refusal = fault('', 'tool_disabled')
    endpoints.set(place, endpoint)
    return endpoint
  }

  function add(id: string, name: string, settings?: unknown): ToolModel {
    const known = byReference.get(`${id}/${name}`)
    if (known) return known
    const endpoint = endpointOf(id, text(mapping(mapping(settings).provider).api))
    const family = id === 'opencode' ? ZEN_FAMILIES.get(splitOnce(name, /-/)[0]) : undefined
    const model = readModel(name, mapping(settings), family ?? endpoint.api_protocol)
    endpoint.models.push(model)
    byReference.set(`${id}/${name}`, model)
    return model
  }

  function addNamed(field: string, reference: unknown): ToolModel | undefined {
    const [id, name] = splitOnce(text(reference) ?? '', /\//)
    if (id && !name) setup.skipped.push(skip(field, 'tool_model_unknown', { name: labelOf(id) }))
    return id && name ? add(id, name) : undefined
  }

  for (const [id, provider] of providers) {
    const { models, whitelist, blacklist } = mapping(provider)
    const [only, hidden] = [new Set(list(whitelist)), new Set(list(blacklist))]
    const isOffered = (name: string): boolean => !hidden.has(name) && (only.size === 0 || only.has(name))
    endpointOf(id)
    for (const [name, settings] of Object.entries(mapping(models))) if (isOffered(name)) add(id, name, settings)
    for (const name of only) if (typeof name === 'string' && isOffered(name)) add(id, name)
  }
  setup.roles = { main: addNamed('model', config.model), fast: addNamed('small_model', config.small_model) }
  for (const [name, agent] of Object.entries({ ...mapping(config.mode), ...mapping(config.agent) }))
    addNamed(`agent.${name}`, mapping(agent).model)
  if (around.isOwn) for (const id of Object.keys(logins)) endpointOf(id)
  return { ...setup, endpoints: [...endpoints.values()] }
}

const packageOf = (npm: unknown): string | undefined => text(npm)?.split('/').at(-1)

function readProvider(
  id: string,
  provider: JsonObject,
  around: Surroundings,
  auth: OtherFile | undefined,
  login: JsonObject,
): Endpoint {
  const options = mapping(provider.options)
  const builtIn = builtInOf(id)
  const sdk = packageOf(provider.npm)
  const isAzure = (sdk ?? id) === 'azure'
  const resource = text(options.resourceName)
  const written = around.expand(
    options.baseURL,
    provider.api,
    resource && `https://${resource}.openai.azure.com/openai`,
  )
  const url = written ?? (builtIn && !isAzure ? literal(builtIn.url) : undefined)
  // Azure's package adds the version, and Ollama's own API has a compatible one beside it.
  if (url?.value && isAzure) url.value = url.value.replace(/\/openai\/?$/, '/openai/v1')
  if (url?.value && text(provider.npm)?.includes('ollama')) url.value = url.value.replace(/\/api\/?$/, '/v1')

  const saved = login.type === 'api' ? text(login.key) : undefined
  const named = list(provider.env).map((name) => around.variable(text(name) ?? ''))
  const token = around.expand(options.authToken)
  const key =
    around.expand(options.apiKey) ??
    token ??
    (auth && saved ? fromFile(auth, saved) : undefined) ??
    named.find(({ value }) => value) ??
    named[0] ??
    around.usualVariable(builtIn?.variables ?? [], url?.value)

  const endpoint: Endpoint = {
    name: id,
    api_protocol: (sdk ? PROTOCOLS.get(sdk) : builtIn?.api_protocol) ?? CHAT,
    url,
    keys: key ? [key] : [],
    headers: around.expandAll(options.headers),
    options: { auth_header: isAzure ? 'api-key' : key && key === token ? 'bearer' : undefined },
    models: [],
    notes: [],
  }
  if (CLOUD.test(text(provider.npm) ?? (written ? '' : id)))
    return { ...endpoint, refusal: fault('', 'tool_api_unsupported', { api: labelOf(provider.npm, labelOf(id)) }) }
  const isLogin = (login.type === 'oauth' && !key?.value) || id.startsWith('github-copilot')
  return isLogin ? { ...endpoint, refusal: fault('', 'tool_login') } : endpoint
}

function readModel(name: string, settings: JsonObject, usual: string): ToolModel {
  const { reasoningEffort, thinking, ...others } = mapping(settings.options)
  const [limit, cost] = [mapping(settings.limit), mapping(settings.cost)]
  const sdk = packageOf(mapping(settings.provider).npm)
  const api_protocol = sdk ? (PROTOCOLS.get(sdk) ?? CHAT) : usual
  const inputs = mapping(settings.modalities).input
  const takes = (kind: string): boolean | undefined => (Array.isArray(inputs) ? inputs.includes(kind) : undefined)
  const rates = ['input', 'output', 'cache_read', 'cache_write'].map((rate) => [rate, numeric(cost[rate])] as const)
  const price = defined(Object.fromEntries(rates))
  const budget = api_protocol === MESSAGES ? numeric(mapping(thinking).budgetTokens) : undefined
  // Only the compatible package sends a model's options as they are written.
  const rest = defined({ ...others, thinking: budget === undefined ? thinking : undefined })
  const isSentAsWritten = api_protocol === CHAT
  return {
    id: text(settings.id) ?? name,
    alias: text(settings.id) && settings.id !== name ? name : undefined,
    api_protocol,
    options: { reasoning_effort: text(reasoningEffort), reasoning_budget: budget },
    body: isSentAsWritten ? rest : {},
    facts: {
      // OpenCode writes 0 for a limit that is not known.
      context_window: numeric(limit.context) || undefined,
      max_output: numeric(limit.output) || undefined,
      price: Object.keys(price).length > 0 ? price : undefined,
      tools: settings.tool_call,
      image: takes('image'),
      pdf: takes('pdf'),
      audio: takes('audio'),
    },
    unread: [
      ...Object.keys(isSentAsWritten ? {} : rest),
      ...['variants', 'headers'].filter((field) => settings[field]),
      ...(cost.context_over_200k ? ['cost.context_over_200k'] : []),
    ],
  }
}
