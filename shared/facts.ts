// What is known about a model. Facts never affect trust.
import type { Price } from './prices.ts'

/** The first that has a fact wins. `local` is a local server's preset, and `list_price` is an estimate. */
export const FACT_SOURCES = ['user', 'measured', 'endpoint', 'local', 'catalogue', 'list_price'] as const
export type FactSource = (typeof FACT_SOURCES)[number]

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
export type Facts = { [Name in keyof FactValues]: Fact<FactValues[Name]> | null }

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
