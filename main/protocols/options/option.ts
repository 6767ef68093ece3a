import { z } from 'zod'
import type { OptionControl } from '#shared/catalog.ts'

/** Where an option's value lands. One without a place steers the protocol's own encoding. */
interface Landing {
  /** A field of the body, as a dotted path. */
  field?: string
  header?: string
  /** The header is a comma-separated list, so a gateway client's entries are added to the option's. */
  is_list?: true
}

/** One entry: what it accepts, how the form shows it, and where it lands. Its label is in `options.json`. */
export interface Option<Value = unknown> extends Landing {
  /** Built on first use, since most commands never check an option. */
  schema: () => z.ZodType<Value>
  control: OptionControl
  default?: Value
}

export type OptionTable = Record<string, Option>

export type OptionValues<Table> = { [Key in keyof Table]?: Table[Key] extends Option<infer Value> ? Value : never }

export function choice<const Value extends string>(values: readonly Value[], usual?: NoInfer<Value>): Option<Value> {
  return { schema: () => z.enum(values), control: { type: 'choice', values, default: usual } }
}

export function flag(settings: Landing & { default?: boolean } = {}): Option<boolean> {
  return { ...settings, schema: () => z.boolean(), control: { type: 'flag', default: settings.default } }
}

export function numeric(range: { min?: number; max?: number; integer?: boolean }, landing?: Landing): Option<number> {
  const { min = -Infinity, max = Infinity, integer } = range
  return {
    ...landing,
    schema: () => (integer ? z.int() : z.number()).min(min).max(max),
    control: { type: 'number', ...range },
  }
}

/** Text that is safe in a header or a path. */
export function token(example: string, settings: Landing & { default?: string } = {}): Option<string> {
  return { ...settings, schema: () => z.string().regex(/^\w[\w.,-]{0,499}$/), control: { type: 'text', example } }
}

export function structured<Value>(schema: () => z.ZodType<Value>, example: Value, landing?: Landing): Option<Value> {
  return { ...landing, schema, control: { type: 'json', example: JSON.stringify(example) } }
}
