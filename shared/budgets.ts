import { halfWidth } from './half-width.ts'

/** What a budget is for: each local day, each local month, or the token's whole life. */
export const PERIODS = ['day', 'month', 'total'] as const
export type Period = (typeof PERIODS)[number]

export interface Budget {
  usd: number
  per: Period
}

/** The share of a budget at which an alert comes. */
export const ALERT_SHARE = 0.8

export interface Spend {
  /** Null where there were requests, and none had a known cost above zero. */
  cost_usd: number | null
  /** Requests that `cost_usd` leaves out. */
  unpriced_requests: number
}

/** An amount as people type it, such as `5` or `$0.50`. Anything else is NaN. */
export function parseDollars(text: string): number {
  return Number(/^\$?(\d+\.?\d*|\.\d+)$/.exec(halfWidth(text))?.[1])
}
