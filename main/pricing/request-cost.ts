// Prices one request: by the user's price, else the cost that the reply states, else the model's price.
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { roundCost } from '#shared/costs.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { Facts } from '#shared/facts.ts'
import { type RequestCost, UNPRICED } from '#shared/spend.ts'
import { type BilledUsage, cacheSavingOf, costOf } from './cost.ts'

/** After these errors the endpoint may have done billable work, even if nothing had arrived. */
const BROKEN_OFF = new Set<ErrorCode>(['MODEL_CANCELLED', 'MODEL_TIMEOUT', 'MODEL_STREAM_INTERRUPTED'])

const MAX_PLAUSIBLE_TOKENS = 1e9

export function requestCost(
  fact: Facts['price'],
  trace: Trace,
  error: ModelbayError | undefined,
  time: number,
): RequestCost {
  const stated = fact?.source === 'user' || trace.is_cut ? null : (trace.billing?.stated_usd ?? null)
  if (!fact)
    return stated === null ? UNPRICED : { ...UNPRICED, cost_usd: lessPaid(stated, trace), cost_source: 'reply' }

  const { value: price, source } = fact
  const usage: BilledUsage = { ...trace.usage, ...trace.billing }
  if (stated !== null) {
    const cache_saving_usd = cacheSavingOf(price, usage, time)
    return { cost_usd: lessPaid(stated, trace), cost_source: 'reply', estimated: false, cache_saving_usd }
  }
  if (trace.is_queued || wasRefused(trace, error))
    return { cost_usd: 0, cost_source: source, estimated: false, cache_saving_usd: 0 }

  const isFree = price.input === 0 && price.output === 0
  const estimated = !isFree && (completeByEstimate(usage, trace) || usage.has_other_model === true)
  const cost_usd = lessPaid(costOf(price, usage, time), trace)
  return { cost_usd, cost_source: source, estimated, cache_saving_usd: cacheSavingOf(price, usage, time) }
}

function lessPaid(usd: number, { paid_usd = 0 }: Trace): number {
  return roundCost(Math.max(0, usd - paid_usd))
}

function wasRefused({ usage, stop_reason, first_output_at }: Trace, error: ModelbayError | undefined): boolean {
  if (!error || stop_reason || usage?.input_tokens || first_output_at !== undefined) return false
  const status = debugRecordOf(error)?.status ?? 0
  return status >= 300 || !BROKEN_OFF.has(error.code) || error.details.reason === 'connect'
}

/** No request has zero tokens, so an endpoint that says so has not counted. */
const plausibleCount = (tokens: number | null | undefined): number =>
  tokens && tokens <= MAX_PLAUSIBLE_TOKENS ? tokens : 0

/** Estimates the counts that are missing or cut short, and says whether there were any. */
function completeByEstimate(usage: BilledUsage, { is_cut = false, estimateInput, estimateOutput }: Trace): boolean {
  const input = plausibleCount(usage.input_tokens)
  const output = plausibleCount(usage.output_tokens)
  usage.input_tokens = input || (estimateInput?.() ?? 0)
  usage.output_tokens = output && !is_cut ? output : Math.max(output, estimateOutput?.() ?? 0)
  return is_cut || input === 0 || usage.output_tokens > output
}
