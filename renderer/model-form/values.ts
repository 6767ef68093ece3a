// The form holds text. This file turns a model into that text, and the text into what the core takes.
import type { OptionControl, ProtocolInfo } from '#shared/catalog.ts'
import { type JsonObject, parseJson } from '#shared/json.ts'
import type { ModelView, NewModel } from '#shared/models.ts'

export interface FormValues {
  name: string
  api_protocol: string
  base_url: string
  model: string
  key: string
  no_key: boolean
  temperature: string
  max_output_tokens: string
  /** By protocol and then by key, so that switching protocol and back loses nothing. Blank is unset. */
  options: Record<string, Record<string, string>>
}

/** The first protocol, until one is chosen. */
export function protocolOf(protocols: ProtocolInfo[], id = protocols[0]?.id): ProtocolInfo {
  const protocol = protocols.find((candidate) => candidate.id === id)
  if (!protocol) throw new Error('The form has no such protocol.')
  return protocol
}

function optionText(control: OptionControl, value: unknown): string {
  if (value === undefined) return ''
  return typeof value === 'string' && control.type !== 'json' ? value : JSON.stringify(value, null, 2)
}

/** Undefined where the text is not a value of the control's type. */
export function optionValue(control: OptionControl, text: string): unknown {
  if (control.type === 'choice' || control.type === 'text') return text
  if (control.type === 'number') return Number.isFinite(Number(text)) ? Number(text) : undefined
  return parseJson(text)
}

export function valuesOf(protocols: ProtocolInfo[], saved?: ModelView): FormValues {
  const options = protocols.map(({ id, options }) => {
    const stored = saved?.options_by_protocol[id]
    return [
      id,
      Object.fromEntries(options.map(({ key, control }) => [key, optionText(control, stored?.[key])])),
    ] as const
  })
  return {
    name: saved?.name ?? '',
    api_protocol: protocolOf(protocols, saved?.api_protocol).id,
    base_url: saved?.base_url ?? '',
    model: saved?.model ?? '',
    key: '',
    no_key: saved?.key_status === 'none',
    temperature: String(saved?.temperature ?? ''),
    max_output_tokens: String(saved?.max_output_tokens ?? ''),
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

const numberOrNull = (text: string): number | null => (text.trim() ? Number(text) : null)

export function draftOf(values: FormValues, protocols: ProtocolInfo[], saved?: ModelView): NewModel {
  const { name, api_protocol, base_url, model } = values
  const protocol = protocolOf(protocols, api_protocol)
  return {
    name,
    api_protocol,
    base_url,
    model,
    ...(values.no_key ? { no_key: true } : { keys: [values.key] }),
    temperature: numberOrNull(values.temperature),
    max_output_tokens: numberOrNull(values.max_output_tokens),
    protocol_options: optionsPatch(values, protocol, saved?.options_by_protocol[api_protocol]),
  }
}

/** The last part of a model id, numbered if the workspace has that name already. */
export function suggestName(modelId: string, taken: string[]): string {
  const base = modelId.trim().split('/').findLast(Boolean) ?? ''
  let name = base
  for (let number = 2; name === 'default' || taken.includes(name); number++) name = `${base}-${number}`
  return name
}
