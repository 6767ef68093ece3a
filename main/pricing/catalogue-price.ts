// Turns a model's prices in the catalogue into a `Price`.
import type { ConditionalPrice, ModelInfo, ModelPrice } from '@pydantic/genai-prices'
import type { Fees, Price, Rates, ScheduledTariff, Tariff, TokenRates } from '#shared/prices.ts'

const TOKEN_RATES: Record<keyof TokenRates, string> = {
  input: 'input_mtok',
  output: 'output_mtok',
  cache_read: 'cache_read_mtok',
  cache_write: 'cache_write_mtok',
  cache_write_1h: 'cache_write_1h_mtok',
  reasoning: 'output_reasoning_mtok',
  input_audio: 'input_audio_mtok',
  cache_read_audio: 'cache_audio_read_mtok',
  output_audio: 'output_audio_mtok',
  output_image: 'output_image_mtok',
}

/** Before Gemini 3, Google charges for a grounded prompt, and not for each of its searches. */
const PAYS_ONCE_TO_SEARCH = /^gemini-[12]\./

function tokenRates(prices: ModelPrice, input_tokens: number): TokenRates {
  const rates: TokenRates = { input: 0, output: 0 }
  for (const [name, key] of Object.entries(TOKEN_RATES) as [keyof TokenRates, string][]) {
    const rate = prices[key]
    if (typeof rate === 'number') rates[name] = rate
    else if (rate) rates[name] = rate.tiers.findLast(({ start }) => input_tokens > start)?.price ?? rate.base
  }
  return rates
}

function readFees(model: ModelInfo, { requests_kcount, web_searches_kcount }: ModelPrice): Fees {
  const search = PAYS_ONCE_TO_SEARCH.test(model.id) ? 'per_searching_request' : 'per_search'
  return {
    ...(typeof requests_kcount === 'number' && { per_request: requests_kcount / 1000 }),
    ...(typeof web_searches_kcount === 'number' && { [search]: web_searches_kcount / 1000 }),
  }
}

function readRates(model: ModelInfo, prices: ModelPrice): Rates {
  const starts = Object.values(prices).flatMap((rate) => (typeof rate === 'object' ? rate.tiers : []))
  const tiers = [...new Set(starts.map(({ start }) => start))]
    .sort((a, b) => a - b)
    .map((above) => ({ above, ...tokenRates(prices, above + 1) }))
  return { ...tokenRates(prices, 0), ...readFees(model, prices), ...(tiers.length > 0 && { tiers }) }
}

function conditionOf({ constraint }: ConditionalPrice): Pick<ScheduledTariff, 'from' | 'daily'> {
  if (!constraint) return {}
  if (constraint.type === 'start_date') return { from: Date.parse(constraint.start_date) }
  const minutes = (time: string): number => Date.parse(`1970-01-01T${time}`) / 60_000
  return { daily: [minutes(constraint.start_time), minutes(constraint.end_time)] }
}

function hasStarted(period: ConditionalPrice, time: number): boolean {
  const { from = 0, daily } = conditionOf(period)
  return !daily && from <= time
}

function readTariff(model: ModelInfo, prices: ModelPrice, time: number): Tariff {
  const tariff: Tariff = readRates(model, prices)
  // Of a service tier's variants, the first that has started holds.
  for (const variant of model.price_variants?.toReversed() ?? []) {
    const name = variant.when.service_tier
    if (name && Object.keys(variant.prices).length > 0 && hasStarted(variant, time))
      (tariff.service_tiers ??= {})[name] = readRates(model, { ...prices, ...variant.prices })
  }
  return tariff
}

/** The price from `now` on. Null for a model that is priced by the page or the minute. */
export function readPrice(model: ModelInfo, now: number): Price | null {
  const periods = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }]
  const started = periods.findLastIndex((period) => hasStarted(period, now))
  const [current, ...later] = periods.slice(Math.max(0, started))
  // A model with no prices at all is free.
  if (!current || (Object.keys(current.prices).length > 0 && current.prices.input_mtok === undefined)) return null
  const schedule = later.map((period) => {
    const condition = conditionOf(period)
    return { ...condition, ...readTariff(model, period.prices, condition.from ?? now) }
  })
  return { ...readTariff(model, current.prices, now), ...(schedule.length > 0 && { schedule }) }
}
