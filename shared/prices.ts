// What a model costs. A price is plain JSON, which is stored and shown as it is.

/** Dollars for a million tokens. Where a rate is unset, those tokens cost what other input or output does. */
export interface TokenRates {
  input: number
  output: number
  cache_read?: number
  cache_write?: number
  /** Unset is `cache_write`. */
  cache_write_1h?: number
  reasoning?: number
  input_audio?: number
  cache_read_audio?: number
  output_audio?: number
  output_image?: number
}

/** Dollars for each one. */
export interface Fees {
  per_request?: number
  per_search?: number
  /** Charged once for a request that searches the web, however often it does. */
  per_searching_request?: number
}

/** The rates for every token of a request whose input, cached or not, is more than `above` tokens. */
export interface Tier extends TokenRates {
  above: number
}

export interface Rates extends TokenRates, Fees {
  /** Smallest first. */
  tiers?: Tier[]
}

export interface Tariff extends Rates {
  /** By the `service_tier` that a reply names, such as `flex` or `priority`. */
  service_tiers?: Record<string, Rates>
}

/** A tariff that starts on a date, or holds for part of each day. */
export interface ScheduledTariff extends Tariff {
  /** In milliseconds since 1970. */
  from?: number
  /** Its start and end, in minutes after midnight UTC. It may run past midnight. */
  daily?: [number, number]
}

export interface Price extends Tariff {
  /** The last one that holds when a request is sent takes the place of the rest of the price. */
  schedule?: ScheduledTariff[]
}

export const FREE: Price = { input: 0, output: 0 }

const MINUTE_MS = 60_000
const DAY_MINUTES = 1440

function holdsAt({ from = 0, daily }: ScheduledTariff, time: number): boolean {
  if (time < from || !daily) return time >= from
  const [start, end] = daily
  const minute = (time / MINUTE_MS) % DAY_MINUTES
  return start <= end ? minute >= start && minute < end : minute >= start || minute < end
}

export function tariffAt(price: Price, time: number): Tariff {
  return price.schedule?.findLast((tariff) => holdsAt(tariff, time)) ?? price
}

/** The fields of a price that say when a rate applies. Every other number in it is money. */
const CONDITIONS = new Set(['above', 'from', 'daily'])

/** Every rate and fee, multiplied. */
export function scaled(price: Price, multiplier: number): Price {
  const scale = (value: unknown): unknown => {
    // Rounded, so that 3 times 0.1 shows as 0.3.
    if (typeof value === 'number') return Number((value * multiplier).toPrecision(12))
    if (Array.isArray(value)) return value.map(scale)
    const entries = Object.entries(value ?? {}).filter(([, inner]) => inner !== undefined)
    return Object.fromEntries(entries.map(([key, inner]) => [key, CONDITIONS.has(key) ? inner : scale(inner)]))
  }
  return multiplier === 1 ? price : (scale(price) as Price)
}
