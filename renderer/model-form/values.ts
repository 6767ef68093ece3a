// The form holds text. This file turns a model into that text, and the text into what the core takes.
import { isNumberOrBlank, numberIn } from '#renderer/core/number-in.ts'
import type { OptionControl, Preset, ProtocolInfo } from '#shared/catalog.ts'
import { type JsonObject, parseJson } from '#shared/json.ts'
import type { CredentialInput, KeyOrder, ModelKind, ModelPatch, ModelView, NewModel } from '#shared/models.ts'
import { factsPatchOf, type FactTexts, factTextsOf } from './fact-values.ts'
import { endpointsOf, type HeaderRow, headerRowsOf, placeholderIn } from './presets.ts'

/** What a model's form and a provider's have in common. */
export interface ConnectionValues {
  name: string
  api_protocol: string
  base_url: string
  /** The key itself, or the name of the variable that holds it. */
  key: string
  /** The rest of a pool. They join the stored keys while `key` is blank. */
  more_keys: { value: string }[]
  key_is_variable: boolean
  no_key: boolean
  headers: HeaderRow[]
}

export interface FormValues extends ConnectionValues {
  /** The name of a provider to join. While it is blank, the form's own URL, keys and headers count. */
  provider: string
  kind: ModelKind
  model: string
  key_order: KeyOrder
  temperature: string
  max_output_tokens: string
  facts: FactTexts
  /** The preset that the user chose to start from, if any. */
  preset?: string
  /** By protocol and then by key, so that switching protocol and back loses nothing. Blank is unset. */
  options: Record<string, Record<string, string>>
}

/** What the window knows of a model's or a provider's stored credentials. */
export type SavedCredentials = Pick<ModelView, 'key_status' | 'key_count' | 'key_hints' | 'header_names'>

/** The first protocol, until one is chosen. */
export function protocolOf(protocols: ProtocolInfo[], id = protocols[0]?.id): ProtocolInfo {
  const protocol = protocols.find((candidate) => candidate.id === id)
  if (!protocol) throw new Error('The form has no such protocol.')
  return protocol
}

/** These apply to any request. Every other option shapes a chat reply. */
const EMBEDDING_OPTIONS = new Set(['auth_header', 'organization', 'project', 'api_version', 'paths', 'extra_body'])

/** The form's protocol, with only the options that its kind of model has. */
export function chosenProtocol(protocols: ProtocolInfo[], { kind, api_protocol }: FormValues): ProtocolInfo {
  const protocol = protocolOf(protocols, api_protocol)
  return { ...protocol, options: protocol.options.filter(({ key }) => kind === 'chat' || EMBEDDING_OPTIONS.has(key)) }
}

function optionText(control: OptionControl, value: unknown): string {
  if (value === undefined || value === null) return ''
  return typeof value === 'string' && control.type !== 'json' ? value : JSON.stringify(value, null, 2)
}

/** Undefined where the text is not a value of the control's type. */
export function optionValue(control: OptionControl, text: string): unknown {
  if (control.type === 'choice' || control.type === 'text') return text
  if (control.type === 'number') return isNumberOrBlank(text) ? numberIn(text) : undefined
  return parseJson(text)
}

export function connectionValuesOf(
  protocols: ProtocolInfo[],
  saved?: SavedCredentials & Pick<ModelView, 'name' | 'api_protocol' | 'base_url'>,
  preset?: Preset,
): ConnectionValues {
  const start = saved ?? preset?.endpoints[0]
  return {
    name: saved?.name ?? '',
    api_protocol: protocolOf(protocols, start?.api_protocol).id,
    base_url: start?.base_url ?? '',
    key: '',
    more_keys: [],
    key_is_variable: false,
    no_key: saved ? saved.key_status === 'none' : Boolean(preset?.local),
    headers:
      saved?.header_names.map((name) => ({ name, value: '', stored: true })) ?? headerRowsOf(preset?.endpoints[0]),
  }
}

export function valuesOf(protocols: ProtocolInfo[], saved?: ModelView, preset?: Preset): FormValues {
  const options = protocols.map(({ id, options }) => {
    const offered = id === saved?.api_protocol ? undefined : endpointsOf(preset, id)[0]?.protocol_options
    const stored = saved?.options_by_protocol[id] ?? offered
    return [
      id,
      Object.fromEntries(options.map(({ key, control }) => [key, optionText(control, stored?.[key])])),
    ] as const
  })
  return {
    ...connectionValuesOf(protocols, saved, preset),
    provider: '',
    kind: saved?.kind ?? 'chat',
    model: saved?.model ?? '',
    key_order: saved?.key_order ?? 'in_turn',
    temperature: String(saved?.temperature ?? ''),
    max_output_tokens: String(saved?.max_output_tokens ?? ''),
    facts: factTextsOf(saved?.user_facts),
    options: Object.fromEntries(options),
  }
}

