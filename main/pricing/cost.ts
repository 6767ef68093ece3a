// What tokens cost at a price. Rates are in dollars per million tokens.
import type { Billing, TokenCounts } from '#main/protocols/reading/billing.ts'
import { roundCost } from '#shared/costs.ts'
import { type Price, type Rates, tariffAt, type TokenRates } from '#shared/prices.ts'

export type BilledUsage = TokenCounts & Billing

/** In dollars, for a request sent at `time`. A count that is not known adds nothing. */
export function costOf(price: Price, usage: BilledUsage, time = Date.now()): number {
  const tariff = tariffAt(price, time)
  const { service_tiers } = tariff
  const { service_tier = '' } = usage
  const rates = (service_tiers && Object.hasOwn(service_tiers, service_tier) && service_tiers[service_tier]) || tariff
  const { per_request = 0, per_search = 0, per_searching_request = 0 } = rates
  const fees = per_request + (usage.searches ? usage.searches * per_search + per_searching_request : 0)
  const tokens = usage.passes?.reduce((sum, pass) => sum + tokenCost(rates, pass), 0) ?? tokenCost(rates, usage)
  return roundCost(tokens / 1e6 + fees)
}

/** How much more the request would have cost without a prompt cache. */
export function cacheSavingOf(price: Price, usage: BilledUsage, time = Date.now()): number {
  if (!usage.cache_read_tokens && !usage.cache_write_tokens && !usage.passes) return 0
  const uncached = (counts: TokenCounts): TokenCounts => ({ ...counts, cache_read_tokens: 0, cache_write_tokens: 0 })
  const without = { ...uncached(usage), passes: usage.passes?.map(uncached) }
  return roundCost(costOf(price, without, time) - costOf(price, usage, time))
}

/** No part is larger than its whole, whatever an endpoint reports. */
const partOf = (whole: number, part: number | null | undefined): number => Math.min(whole, part ?? 0)

function tokenCost(base: Rates, counts: TokenCounts): number {
  const input = Math.max(0, (counts.input_tokens ?? 0) - (counts.free_input_tokens ?? 0))
  const rates = base.tiers?.findLast(({ above }) => input > above) ?? base
  return inputCost(rates, input, counts) + outputCost(rates, counts.output_tokens ?? 0, counts)
}

function inputCost(rates: TokenRates, tokens: number, counts: TokenCounts): number {
  const { input, input_audio = input, cache_read, cache_write = input, cache_write_1h = cache_write } = rates
  const read = partOf(tokens, counts.cache_read_tokens)
  const written = partOf(tokens, counts.cache_write_tokens)
  // OpenRouter counts tokens that it cached and then read as both, and charges for both.
  const fresh = tokens - (read + written > tokens ? Math.max(read, written) : read + written)
  const readAudio = partOf(read, counts.cache_read_audio_tokens)
  const freshAudio = partOf(fresh, Math.max(0, (counts.input_audio_tokens ?? 0) - readAudio))
  const writtenForAnHour = partOf(written, counts.cache_write_1h_tokens)
  return (
    (fresh - freshAudio) * input +
    freshAudio * input_audio +
    (read - readAudio) * (cache_read ?? input) +
    readAudio * (rates.cache_read_audio ?? cache_read ?? input_audio) +
    (written - writtenForAnHour) * cache_write +
    writtenForAnHour * cache_write_1h
  )
}

function outputCost(rates: TokenRates, tokens: number, counts: TokenCounts): number {
  const { output, reasoning = output, output_audio = output, output_image = output } = rates
  const thought = partOf(tokens, counts.reasoning_tokens)
  const audio = partOf(tokens - thought, counts.output_audio_tokens)
  const image = partOf(tokens - thought - audio, counts.output_image_tokens)
  const text = tokens - thought - audio - image
  return text * output + thought * reasoning + audio * output_audio + image * output_image
}
