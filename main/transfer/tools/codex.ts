// Codex's config.toml: providers, and a model for the top level and for each profile.
import { readdirSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { parseEnv } from 'node:util'
import { findPreset } from '#main/models/presets.ts'
import type { JsonObject } from '#shared/json.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { fault, labelOf, leftOut } from '../contents.ts'
import { readTomlText } from '../toml-text.ts'
import { CHAT, type Endpoint, FROM_HELPER, RESPONSES, type Setup, type ToolModel } from './setup.ts'
import { fromFile, jsonIn, literal, type Sourced, type Surroundings } from './surroundings.ts'
import { layered, mapping, numeric, text } from './values.ts'

const PROFILE_FILE = /^(.+)\.config\.toml$/

/** Codex's own providers, by the presets that have their URLs. */
const BUILT_IN = new Map([
  ['openai', 'openai'],
  ['ollama', 'ollama'],
  ['oss', 'ollama'],
  ['lmstudio', 'lmstudio'],
])

/** Where Codex finds keys that its settings do not hold. */
export interface CodexKeys {
  /** The API key that it is signed in with. */
  signedIn(url: string | undefined): Sourced | undefined
  variable(name: string): Sourced
}

/** A ChatGPT login has tokens, and perhaps a key that was made for it. Neither is taken. */
export function apiKeyIn({ OPENAI_API_KEY, tokens, auth_mode }: JsonObject): string | undefined {
  return auth_mode === 'apikey' || (!tokens && auth_mode !== 'chatgpt') ? text(OPENAI_API_KEY) : undefined
}

/** With what Codex keeps beside the file: its profiles, auth.json and .env. */
export function readCodexFile(own: JsonObject, around: Surroundings): Setup {
  const skipped: LeftOut[] = []
  function tomlBeside(name: string): JsonObject {
    try {
      return readTomlText(around.file(name)?.text ?? '', 'path')
    } catch (error) {
      skipped.push(leftOut(labelOf(name), error))
      return {}
    }
  }

  const name = basename(around.path)
  const profiles = (name === 'config.toml' ? readdirSync(dirname(around.path)).toSorted() : []).flatMap((file) => {
    const profile = PROFILE_FILE.exec(file)?.[1]
    return profile ? [[profile, tomlBeside(file)] as const] : []
  })
  const config = PROFILE_FILE.test(name)
    ? layered(tomlBeside('config.toml'), own)
    : layered(own, { profiles: Object.fromEntries(profiles) })

  const [auth, dotEnv] = [around.file('auth.json'), around.file('.env')]
  const [key, saved] = [apiKeyIn(jsonIn(auth)), parseEnv(dotEnv?.text ?? '')]
  const setup = readCodex(config, around, {
    // A relay gets only the key that was saved for Codex: the shell's is OpenAI's own.
    signedIn: (url) =>
      auth && key
        ? fromFile(auth, key)
        : URL.parse(url ?? '')?.host === 'api.openai.com'
          ? around.usualVariable(['OPENAI_API_KEY'], url)
          : undefined,
    variable(variable) {
      const value = text(saved[variable])
      return dotEnv && value ? fromFile(dotEnv, value) : around.variable(variable)
    },
  })
  return { ...setup, skipped }
}

export function readCodex(config: JsonObject, around: Surroundings, keys: CodexKeys): Setup {
  const { profiles, profile, ...top } = config
  const layers = Object.entries(mapping(profiles)).map(([name, over]) => layered(top, { ...mapping(over), name }))
  const active = layers.find(({ name }) => name === profile) ?? top
  const providerOf = (layer: JsonObject): string => text(layer.model_provider) ?? 'openai'
  const endpoints = new Map<string, Endpoint>()

  function endpointOf(id: string, layer: JsonObject): Endpoint {
    const endpoint = endpoints.get(id) ?? readProvider(id, layer, id === providerOf(active), around, keys)
    endpoints.set(id, endpoint)
    return endpoint
  }

  function add(layer: JsonObject): ToolModel | undefined {
    const { models } = endpointOf(providerOf(layer), layer)
    const id = text(layer.model)
    if (id === undefined) return undefined
    const model = {
      id,
      alias: text(layer.name) && `${id}-${text(layer.name)}`,
      options: { reasoning_effort: text(layer.model_reasoning_effort)?.toLowerCase() },
      facts: {
        context_window: numeric(layer.model_context_window),
        max_output: numeric(layer.model_max_output_tokens),
      },
    }
    models.push(model)
    return model
  }

  const main = add(active)
  for (const layer of [top, ...layers]) if (layer !== active && text(layer.model)) add(layer)
  if (text(active.review_model)) add({ model: active.review_model, model_provider: active.model_provider })
  for (const id of Object.keys(mapping(top.model_providers))) endpointOf(id, top)
  return { endpoints: [...endpoints.values()], routes: [], roles: { main }, skipped: [] }
}

function readProvider(
  id: string,
  layer: JsonObject,
  isActive: boolean,
  around: Surroundings,
  keys: CodexKeys,
): Endpoint {
  const provider = mapping(mapping(layer.model_providers)[id])
  const preset = findPreset(BUILT_IN.get(id) ?? '')
  const written = around.expand(provider.base_url, id === 'openai' && layer.openai_base_url)
  const url = written ?? (preset?.endpoints[0] && literal(preset.endpoints[0].base_url))
  const query = new URLSearchParams(Object.entries(mapping(provider.query_params)) as [string, string][]).toString()
  const variable = text(provider.env_key)
  const own = variable
    ? keys.variable(variable)
    : (around.expand(provider.experimental_bearer_token) ?? (provider.auth ? FROM_HELPER : undefined))
  // Earlier versions gave the saved key to whichever provider was in use, and relays' guides still count on that.
  const signsIn = id === 'openai' || provider.requires_openai_auth === true
  const isSelected = isActive || (id === 'openai' && !written)
  const key = own ?? (isSelected && (signsIn || !preset) ? keys.signedIn(url?.value) : undefined)
  const fromVariables = Object.entries(mapping(provider.env_http_headers)).map(
    ([header, name]) => [header, keys.variable(text(name) ?? '')] as const,
  )

  const endpoint: Endpoint = {
    name: id,
    api_protocol: text(provider.wire_api)?.toLowerCase() === 'chat' ? CHAT : RESPONSES,
    url: url?.value && query ? { ...url, value: `${url.value}${url.value.includes('?') ? '&' : '?'}${query}` } : url,
    keys: key ? [key] : signsIn ? [{ sources: [] }] : [],
    headers: { ...around.expandAll(provider.http_headers), ...Object.fromEntries(fromVariables) },
    models: [],
    notes: key === FROM_HELPER ? [fault('auth', 'tool_key_helper')] : [],
  }
  if (provider.aws || id === 'amazon-bedrock')
    return { ...endpoint, refusal: fault('', 'tool_api_unsupported', { api: 'Amazon Bedrock' }) }
  return id === 'openai' && !written && !key ? { ...endpoint, refusal: fault('', 'tool_login') } : endpoint
}
