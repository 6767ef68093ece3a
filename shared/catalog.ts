// What the form needs in order to draw itself. Labels are in `locales/<language>/options.json`, by option key.
import type { JsonObject } from './json.ts'
import type { ModelKind } from './models.ts'

export type OptionControl =
  | { type: 'choice'; values: readonly string[]; default?: string }
  | { type: 'flag'; default?: boolean }
  | { type: 'number'; min?: number; max?: number; integer?: boolean }
  | { type: 'text'; example?: string }
  | { type: 'json'; example: string }

export interface ProtocolInfo {
  id: string
  label: string
  example_base_url: string
  max_temperature: number
  kinds: readonly ModelKind[]
  /** `reshapes` marks those that change a request's turns, tools or attachments, and that mends usually set. */
  options: { key: string; control: OptionControl; reshapes?: boolean }[]
}

export interface PresetEndpoint {
  api_protocol: string
  /** A part in angle brackets, such as `<resource>`, is for the user to fill in. */
  base_url: string
  protocol_options?: JsonObject
  headers?: Record<string, string>
}

/** A vendor, as data that fills in the form. It names no model, since the endpoint's own list does. */
export interface Preset {
  id: string
  name: string
  aliases: string[]
  /** A server on this machine, which takes no key. */
  local: boolean
  /** Where the vendor's own tools look for the key. */
  key_variable: string | null
  /** The first is the usual one. */
  endpoints: PresetEndpoint[]
}
