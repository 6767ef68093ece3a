import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useMoney } from '#renderer/i18n/use-money.ts'
import type { CostTotal } from '#shared/costs.ts'

function kindOf({
  unpriced_requests,
  at_list_price,
  estimated,
}: CostTotal): 'partial' | 'estimated' | 'listPrice' | 'known' {
  if (unpriced_requests > 0) return 'partial'
  if (estimated) return 'estimated'
  return at_list_price ? 'listPrice' : 'known'
}

/** What a reply's requests cost together. It is unset until one has ended. */
export function ReplyCost({ cost }: { cost: CostTotal | undefined }): ReactNode {
  const { t } = useTranslation()
  const money = useMoney()
  if (!cost) return null
  if (cost.usd === null) return cost.unpriced_requests > 0 && <span>{t('reply.cost.unknown')}</span>
  return <span>{t(`reply.cost.${kindOf(cost)}`, { amount: money(cost.usd) })}</span>
}
