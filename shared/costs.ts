// What several requests cost together, such as those behind one answer.
import type { RequestRecord } from './activity.ts'

export interface CostTotal {
  /** Null is unknown. */
  usd: number | null
  /** Some tokens were estimated. */
  estimated: boolean
  /** Some were priced at the model's list price, which this provider may not charge. */
  at_list_price: boolean
  /** How many requests `usd` leaves out. */
  unpriced_requests: number
}

/** To whole billionths of a dollar, so that sums are exact. */
export function roundCost(usd: number): number {
  return Math.round(usd * 1e9) / 1e9
}

export function totalCost(
  requests: readonly Pick<RequestRecord, 'cost_usd' | 'cost_source' | 'estimated' | 'status'>[],
): CostTotal {
  const sum = requests.reduce((total, { cost_usd }) => total + (cost_usd ?? 0), 0)
  // A refused request costs nothing, so it leaves nothing out.
  const unpriced_requests = requests.filter(({ cost_usd, status }) => cost_usd === null && status === null).length
  const isKnown = sum > 0 || (unpriced_requests === 0 && requests.some(({ cost_usd }) => cost_usd !== null))
  return {
    usd: isKnown ? roundCost(sum) : null,
    estimated: requests.some(({ estimated }) => estimated),
    at_list_price: requests.some(({ cost_usd, cost_source }) => cost_usd && cost_source === 'list_price'),
    unpriced_requests,
  }
}
