import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { hrefOf } from '#renderer/core/route.ts'
import type { Overview } from '#shared/activity.ts'
import type { Spend } from '#shared/spend.ts'
import { useFigures } from './use-figures.ts'

/** Says what a cost leaves out, and how much of it is estimated. */
export function useSpendNotes(): (spend: Spend) => string[] {
  const { t } = useTranslation()
  const { count, money } = useFigures()
  return ({ cost_usd, unpriced_requests: unpriced, estimated_cost_usd: estimated }) => {
    if (cost_usd === null) return unpriced > 0 ? [t('activity.spend.nonePriced')] : []
    return [
      ...(unpriced > 0 ? [t('activity.spend.unpriced', { count: unpriced, n: count(unpriced) })] : []),
      ...(estimated ? [t('activity.spend.estimated', { amount: money(estimated) })] : []),
    ]
  }
}

export function CacheSaving({ usd }: { usd: number }): ReactNode {
  const { t } = useTranslation()
  const { money } = useFigures()
  return t(usd < 0 ? 'activity.spend.lost' : 'activity.spend.saved', { amount: money(Math.abs(usd)) })
}

/** Links to the model with the most unpriced requests, among those that still have no price. */
export function SetPriceLink({ groups }: { groups: Overview['breakdowns']['model'] }): ReactNode {
  const { t } = useTranslation()
  const priceless = new Map(
    useModels().flatMap((model) => (model.supported && !model.facts.price ? [[model.name, model]] : [])),
  )
  const [model] = groups
    .filter(({ unpriced_requests }) => unpriced_requests > 0)
    .toSorted((a, b) => b.unpriced_requests - a.unpriced_requests)
    .flatMap(({ key }) => priceless.get(key ?? '') ?? [])
  return (
    model && (
      <a
        href={hrefOf('models', 'edit', model.id)}
        title={t('activity.spend.setPriceFor', { name: model.name })}
        className="relative font-medium whitespace-nowrap text-accent hover:underline"
      >
        {t('activity.spend.setPrice')}
      </a>
    )
  )
}
