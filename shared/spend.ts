// Kept out of activity.ts, so that a command can use these without loading oRPC.
import type { FactSource } from './facts.ts'

/** What a request cost when it was made. Amounts are whole billionths of a dollar, so that sums are exact. */
export interface RequestCost {
  /** Null where the model had no price, or the endpoint reported nothing to price. */
  cost_usd: number | null
  /** The source of the price, or `reply` where the endpoint stated the cost. */
  cost_source: FactSource | 'reply' | null
  /** The endpoint's counts were missing or cut short, and Modelbay estimated them. */
  estimated: boolean
  /** How much more the request would have cost without a prompt cache. Writing to one can make this negative. */
  cache_saving_usd: number | null
}

export const UNPRICED: RequestCost = { cost_usd: null, cost_source: null, estimated: false, cache_saving_usd: null }

export const BREAKDOWNS = ['model', 'provider', 'token'] as const
export type Breakdown = (typeof BREAKDOWNS)[number]

export const GROUPINGS = [...BREAKDOWNS, 'day'] as const
export type Grouping = (typeof GROUPINGS)[number]

/** `key` is the value that filters for the group, or a local day such as 2026-06-15. */
export type Group<Figures> = { key: string | null } & Figures

/** What some requests cost, in dollars. An amount is null where none of them has one. */
export interface Spend {
  requests: number
  cost_usd: number | null
  /** The requests that `cost_usd` leaves out. */
  unpriced_requests: number
  /** The part of `cost_usd` that rests on estimated counts or on a list price. */
  estimated_cost_usd: number | null
  estimated_requests: number
  cache_saving_usd: number | null
}

export function isEstimate({
  estimated,
  cost_source,
}: Pick<RequestCost, 'cost_source'> & { estimated: boolean | 1 | null }): boolean {
  return Boolean(estimated) || cost_source === 'list_price'
}
