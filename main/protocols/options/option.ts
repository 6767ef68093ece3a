import { z } from 'zod'
import type { OptionControl } from '#shared/catalog.ts'

/** Where an option's value goes in a request. An option with no placement is read by the protocol's own code. */
interface Placement {
  /** A field of the body, as a dotted path. */
  field?: string
  header?: string
  /** The header is a comma-separated list, so a gateway client's entries are added to the option's. */
  is_list?: true
}

/**
 * One protocol option: its schema, its form control and its placement. Its label is in
 * `locales/<language>/options.json`.
 */
export interface Option<Value = unknown> extends Placement {
  /** Built on first use, since most commands never check an option. */
  schema: () => z.ZodType<Value>
  control: OptionControl
  default?: Value
}

export type OptionTable = Record<string, Option>

export type OptionValues<Table> = { [Key in keyof Table]?: Table[Key] extends Option<infer Value> ? Value : never }

export function choice<const Value extends string>(values: readonly Value[], fallback?: NoInfer<Value>): Option<Value> {
  return { schema: () => z.enum(values), control: { type: 'choice', values, default: fallback } }
}

export function flag(settings: Placement & { default?: boolean } = {}): Option<boolean> {
  return { ...settings, schema: () => z.boolean(), control: { type: 'flag', default: settings.default } }
}

export function numeric(
  range: { min?: number; max?: number; integer?: boolean },
  placement?: Placement,
): Option<number> {
  const { min = -Infinity, max = Infinity, integer } = range
  return {
    ...placement,
    schema: () => (integer ? z.int() : z.number()).min(min).max(max),
    control: { type: 'number', ...range },
  }
}

/** Text that is safe in a header or a path. */
export function token(example: string, settings: Placement & { default?: string } = {}): Option<string> {
  return { ...settings, schema: () => z.string().regex(/^\w[\w.,-]{0,499}$/), control: { type: 'text', example } }
}

export function structured<Value>(
  schema: () => z.ZodType<Value>,
  example: Value,
  placement?: Placement,
): Option<Value> {
  return { ...placement, schema, control: { type: 'json', example: JSON.stringify(example) } }
}