function optionsPatch(values: FormValues, protocol: ProtocolInfo, stored: JsonObject = {}): JsonObject {
  const patch: JsonObject = {}
  for (const { key, control } of protocol.options) {
    const text = values.options[protocol.id]?.[key]?.trim()
    if (text) patch[key] = optionValue(control, text)
    else if (key in stored) patch[key] = null
  }
  return patch
}

const keepsStoredKeys = ({ key }: Pick<FormValues, 'key'>, saved?: SavedCredentials): boolean =>
  saved?.key_status === 'set' && !key.trim()

/** How many keys the pool would have. */
export function keyCount(values: Pick<FormValues, 'key' | 'more_keys'>, saved?: SavedCredentials): number {
  return (saved && keepsStoredKeys(values, saved) ? saved.key_count : 1) + values.more_keys.length
}

function keyPatch(
  { key, more_keys, key_is_variable, no_key }: ConnectionValues,
  saved?: SavedCredentials,
): CredentialInput {
  if (no_key) return { no_key }
  if (key_is_variable && key.trim()) return { key_variable: key.trim() }
  const more = more_keys.map(({ value }) => value)
  const adds = keepsStoredKeys({ key }, saved) && more.some((value) => value.trim())
  return adds ? { add_keys: more } : { keys: [key, ...more] }
}

function headersPatch(rows: HeaderRow[], storedNames: string[] = []): ModelPatch['headers'] {
  // Every stored header is removed, unless a row names it again.
  const removals = storedNames.map((name) => [name, null] as const)
  const given = rows.map(({ name, value }) => [name.trim(), value] as const).filter(([name]) => name)
  return Object.fromEntries([...removals, ...given])
}

export function credentialsOf(values: ConnectionValues, saved?: SavedCredentials): CredentialInput {
  return { ...keyPatch(values, saved), headers: headersPatch(values.headers, saved?.header_names) }
}

export type Connection = Omit<NewModel, 'name' | 'model'>

/** The part of the form that it takes to reach the endpoint. */
export function connectionOf(values: FormValues, protocols: ProtocolInfo[], saved?: ModelView): Connection {
  const { provider, api_protocol, base_url } = values
  const protocol = chosenProtocol(protocols, values)
  return {
    api_protocol,
    ...(provider ? { provider, base_url: '' } : { base_url, ...credentialsOf(values, saved) }),
    protocol_options: optionsPatch(values, protocol, saved?.options_by_protocol[api_protocol]),
  }
}

export function draftOf(values: FormValues, protocols: ProtocolInfo[], saved?: ModelView): NewModel {
  return {
    ...connectionOf(values, protocols, saved),
    name: values.name,
    model: values.model,
    key_order: values.key_order,
    user_facts: factsPatchOf(values.facts),
    preset: values.preset,
    ...(!saved && { kind: values.kind }),
    ...(values.kind === 'chat' && {
      temperature: numberIn(values.temperature) ?? null,
      max_output_tokens: numberIn(values.max_output_tokens) ?? null,
    }),
  }
}

export function lacksKey(values: ConnectionValues, saved?: SavedCredentials): boolean {
  return !values.no_key && !values.key.trim() && (values.key_is_variable || saved?.key_status !== 'set')
}

/** The first thing that a preset or a saved model leaves to be typed. A blank form is filled in from its top. */
export function firstMissingField(
  values: ConnectionValues & { model?: string },
  saved?: SavedCredentials,
): 'base_url' | 'key' | 'model' | undefined {
  if (!values.base_url) return undefined
  if (placeholderIn(values.base_url)) return 'base_url'
  if (lacksKey(values, saved)) return 'key'
  return values.model === '' ? 'model' : undefined
}

/** The form as if the user had typed a suggestion in, so that their other changes stay. */
export function withPatch(values: FormValues, patch: ModelPatch, protocols: ProtocolInfo[]): FormValues {
  const protocol = protocolOf(protocols, patch.api_protocol ?? values.api_protocol)
  const options = { ...values.options[protocol.id] }
  for (const { key, control } of protocol.options) {
    const value = patch.protocol_options?.[key]
    if (value !== undefined) options[key] = optionText(control, value)
  }
  const patched = { ...values, api_protocol: protocol.id, options: { ...values.options, [protocol.id]: options } }
  for (const field of ['base_url', 'model', 'temperature', 'max_output_tokens'] as const) {
    if (patch[field] !== undefined) patched[field] = String(patch[field] ?? '')
  }
  return patched
}
