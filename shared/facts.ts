// What is known about a model. Facts never affect trust.
import type { Price, TokenRates } from './prices.ts'

/** The first that has a fact wins. `local` is a local server's preset, and `list_price` is an estimate. */
export type FactSource = 'user' | 'measured' | 'endpoint' | 'local' | 'catalogue' | 'list_price'

export interface Fact<Value> {
  value: Value
  source: FactSource
}

export interface FactValues {
  /** In tokens, as is `max_output`. */
  context_window: number
  max_output: number
  /** What is really paid, so it includes the provider's multiplier. */
  price: Price
  image: boolean
  pdf: boolean
  audio: boolean
  tools: boolean
  search: boolean
}

/** Null is unknown. */
export type Facts = { [Name in keyof FactValues]: Fact<FactValues[Name]> | null } & {
  /** `cut_at` is where the endpoint was measured to cut a prompt in silence. */
  context_window: { cut_at?: number } | null
}

export const NO_FACTS: Facts = {
  context_window: null,
  max_output: null,
  price: null,
  image: null,
  pdf: null,
  audio: null,
  tools: null,
  search: null,
}

export type FactName = keyof FactValues

export const FACT_NAMES = Object.keys(NO_FACTS) as FactName[]

/** The facts that say whether a model takes something. */
export const ABILITIES = ['image', 'pdf', 'audio', 'tools', 'search'] as const
export type Ability = (typeof ABILITIES)[number]

/** What one source says. */
export type StatedFacts = Partial<FactValues>

/** A cut shows as a bill that stops growing, or as markers that are lost. */
export type CutEvidence = 'bill' | 'markers'

/** With `silent_cut`, a prompt past the `context_window` is cut rather than refused. */
export type MeasuredFacts = StatedFacts & { silent_cut?: CutEvidence }

/** Merged by name into the user's facts; null clears one. A price is replaced whole. */
export type FactsPatch = { [Name in FactName]?: FactValues[Name] | null }

/** The rates that a user's price may have. */
export const USER_RATES = [
  'input',
  'output',
  'cache_read',
  'cache_write',
  'cache_write_1h',
  'reasoning',
] as const satisfies (keyof TokenRates)[]
export type UserRate = (typeof USER_RATES)[number]

export const MAX_FACT_TOKENS = 100_000_000
/** In dollars for a million tokens. */
export const MAX_RATE = 10_000_000
export const MAX_PRICE_MULTIPLIER = 1000

export function isTokenCount(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= MAX_FACT_TOKENS
}

export function isAmount(value: unknown, max: number): value is number {
  return typeof value === 'number' && value >= 0 && value <= max
}

/** Such as `128K` and `1M`. Vendors mean either 1,000 or 1,024 by a K, so 131,072 is `128K` too. */
export function shortTokens(tokens: number): string {
  const unit = tokens % 1000 !== 0 && tokens % 1024 === 0 ? 1024 : 1000
  if (tokens < unit) return String(tokens)
  const [size, letter] = tokens < unit ** 2 ? [tokens / unit, 'K'] : [tokens / unit ** 2, 'M']
  return `${size < 10 ? Math.floor(size * 10) / 10 : Math.floor(size)}${letter}`
}

export function isFree({ input, output, per_request = 0 }: Price): boolean {
  return input + output + per_request === 0
}

/** What lists sort by. Undefined is unknown. */
export const FACT_ORDER = {
  window: ({ context_window }: Facts): number | undefined => context_window?.value,
  price: ({ price }: Facts): number | undefined => (price ? price.value.input + price.value.output : undefined),
}
