import type { Spend } from '#shared/budgets.ts'
import { DOLLARS, moneyFormat } from '#shared/money.ts'
import { counted } from '../words.ts'

const HOW_TO_PRICE = 'Give a model a price with `modelbay edit NAME --price input=3,output=15`.'

/** The last line of a run that has made requests. */
export function describeCost(
  { cost_usd, unpriced_requests, requests }: Spend & { requests: number },
  budget_usd: number | undefined,
): string {
  const made = counted(requests, 'request')
  if (cost_usd === null) return `Modelbay: the cost of this run's ${made} is unknown. ${HOW_TO_PRICE}`
  const dollars = moneyFormat(DOLLARS)
  const ofBudget = budget_usd === undefined ? '' : ` of its ${dollars(budget_usd)} budget`
  return [
    `Modelbay: this run cost ${dollars(cost_usd)}${ofBudget}, in ${made}.`,
    ...(unpriced_requests > 0 ? [`That leaves out ${counted(unpriced_requests, 'request')} of unknown cost.`] : []),
    ...(cost_usd >= (budget_usd ?? Infinity) ? ['The budget is spent.'] : []),
  ].join(' ')
}
