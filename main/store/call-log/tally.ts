import type { Totals } from '#shared/activity.ts'
import { blameFor } from '#shared/blame.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { isEstimate } from '#shared/spend.ts'
import type { RequestRow } from './schema.ts'
import type { Scope } from './sources.ts'

// A tally is one vector, so merging is addition. Roll-ups store its positions: changing any takes a migration.
const BINS = 470
const HISTOGRAM = { latency: 22, ttft: 22 + BINS }
const MONEY = HISTOGRAM.ttft + BINS
const COUNT = {
  ok: 0,
  failed: 1,
  cancelled: 2,
  passed_over: 3,
  requests: 4,
  cancelled_requests: 5,
  rate_limited_requests: 6,
  empty_requests: 7,
  json_calls: 8,
  failed_json_calls: 9,
  empty: MONEY + 8,
}
/** Each sum is followed by the number of requests that reported it. Money is in billionths of a dollar. */
const SUM = {
  input_tokens: 10,
  output_tokens: 12,
  total_tokens: 14,
  cache_read_tokens: 16,
  cache_write_tokens: 18,
  reasoning_tokens: 20,
  cost: MONEY,
  estimated_cost: MONEY + 2,
  // Two sums, since no slot may be negative.
  cache_gain: MONEY + 4,
  cache_loss: MONEY + 6,
}
const SLOTS = MONEY + 9

/** Each bin is 4% wider than the last, so its middle is within 2% of all that it holds, up to a day. */
const LOG_GROWTH = Math.log(1.04)

const binOf = (ms: number): number => (ms < 1 ? 0 : Math.min(BINS - 1, 1 + Math.floor(Math.log(ms) / LOG_GROWTH)))
const middleOf = (bin: number): number => (bin === 0 ? 0 : Math.round(Math.exp((bin - 0.5) * LOG_GROWTH)))

/** `figures` holds each slot that is not zero as two LEB128 numbers: its distance from the last, and its value. */
export type PackedTally = [figures: Uint8Array, errors_json: string | null]

/** Joins the `figures` and `errors_json` of many rows into one packed tally, which is far quicker to fetch than the rows. */
export const JOIN_PACKED = "CAST(group_concat(figures, x'0000') AS BLOB), group_concat(errors_json)"

/** The figures of any set of requests. */
export class Tally {
  readonly #slots = new Float64Array(SLOTS)
  /** Failed calls by code, and under `model:CODE` and `provider:CODE` the calls that a route took elsewhere. */
  #errors: Record<string, number> = {}

  addRequest(request: Omit<RequestRow, 'source_id'>): void {
    if (request.ending !== null) this.#addEnding(request.ending, request)
    if (request.attempt === 0) return
    const { outcome } = request
    this.#add(COUNT.requests, 1)
    if (outcome === 'cancelled') this.#add(COUNT.cancelled_requests, 1)
    if (request.status === 429) this.#add(COUNT.rate_limited_requests, 1)
    if (outcome === 'empty' || request.error_code === 'MODEL_EMPTY_OUTPUT') this.#add(COUNT.empty_requests, 1)
    this.#addToSum(SUM.input_tokens, request.input_tokens)
    this.#addToSum(SUM.output_tokens, request.output_tokens)
    this.#addToSum(SUM.total_tokens, request.total_tokens)
    this.#addToSum(SUM.cache_read_tokens, request.cache_read_tokens)
    this.#addToSum(SUM.cache_write_tokens, request.cache_write_tokens)
    this.#addToSum(SUM.reasoning_tokens, request.reasoning_tokens)
    const { cost_nanos, cache_saving_nanos: saving } = request
    this.#addToSum(SUM.cost, cost_nanos)
    if (isEstimate(request)) this.#addToSum(SUM.estimated_cost, cost_nanos)
    if (saving !== null) this.#addToSum(saving < 0 ? SUM.cache_loss : SUM.cache_gain, Math.abs(saving))
    // An endpoint that refuses at once would otherwise look fast.
    if (outcome === 'ok') {
      this.#add(HISTOGRAM.latency + binOf(request.latency_ms), 1)
      if (request.ttft_ms !== null) this.#add(HISTOGRAM.ttft + binOf(request.ttft_ms), 1)
    }
  }

