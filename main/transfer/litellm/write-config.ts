import { dump, load } from 'js-yaml'
import type { ExportKind } from '#main/files/write-export.ts'
import type { Provider } from '#main/store/schema.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ModelView } from '#shared/models.ts'
import { type RoleHolders, ROLES } from '#shared/roles.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { fault, leftOut, type Outgoing, type Written } from '../contents.ts'
import { spellingOf, writeApiBase, writeModelId } from './addresses.ts'
import { writeModelInfo } from './model-info.ts'
import { PARAMETER_OPTIONS } from './read-deployment.ts'
import { NO_KEY, variableIn, VariableNames } from './variables.ts'

/** Options that change what is sent, and that LiteLLM will not act on. */
const IGNORED_OPTIONS = [
  'paths',
  'auth_header',
  'hosted_tools',
  'project',
  'beta',
  'reasoning_budget',
  'safety_threshold',
]

interface Entry {
  model_name: string
  litellm_params: JsonObject
  model_info: JsonObject
}

/** An export counts as edited once someone has added a comment, a section, an entry or a key. */
export const LITELLM_EXPORT: ExportKind = {
  start: 'model_list:',
  isUnedited(text) {
    const { model_list } = load(text, { maxAliases: 0 }) as { model_list: Entry[] }
    const isOurs = ({ litellm_params: { api_key }, model_info }: Entry): boolean =>
      isObject(model_info.modelbay) && (api_key === NO_KEY || variableIn(api_key) !== undefined)
    return model_list.every(isOurs) && text === print(model_list)
  },
}

function print(model_list: Entry[]): string {
  // Without these checks, LiteLLM ignores `order` and picks a member at random.
  const hasOrder = model_list.some(({ litellm_params }) => 'order' in litellm_params)
  const routing = hasOrder && { router_settings: { enable_pre_call_checks: true } }
  return dump({ model_list, ...routing }, { noRefs: true, lineWidth: -1 })
}

export function writeLiteLlm({ providers, models, routes, roles }: Outgoing): Written {
  const variables = new VariableNames()
  const byId = new Map(providers.map((provider) => [provider.id, provider]))
  const entries = new Map(models.map((model) => [model.name, entryOf(model, byId.get(model.provider_id), variables)]))
  const repeats = routes.flatMap(({ name, members, is_default }) =>
    members.map((member, index) => ({
      model_name: name,
      litellm_params: { ...entries.get(member)?.litellm_params, order: index + 1 },
      model_info: { ...entries.get(member)?.model_info, modelbay: { member, ...(is_default && { is_default }) } },
    })),
  )
  const list = [...entries.values(), ...repeats].map((entry) => withRoles(entry, roles))
  return { text: print(list), variables: variables.all, notes: models.flatMap(notesOn) }
}

function withRoles(entry: Entry, holders: RoleHolders): Entry {
  const roles = ROLES.filter((role) => holders[role] === entry.model_name)
  const { modelbay } = entry.model_info
  if (roles.length === 0 || !isObject(modelbay)) return entry
  return { ...entry, model_info: { ...entry.model_info, modelbay: { ...modelbay, roles } } }
}

function entryOf(model: ModelView, provider: Provider | undefined, variables: VariableNames): Entry {
  const { kind, api_protocol, base_url, protocol_options, header_names, key_order } = model
  const { params, rest } = sortOptions(model)
  const api_base = writeApiBase(api_protocol, base_url, protocol_options)
  const headers = header_names.map((name) => [name, variables.forHeader(model, name)])
  const limit = protocol_options.token_field === 'max_completion_tokens' ? 'max_completion_tokens' : 'max_tokens'
  return {
    model_name: model.name,
    litellm_params: {
      model: writeModelId(model),
      api_base,
      api_key: variables.forKey(model),
      ...(headers.length > 0 && { extra_headers: Object.fromEntries(headers) }),
      ...(model.temperature !== null && { temperature: model.temperature }),
      ...(model.max_output_tokens !== null && { [limit]: model.max_output_tokens }),
      ...params,
    },
    model_info: {
      // Given `mode: chat`, LiteLLM would ignore `responses/` and send the call to Chat Completions.
      ...(kind === 'embedding' && { mode: kind }),
      ...writeModelInfo(model.user_facts),
      modelbay: {
        ...(provider && { provider: provider.name }),
        ...(provider && provider.price_multiplier !== 1 && { price_multiplier: provider.price_multiplier }),
        kind,
        api_protocol,
        base_url,
        key_order,
        protocol_options: rest,
      },
    },
  }
}

/** Splits the options into those that LiteLLM can act on and the rest. */
function sortOptions({ api_protocol, protocol_options }: ModelView): { params: JsonObject; rest: JsonObject } {
  const params: JsonObject = {}
  const rest: JsonObject = {}
  const body: JsonObject = {}
  for (const [name, value] of Object.entries(protocol_options)) {
    if (name === 'extra_body' && isObject(value) && Object.keys(value).length > 0) Object.assign(body, value)
    else if (spellingOf(api_protocol).body_options?.includes(name)) body[name] = value
    else if (PARAMETER_OPTIONS.includes(name)) params[name] = value
    else rest[name] = value
  }
  return { params: Object.keys(body).length > 0 ? { ...params, extra_body: body } : params, rest }
}

function notesOn({ name, base_url, key_count, protocol_options }: ModelView): LeftOut[] {
  const names = IGNORED_OPTIONS.filter((option) => option in protocol_options).join(', ')
  return [
    ...(names ? [fault('protocol_options', 'litellm_ignores', { names })] : []),
    ...(base_url.includes('?') ? [fault('base_url', 'litellm_query')] : []),
    ...(key_count > 1 ? [fault('keys', 'litellm_one_key')] : []),
  ].map((note) => leftOut(name, note))
}
