// What the form needs in order to draw itself. Labels are in `locales/<language>/options.json`, by option key.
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
  options: { key: string; control: OptionControl }[]
}
