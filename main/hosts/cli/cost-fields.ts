import type { RequestRecord } from '#shared/activity.ts'
import { totalCost } from '#shared/costs.ts'

/** What a command's requests cost together, for its JSON. */
export function costFields(requests: readonly RequestRecord[]): { cost_usd: number | null; cost_estimated: boolean } {
  const { usd, estimated, at_list_price, unpriced_requests } = totalCost(requests)
  return { cost_usd: usd, cost_estimated: usd !== null && (estimated || at_list_price || unpriced_requests > 0) }
}
