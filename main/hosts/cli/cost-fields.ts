import type { RequestRecord } from '#shared/activity.ts'
import { type CostTotal, totalCost } from '#shared/costs.ts'

interface CostFields {
  cost_usd: number | null
  cost_estimated: boolean
}

/** What a command's requests cost together, for its JSON. */
export function costFields(requests: readonly RequestRecord[]): CostFields {
  return costFieldsOf(totalCost(requests))
}

export function costFieldsOf({ usd, estimated, at_list_price, unpriced_requests }: CostTotal): CostFields {
  return { cost_usd: usd, cost_estimated: usd !== null && (estimated || at_list_price || unpriced_requests > 0) }
}
