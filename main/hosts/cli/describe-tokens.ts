import type { Period } from '#shared/budgets.ts'
import { isBudgetSpent, type TokenView } from '#shared/gateway.ts'
import { localMinute } from '#shared/local-time.ts'
import { DOLLARS, moneyFormat } from '#shared/money.ts'
import { table } from './table.ts'

const EACH: Record<Period, string> = { day: 'a day', month: 'a month', total: 'in total' }
const SO_FAR: Record<Period, string> = { day: 'today', month: 'this month', total: 'in total' }

const dollars = moneyFormat(DOLLARS)

export function describeTokens(tokens: readonly TokenView[]): string {
  if (tokens.length === 0) return 'No access tokens yet. Add one with `modelbay token create`.'
  return table([
    ['TOKEN', 'SPENT', 'BUDGET', 'MODELS', 'EXPIRES', 'FALLBACK', 'MAPS', 'LAST USED', 'WEB ORIGINS'],
    ...tokens.map((token) => [
      token.name,
      describeSpend(token),
      describeBudget(token),
      token.models ? token.models.join(', ') || 'none left' : 'all',
      token.expires_at ? `${token.expired ? 'expired ' : ''}${localMinute(token.expires_at)}` : 'never',
      token.fallback ?? 'none',
      token.maps.map(({ pattern, target }) => `${pattern}=${target}`).join(', ') || 'none',
      token.last_used_at ? localMinute(token.last_used_at) : 'never',
      token.origins.join(' ') || 'none',
    ]),
  ])
}

function describeSpend({ budget, spend }: TokenView): string {
  if (!spend) return 'unreadable'
  const per = budget?.per ?? 'day'
  const { cost_usd, unpriced_requests } = spend[per]
  const amount = `${cost_usd === null ? 'unknown' : dollars(cost_usd)} ${SO_FAR[per]}`
  return unpriced_requests > 0 ? `${amount} (${unpriced_requests} unpriced)` : amount
}

function describeBudget(token: TokenView): string {
  if (!token.budget) return 'none'
  return `${dollars(token.budget.usd)} ${EACH[token.budget.per]}${isBudgetSpent(token) ? ', spent' : ''}`
}
