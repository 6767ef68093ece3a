import type { ModelInput } from '#main/models/fields.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ModelKind } from '#shared/models.ts'
import { accepts, BODY_OPTIONS, optionsFromBody } from '../body-options.ts'
import { fault, hostOf, labelOf, type ModelEntry, type VariableUse } from '../contents.ts'
import { type Address, readAddress, writeApiBase } from './addresses.ts'
import { PRICE_FIELDS, readModelInfo } from './model-info.ts'
import { lookUp, NO_KEY, variableIn, type Variables } from './variables.ts'

/** One entry of `model_list`. */
export interface Deployment {
  place: string
  name: unknown
  params: JsonObject
  /** It names a credential that the file does not define, which may have held its URL. */
  lacks_credential: boolean
  mode: unknown
  /** All of `model_info`. */
  info: JsonObject
  /** `model_info.modelbay`, where an export keeps what LiteLLM has no field for. */
  own: JsonObject
}

export const PARAMETER_OPTIONS = [...BODY_OPTIONS, 'organization']

const EMBEDDER = /embed/i

const READ_ELSEWHERE = new Set([
  'model',
  'custom_llm_provider',
  'api_base',
  'base_url',
  'api_key',
  'extra_headers',
  'extra_body',
  'temperature',
  'max_tokens',
  'max_completion_tokens',
  'order',
  ...PRICE_FIELDS,
])

export function readDeployment(deployment: Deployment, variables: Variables): ModelEntry {
  const { name, params, mode, info, own } = deployment
  if (Object.keys(params).length === 0) throw fault('litellm_params', 'field_required')
  if (deployment.lacks_credential) throw fault('litellm_credential_name', 'credential_unknown')
  const notes: ModelbayError[] = []
  const api_base = readApiBase(params, variables)
  const address = readAddress(params, api_base, { api_protocol: own.api_protocol, mode })
  // The URL as it was typed counts only while `api_base` still agrees with it.
  const typed = typeof own.base_url === 'string' ? own.base_url : undefined
  if (typed && writeApiBase(address.api_protocol, typed, own.protocol_options) === api_base) address.base_url = typed

  const { credentials, ...sources } = readCredentials(params, address, variables, notes)
  const kind = readKind(mode ?? own.kind, address.model)
  const input = {
    name,
    kind,
    api_protocol: address.api_protocol,
    base_url: address.base_url,
    model: address.model,
    temperature: params.temperature,
    max_output_tokens: params.max_completion_tokens ?? params.max_tokens,
    key_order: own.key_order,
    ...credentials,
    protocol_options: readOptions(deployment, address, notes),
    user_facts: readModelInfo(info, params, kind, notes),
  }
  return { input, notes, provider_name: own.provider ?? undefined, price_multiplier: own.price_multiplier, ...sources }
}

function readApiBase(params: JsonObject, variables: Variables): string | undefined {
  const given = params.api_base ?? params.base_url
  if (given !== undefined && typeof given !== 'string') throw fault('api_base', 'field_wrong_type')
  const name = variableIn(given)
  if (name === undefined) return given?.trim() || undefined
  const { value } = lookUp(variables, name)
  if (value === undefined) throw fault('api_base', 'variable_needed', { variable: labelOf(name) })
  return value.trim()
}

/** Whether it can be a route's member, as far as that shows without reading it. */
export function isChat({ name, mode, own, params }: Deployment): boolean {
  if (typeof name !== 'string' || name.includes('*') || typeof params.model !== 'string') return false
  const stated = mode ?? own.kind
  return stated === undefined ? !EMBEDDER.test(params.model) : stated === 'chat' || stated === 'responses'
}

function readKind(mode: unknown, model: string): ModelKind {
  // `mode` is optional in LiteLLM, whose callers choose the endpoint themselves.
  if (mode === undefined) return EMBEDDER.test(model) ? 'embedding' : 'chat'
  if (mode === 'embedding') return mode
  if (mode === 'chat' || mode === 'responses') return 'chat'
  throw fault('model_info.mode', 'mode_unsupported', { mode: labelOf(mode) })
}

