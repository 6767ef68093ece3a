import { costOf } from '#main/pricing/cost.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { type Estimate, MAX_UNPRICED_INPUT_TOKENS } from '#shared/inspection.ts'
import type { Price } from '#shared/prices.ts'

export type Size = Omit<Estimate, 'requests'>

/** The request would have taken the inspection past its cap, so it was not sent. */
export class Unaffordable extends Error {}

/** Prompts shorter than this show mostly the endpoint's fixed overhead, and longer ones its rate. */
const SHORT_PROMPT_TOKENS = 300

/** What one inspection has spent, and whether it can afford more. It learns how much more the endpoint bills than we count. */
export class Allowance {
  requests = 0
  input_tokens = 0
  readonly #price: Price | undefined
  readonly #max_usd: number
  #spent_usd: number | null
  #overhead = 0
  #rate = 1

  constructor(price: Price | undefined, max_usd: number) {
    this.#price = price
    this.#max_usd = max_usd
    this.#spent_usd = price ? 0 : null
  }

  get cost_usd(): number | null {
    return this.#spent_usd === null ? null : Math.round(this.#spent_usd * 1e9) / 1e9
  }

  /** `size` is by our own count, with the most output that the request allows. */
  canAfford({ input_tokens: counted, output_tokens }: Size): boolean {
    const input_tokens = Math.ceil(counted * this.#rate + this.#overhead)
    if (!this.#price) {
      // A reply may state its cost, though the model has no price.
      return this.input_tokens + input_tokens <= MAX_UNPRICED_INPUT_TOKENS && (this.#spent_usd ?? 0) < this.#max_usd
    }
    // A vendor that caches may bill the prompt as a write, which costs more.
    const costs = [0, input_tokens].map((cache_write_tokens) =>
      costOf(this.#price as Price, { input_tokens, output_tokens, cache_write_tokens }),
    )
    return (this.#spent_usd ?? 0) + Math.max(...costs) <= this.#max_usd
  }

  require(size: Size): void {
    if (!this.canAfford(size)) throw new Unaffordable()
  }

  /** `counted` is our own count of the request's input. */
  charge({ cost_usd, input_tokens, status }: RequestRecord, counted: number): void {
    this.requests++
    if (cost_usd !== null) this.#spent_usd = (this.#spent_usd ?? 0) + cost_usd
    // A request that was refused is not billed.
    this.input_tokens += input_tokens ?? (status === null ? counted : 0)
    if (input_tokens === null) return
    if (counted < SHORT_PROMPT_TOKENS) this.#overhead = Math.max(this.#overhead, input_tokens - counted * this.#rate)
    else this.#rate = Math.max(this.#rate, (input_tokens - this.#overhead) / counted)
  }
}
