// The log keeps money in whole billionths of a dollar, so that sums are exact in any order.
const PER_DOLLAR = 1e9

/** No request costs this much, and a few that claimed to would put sums past the whole numbers that a double holds. */
const MAX_USD = 100_000

/** Null for an amount that is unknown or absurd. */
export function toNanos(usd: number | null, least = 0): number | null {
  return usd !== null && usd >= least && Math.abs(usd) <= MAX_USD ? Math.round(usd * PER_DOLLAR) : null
}

export function toUsd(nanos: number | null): number | null {
  return nanos === null ? null : nanos / PER_DOLLAR
}
