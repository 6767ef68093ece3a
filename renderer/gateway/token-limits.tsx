import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { cx } from '#renderer/ui/cx.ts'
import { ALERT_SHARE } from '#shared/budgets.ts'
import type { TokenView } from '#shared/gateway.ts'

/** The lines of a token's row that say what it has spent and what it may do. */
export function TokenLimits({ token }: { token: TokenView }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const { models, expires_at, expired } = token
  return (
    <>
      <Spent {...token} />
      {models && (
        <p title={models.join(', ')} className={models.length > 0 ? 'line-clamp-2 text-muted' : 'text-bad'}>
          {models.length > 0 ? t('budgets.row.models', { names: models.join(', ') }) : t('budgets.row.noModels')}
        </p>
      )}
      {expires_at && (
        <p className="text-muted tabular-nums">
          {t(expired ? 'budgets.row.expired' : 'budgets.row.expires', { when: moment(expires_at) })}
        </p>
      )}
    </>
  )
}

function Spent({ budget, spend, last_used_at }: TokenView): ReactNode {
  const { t } = useTranslation()
  const money = useMoney()
  if (!spend) return <p className="text-bad">{t('budgets.row.unreadable')}</p>
  if (!budget && !last_used_at) return null
  const { cost_usd, unpriced_requests } = spend[budget?.per ?? 'day']
  const unpriced = unpriced_requests > 0 && (
    <p className="text-muted">{t('budgets.row.unpriced', { n: unpriced_requests })}</p>
  )
  if (!budget) {
    if (cost_usd === null) return <p className="text-muted">{t('budgets.row.unknown')}</p>
    return (
      <>
        <p className="tabular-nums">{t('budgets.row.today', { spent: money(cost_usd) })}</p>
        {unpriced}
      </>
    )
  }
  const share = Math.min(1, (cost_usd ?? 0) / budget.usd)
  return (
    <>
      <p className="tabular-nums">
        {t(`budgets.row.of.${budget.per}`, { spent: money(cost_usd ?? 0), budget: money(budget.usd) })}
      </p>
      <div aria-hidden className="!my-1.5 h-1.5 overflow-hidden rounded-full bg-line">
        <div
          style={{ width: `${share * 100}%` }}
          className={cx('h-full', share === 1 ? 'bg-bad' : share >= ALERT_SHARE ? 'bg-warn' : 'bg-solid')}
        />
      </div>
      {unpriced}
    </>
  )
}
