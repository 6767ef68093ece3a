// How LiteLLM's `provider/id` and `api_base` correspond to a protocol, a model and a Base URL.
import { findPreset } from '#main/models/presets.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ModelView } from '#shared/models.ts'
import { fault, hostOf, labelOf } from '../contents.ts'

const CHAT = 'openai_chat_completions'
const RESPONSES = 'openai_responses'
const RESPONSES_MARK = 'responses/'

interface Spelling {
  provider: string
  /** Comes between the provider and a chat model's id. */
  mark?: string
  /** LiteLLM expects the API's version in the URL. This is the default, for a model that sets none. */
  url_version?: string
  /** LiteLLM refuses these as parameters of a model that it does not know, but passes them on in a body. */
  body_options?: string[]
}

/** How LiteLLM writes each protocol. A provider's name with no mark means its first protocol here. */
const SPELLINGS: Record<string, Spelling> = {
  [CHAT]: { provider: 'openai', body_options: ['thinking', 'reasoning_effort'] },
  [RESPONSES]: { provider: 'openai', mark: RESPONSES_MARK },
  anthropic_messages: { provider: 'anthropic' },
  gemini_generate_content: { provider: 'gemini', url_version: 'v1beta' },
}

/** Providers that no preset knows by LiteLLM's name. */
const PRESET_OF = new Map([
  ['ollama_chat', 'ollama'],
  ['hosted_vllm', 'vllm'],
  ['llamafile', 'llamacpp'],
])

/** They speak Chat Completions at whatever `api_base` says. */
const GENERIC = new Set(['openai_like', 'custom_openai', 'litellm_proxy'])

/** LiteLLM knows these vendors' models without a prefix. */
const BARE_MODELS: [RegExp, string][] = [
  [/^(?:gpt-|chatgpt-|o\d|text-embedding-|ft:)/, 'openai'],
  [/^claude-/, 'anthropic'],
]

export interface Address {
  api_protocol: string
  base_url: string
  model: string
  /** What the provider needs beyond its URL. */
  options: JsonObject
  needs_key: boolean
}

export function spellingOf(api_protocol: string): Spelling {
  const spelling = SPELLINGS[api_protocol]
  if (!spelling) throw new ModelbayError('MODEL_PROTOCOL_UNSUPPORTED', { api_protocol })
  return spelling
}

export function writeModelId({ api_protocol, kind, model }: ModelView): string {
  const { provider, mark = '' } = spellingOf(api_protocol)
  return `${provider}/${kind === 'chat' ? mark : ''}${model}`
}

export function writeApiBase(api_protocol: string, base_url: string, options: unknown): string {
  const { url_version } = spellingOf(api_protocol)
  if (!url_version) return base_url
  const version = isObject(options) && typeof options.api_version === 'string' ? options.api_version : url_version
  return withPath(base_url, (path) => `${path}/${version}`)
}

/** `stated` is what the entry's `model_info` says of its protocol. */
export function readAddress(
  params: JsonObject,
  api_base: string | undefined,
  stated: { api_protocol: unknown; mode: unknown },
): Address {
  const [provider, id] = splitModel(params)
  const usual = Object.entries(SPELLINGS).find(([, spelling]) => spelling.provider === provider)?.[0] ?? CHAT
  const statedProtocol = stated.api_protocol ?? (stated.mode === 'responses' ? RESPONSES : undefined)
  // LiteLLM can reach any provider of Chat Completions through Responses instead.
  const bridged = usual === CHAT && id.startsWith(RESPONSES_MARK) && statedProtocol !== CHAT
  const api_protocol = bridged || (usual === CHAT && statedProtocol === RESPONSES) ? RESPONSES : usual
  const preset = findPreset(PRESET_OF.get(provider) ?? provider)
  if (!preset && !GENERIC.has(provider)) throw fault('model', 'provider_unsupported', { provider: labelOf(provider) })

  const endpoint = preset?.endpoints.find((one) => one.api_protocol === api_protocol)
  const base = api_base ?? (preset?.id === 'azure' ? undefined : endpoint?.base_url)
  if (base === undefined) throw fault('api_base', 'field_required')
  // `openai/` also stands for every compatible server, and those should not get OpenAI's own settings.
  const elsewhere = ['openai', 'anthropic'].includes(provider) && hostOf(base) !== hostOf(endpoint?.base_url)
  const version = spellingOf(api_protocol).url_version && /\/(v1|v1alpha)\/?(?:\?|$)/.exec(base)?.[1]
  return {
    api_protocol,
    base_url: readApiBase(preset?.id, base),
    model: bridged ? id.slice(RESPONSES_MARK.length) : id,
    options: { ...(elsewhere ? {} : endpoint?.protocol_options), ...(version && { api_version: version }) },
    needs_key: !preset?.local,
  }
}

function splitModel({ model, custom_llm_provider }: JsonObject): [provider: string, id: string] {
  if (typeof model !== 'string') throw fault('model', model === undefined ? 'field_required' : 'field_wrong_type')
  const id = model.trim()
  if (id.includes('*')) throw fault('model', 'wildcard_model')
  const provider =
    typeof custom_llm_provider === 'string'
      ? custom_llm_provider
      : (/^([^/]+)\//.exec(id)?.[1] ?? BARE_MODELS.find(([pattern]) => pattern.test(id))?.[1])
  if (provider === undefined) throw fault('model', 'provider_missing')
  return [provider, id.startsWith(`${provider}/`) ? id.slice(provider.length + 1) : id]
}

/** Adds or removes what LiteLLM would, so that requests reach the same server. */
function readApiBase(preset: string | undefined, base: string): string {
  if (preset === 'anthropic') return withPath(base, (path) => path.replace(/\/v1\/messages$/, ''))
  if (preset === 'gemini') return withPath(base, (path) => path.replace(/\/v1(?:alpha|beta)?$/, ''))
  if (preset === 'ollama') return withPath(base, (path) => `${path.replace(/\/(?:v1|api\/chat)$/, '')}/v1`)
  if (preset !== 'azure') return base
  return withPath(
    base.replace(/\?api-version=[\w-]*$/, ''),
    (path) => `${path.replace(/\/openai(?:\/.*)?$/, '')}/openai/v1`,
  )
}

/** Leaves the URL as it was typed where its path does not change. */
function withPath(url: string, change: (path: string) => string): string {
  const [, origin = '', typed = '', query = ''] = /^([^/?]*(?:\/\/[^/?]*)?)([^?]*)(.*)$/s.exec(url) ?? []
  const path = typed.replace(/\/$/, '')
  return change(path) === path ? url : origin + change(path) + query
}
