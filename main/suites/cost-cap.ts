import { costOf } from '#main/pricing/cost.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { roundCost } from '#shared/costs.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { Callee } from './plan.ts'

/** For a model whose longest reply is not known. */
const USUAL_MAX_OUTPUT_TOKENS = 32_000

/** What a model's bills have shown so far. */
interface Bills {
  longest_output: number
  /** The most that a call has cost beyond our own estimate, as with a hidden prompt or a seller's markup. */
  excess_usd: number
}

/**
 * The most that a run may spend. Calls run in parallel only while the cap covers the longest reply of each.
 * Closer to the cap they run one at a time, so only the last reply can exceed it, if it is unusually long.
 */
export class CostCap {
  isReached = false
  readonly #max_usd: number
  readonly #underWay = new Map<Promise<unknown>, number>()
  readonly #bills = new Map<string, Bills>()
  #spent_usd = 0

  constructor(max_usd: number) {
    this.#max_usd = max_usd
  }

  charge(model: Callee, request: ModelRequest, { cost_usd, output_tokens, status }: RequestRecord): void {
    // A request that was neither refused nor priced may still be billed.
    this.#spent_usd += cost_usd ?? (status === null ? this.#likelyCost(model, request) : 0)
    const { longest_output = 0, excess_usd = 0 } = this.#bills.get(model.id) ?? {}
    this.#bills.set(model.id, {
      longest_output: Math.max(longest_output, output_tokens ?? 0),
      excess_usd: Math.max(excess_usd, (cost_usd ?? 0) - listedCost(model, request, output_tokens ?? 0)),
    })
  }

  /** Gives undefined, without calling, once the cap is reached. `call` charges what it costs before it ends. */
  async spend<Result>(model: Callee, request: ModelRequest, call: () => Promise<Result>): Promise<Result | undefined> {
    const most = (): number => listedCost(model, request) + (this.#bills.get(model.id)?.excess_usd ?? 0)
    while (this.#underWay.size > 0 && !this.#hasRoomFor(most()))
      await Promise.race(this.#underWay.keys()).catch(() => {})
    if ((this.isReached ||= !this.#hasRoomFor(this.#likelyCost(model, request)))) return undefined
    const calling: Promise<Result> = call().finally(() => this.#underWay.delete(calling))
    // A model's price may be wrong, so no other call begins until the model's first call has been billed.
    this.#underWay.set(calling, this.#bills.has(model.id) || most() === 0 ? most() : Infinity)
    return calling
  }

  #likelyCost(model: Callee, request: ModelRequest): number {
    const { longest_output = 0, excess_usd = 0 } = this.#bills.get(model.id) ?? {}
    return listedCost(model, request, longest_output) + excess_usd
  }

  #hasRoomFor(usd: number): boolean {
    const promised = [...this.#underWay.values()].reduce((sum, most) => sum + most, this.#spent_usd)
    return roundCost(promised + usd) <= this.#max_usd
  }
}

/**
 * For a route, at its most expensive member's price. Without `output`, the reply is the longest that the model may
 * give.
 */
function listedCost({ members }: Callee, request: ModelRequest, output?: number): number {
  const input_tokens = estimateTokens(request)
  const costs = members.map(({ max_output_tokens, facts: { price, max_output } }) => {
    const output_tokens = output ?? max_output_tokens ?? max_output?.value ?? USUAL_MAX_OUTPUT_TOKENS
    return price ? costOf(price.value, { input_tokens, output_tokens }) : 0
  })
  return Math.max(...costs)
}
