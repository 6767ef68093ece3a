import { costOf } from '#main/pricing/cost.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { type Estimate, MAX_UNPRICED_INPUT_TOKENS } from '#shared/inspection.ts'
import type { Price } from '#shared/prices.ts'

export type Size = Omit<Estimate, 'requests'>

/** The request would have taken the inspection past its cap, so it was not sent. */
export class Unaffordable extends Error {}

/** Two prompts that differ by less than this cannot tell a fixed overhead from a rate. */
const MIN_SIZE_DIFFERENCE = 100
/** Until the rate can be measured, it is assumed to be at most this many billed tokens for each counted one. */
const HIGHEST_GUESSED_RATE = 8
/** For a model with no price whose replies state a cost: only the proportions matter. */
const USUAL_PRICE: Price = { input: 1, output: 5 }

/**
 * What one inspection has spent, and whether it can afford more. It learns how much more the endpoint bills than we
 * count, in tokens and in money.
 */
export class Allowance {
  requests = 0
  input_tokens = 0
  readonly #price: Price | undefined
  readonly #max_usd: number
  readonly #bills: { counted: number; billed: number }[] = []
  #spent_usd: number | null
  /** What the billed tokens come to at the price, and what was really charged for them. */
  readonly #compared = { listed_usd: 0, charged_usd: 0 }
  #allowed_output = Infinity
  #excess_output = 0

  constructor(price: Price | undefined, max_usd: number) {
    this.#price = price
    this.#max_usd = max_usd
    this.#spent_usd = price ? 0 : null
  }

  get cost_usd(): number | null {
    return this.#spent_usd === null ? null : Math.round(this.#spent_usd * 1e9) / 1e9
  }

  /** `size` is by our own count, with the most output that the request allows. */
  canAfford(size: Size): boolean {
    const input_tokens = this.#likelyBill(size.input_tokens)
    const output_tokens = size.output_tokens + this.#excess_output
    if (!this.#price && this.input_tokens + input_tokens > MAX_UNPRICED_INPUT_TOKENS) return false
    // A vendor that caches may bill the prompt as a write, which costs more.
    const costs = [0, input_tokens].map((cache_write_tokens) =>
      costOf(this.#price ?? USUAL_PRICE, { input_tokens, output_tokens, cache_write_tokens }),
    )
    const { listed_usd, charged_usd } = this.#compared
    const markup = Math.max(this.#price ? 1 : 0, listed_usd > 0 ? charged_usd / listed_usd : 0)
    return (this.#spent_usd ?? 0) + Math.max(...costs) * markup <= this.#max_usd
  }

  require(size: Size): void {
    if (!this.canAfford(size)) throw new Unaffordable()
    this.#allowed_output = size.output_tokens
  }

  /** `counted` is our own count of the request's input. */
  charge(request: RequestRecord, counted: number): void {
    const { cost_usd, output_tokens, status } = request
    // No prompt has zero tokens, so an endpoint that says so has not counted.
    const input_tokens = request.input_tokens === 0 ? counted : request.input_tokens
    this.requests++
    if (cost_usd !== null) this.#spent_usd = (this.#spent_usd ?? 0) + cost_usd
    // A request that was refused is not billed.
    this.input_tokens += input_tokens ?? (status === null ? counted : 0)
    if (input_tokens === null) return
    this.#bills.push({ counted, billed: input_tokens })
    this.#excess_output = Math.max(this.#excess_output, (output_tokens ?? 0) - this.#allowed_output)
    if (cost_usd === null) return
    this.#compared.listed_usd += costOf(this.#price ?? USUAL_PRICE, { input_tokens, output_tokens: output_tokens ?? 0 })
    this.#compared.charged_usd += cost_usd
  }

  /** Predicts the billed input. The rate comes from the longest prompt: tools or a picture inflate a short one's. */
  #likelyBill(counted: number): number {
    const bills = this.#bills.toSorted((a, b) => a.counted - b.counted)
    const [shortest, longest] = [bills[0], bills.at(-1)]
    if (!shortest || !longest) return Math.ceil(counted)
    const difference = longest.counted - shortest.counted
    const rate = Math.max(
      1,
      difference < MIN_SIZE_DIFFERENCE
        ? Math.min(HIGHEST_GUESSED_RATE, longest.billed / Math.max(1, longest.counted))
        : (longest.billed - shortest.billed) / difference,
    )
    const overhead = Math.max(0, ...bills.map((bill) => bill.billed - bill.counted * rate))
    return Math.ceil(counted * rate + overhead)
  }
}