  #addEnding(ending: NonNullable<RequestRow['ending']>, request: Omit<RequestRow, 'source_id'>): void {
    const isPassedOver = ending === 'passed_over' || ending === 'provider_passed_over'
    const code = request.call_error_code ?? (isPassedOver ? request.error_code : null)
    // These counts of members that were passed over, and of JSON that failed, serve only to judge the endpoint.
    const judgesEndpoint = request.attempt > 0 && (code === null || blameFor(code) === 'endpoint')
    if (isPassedOver) {
      if (judgesEndpoint) this.#add(COUNT.passed_over, 1)
      this.#addErrors(`model:${code}`, 1)
      if (ending === 'provider_passed_over') this.#addErrors(`provider:${code}`, 1)
    } else {
      this.#add(COUNT[ending], request.repeats ?? 1)
      if (ending === 'failed' && code) this.#addErrors(code, request.repeats ?? 1)
    }
    if (request.json && ending !== 'cancelled' && judgesEndpoint) {
      this.#add(COUNT.json_calls, 1)
      if (ending !== 'ok') this.#add(COUNT.failed_json_calls, 1)
    }
  }

  addPacked(figures: Uint8Array, errors_json: string | null, sign = 1): void {
    let offset = 0
    const next = (): number => {
      for (let value = 0, scale = 1; ; scale *= 128) {
        const byte = figures[offset++] ?? 0
        if (byte < 128) return value + byte * scale
        value += (byte - 128) * scale
      }
    }
    for (let slot = 0; offset < figures.length;) {
      slot += next()
      const value = next()
      // No slot is stored as zero, so that marks where the next of several joined tallies begins.
      if (value === 0) slot = 0
      else this.#add(slot, sign * value)
    }
    if (errors_json === null) return
    for (const errors of JSON.parse(`[${errors_json}]`) as Record<string, number>[]) this.#addEachError(errors, sign)
  }

  addTally(other: Tally): void {
    for (let slot = 0; slot < SLOTS; slot++) this.#add(slot, other.#at(slot))
    this.#addEachError(other.#errors)
  }

  pack(): PackedTally {
    const bytes: number[] = []
    const put = (value: number): void => {
      for (; value >= 128; value = Math.floor(value / 128)) bytes.push(128 + (value % 128))
      bytes.push(value)
    }
    for (let slot = 0, last = 0; slot < SLOTS; slot++) {
      const value = this.#at(slot)
      if (value <= 0) continue
      put(slot - last)
      put(value)
      last = slot
    }
    const errors = Object.entries(this.#errors).filter(([, count]) => count > 0)
    return [Uint8Array.from(bytes), errors.length > 0 ? JSON.stringify(Object.fromEntries(errors)) : null]
  }

  clear(): this {
    this.#slots.fill(0)
    this.#errors = {}
    return this
  }

  count(name: keyof typeof COUNT): number {
    return this.#at(COUNT[name])
  }

  failures(scope: Scope): Pick<Totals, 'failed' | 'errors'> {
    const errors: Totals['errors'] = {}
    let failed = this.count('failed')
    for (const [key, count] of Object.entries(this.#errors)) {
      const [code, passedOver] = key.split(':').toReversed() as [ErrorCode, Scope?]
      if (passedOver === scope) failed += count
      else if (passedOver) continue
      errors[code] = (errors[code] ?? 0) + count
    }
    return { failed, errors }
  }

  /** Null where no request reported it. */
  sum(name: keyof typeof SUM): number | null {
    return this.reported(name) > 0 ? this.#at(SUM[name]) : null
  }

  /** How many requests a sum holds. */
  reported(name: keyof typeof SUM): number {
    return this.#at(SUM[name] + 1)
  }

  /** By nearest rank, over the requests that succeeded. */
  percentile(name: keyof typeof HISTOGRAM, percent: number): number | null {
    const bins = this.#slots.subarray(HISTOGRAM[name], HISTOGRAM[name] + BINS)
    let rank = Math.ceil((bins.reduce((sum, count) => sum + count) * percent) / 100)
    return rank === 0 ? null : middleOf(bins.findIndex((count) => (rank -= count) <= 0))
  }

  #at(slot: number): number {
    return this.#slots[slot] ?? 0
  }

  #add(slot: number, amount: number): void {
    this.#slots[slot] = this.#at(slot) + amount
  }

  #addToSum(slot: number, amount: number | null): void {
    if (amount === null) return
    this.#add(slot, amount)
    this.#add(slot + 1, 1)
  }

  #addEachError(errors: Record<string, number>, sign = 1): void {
    for (const [key, count] of Object.entries(errors)) this.#addErrors(key, sign * count)
  }

  #addErrors(key: string, count: number): void {
    this.#errors[key] = (this.#errors[key] ?? 0) + count
  }
}