/** A shared file can name any variable and any host, so each copy from the environment is reported with both. */
function readCredentials(
  params: JsonObject,
  address: Address,
  variables: Variables,
  notes: ModelbayError[],
): { credentials: ModelInput } & Pick<ModelEntry, 'variables' | 'key_variable'> {
  const used: VariableUse[] = []
  function resolve(field: string, given: unknown): unknown {
    const name = variableIn(given)
    if (name === undefined) return given
    const { value, variable } = lookUp(variables, name)
    if (variable === undefined) return value
    const use = { name: labelOf(variable), host: hostOf(address.base_url), is_set: value !== undefined }
    used.push(use)
    notes.push(
      fault(field, use.is_set ? 'variable_copied' : 'variable_not_copied', { variable: use.name, host: use.host }),
    )
    return value
  }

  const { api_key, extra_headers = {} } = params
  if (!isObject(extra_headers)) throw fault('extra_headers', 'mapping_expected')
  const no_key =
    api_key === undefined ? !address.needs_key : typeof api_key === 'string' && api_key.toLowerCase() === NO_KEY
  const key = no_key ? undefined : resolve('api_key', api_key)
  const headers = Object.entries(extra_headers).map(([name, value]) => {
    const text = typeof value === 'number' || typeof value === 'boolean' ? String(value) : value
    return [name, resolve('extra_headers', text) ?? null] as const
  })
  const credentials = { no_key, keys: key === undefined ? [] : [key], headers: Object.fromEntries(headers) }
  return { credentials, variables: used, key_variable: variableIn(api_key) }
}

function readOptions({ params, own }: Deployment, address: Address, notes: ModelbayError[]): JsonObject {
  const protocol = protocolOf(address.api_protocol)
  const { extra_body = {} } = params
  if (!isObject(extra_body)) throw fault('extra_body', 'mapping_expected')
  // Variables fill in credentials and the URL, and nothing else.
  const referring = Object.keys(extra_body).filter((name) => variableIn(extra_body[name]))
  const literal = Object.entries(extra_body).filter(([, value]) => !variableIn(value))
  const { options, refused } = optionsFromBody(protocol, Object.fromEntries(literal))

  const thinking = thinkingOptions(params, address)
  for (const [name, value] of Object.entries(params)) {
    if (PARAMETER_OPTIONS.includes(name) && accepts(protocol, { [name]: value })) options[name] = value
    else if (name === 'thinking' && thinking && accepts(protocol, thinking)) Object.assign(options, thinking)
    else if (!READ_ELSEWHERE.has(name)) refused.push(name)
  }
  if (params.max_completion_tokens !== undefined && 'token_field' in protocol.options)
    options.token_field = 'max_completion_tokens'
  const names = [...referring, ...refused].join(', ')
  if (names) notes.push(fault('litellm_params', 'settings_left_out', { names: labelOf(names) }))
  return { ...(isObject(own.protocol_options) ? own.protocol_options : address.options), ...options }
}

/** LiteLLM takes Anthropic's `thinking` for Gemini too. */
function thinkingOptions({ thinking, reasoning_effort }: JsonObject, address: Address): JsonObject | undefined {
  const { type, budget_tokens } = isObject(thinking) ? thinking : {}
  if (type === 'disabled') return { reasoning_budget: 0 }
  // Here an effort turns thinking on, and `high` is what Anthropic assumes.
  if (type === 'adaptive') return { thinking_style: type, reasoning_effort: reasoning_effort ?? 'high' }
  if (type !== 'enabled' || !budget_tokens) return budget_tokens === 0 ? { reasoning_budget: 0 } : undefined
  // The preset's style would ignore the budget.
  const style = address.options.thinking_style ? { thinking_style: 'budget' } : {}
  return { reasoning_budget: Number(budget_tokens), ...style }
}
