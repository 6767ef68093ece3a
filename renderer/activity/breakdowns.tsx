import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { cx } from '#renderer/ui/cx.ts'
import type { ActivityFilter, Overview } from '#shared/activity.ts'
import { BREAKDOWNS, type Spend } from '#shared/spend.ts'
import { Card } from './card.tsx'
import { useSpendNotes } from './spend.tsx'
import { useFigures } from './use-figures.ts'

const MAX_ROWS = 50

interface BreakdownsProps {
  overview: Overview
  filter: ActivityFilter
  onFilter: (filter: ActivityFilter) => void
}

/** Who spent it, or where nothing was spent, who made the requests. A click filters, and a second one undoes that. */
export function Breakdowns({ overview: { totals, breakdowns }, filter, onFilter }: BreakdownsProps): ReactNode {
  const { t } = useTranslation()
  const { count, compact, cost } = useFigures()
  const notesOn = useSpendNotes()
  const isMoney = Boolean(totals.cost_usd)
  const sizeOf = (spend: Spend): number => (isMoney ? (spend.cost_usd ?? 0) : spend.requests)
  const unit = (
    <span className="text-xs text-muted">{t(isMoney ? 'activity.figure.spend' : 'activity.breakdown.requests')}</span>
  )
  return (
    <div className="grid grid-cols-3 gap-3">
      {BREAKDOWNS.map((by) => (
        <Card key={by} title={t(`activity.breakdown.${by}`)} aside={unit}>
          <ul
            aria-label={t(`activity.breakdown.${by}`)}
            className="-mx-1.5 max-h-21 space-y-0.5 overflow-y-auto [@media(height>=50rem)]:max-h-35"
          >
            {breakdowns[by].slice(0, MAX_ROWS).map((group) => {
              const { key, requests, cost_usd, unpriced_requests } = group
              const isChosen = filter[by] === key
              const about = [
                key ?? t('activity.breakdown.noToken'),
                t('activity.note.requests', { count: requests, n: count(requests) }),
              ]
              return (
                <li key={key ?? ''}>
                  <button
                    type="button"
                    aria-pressed={isChosen}
                    title={[...about, ...notesOn(group)].join('\n')}
                    onClick={() => onFilter({ ...filter, [by]: isChosen ? undefined : key })}
                    className="relative flex h-6 w-full items-center gap-2 rounded px-1.5 -outline-offset-2 hover:bg-hover"
                  >
                    <span
                      className="absolute inset-y-0 left-0 rounded bg-accent/12"
                      style={{ width: `${(100 * sizeOf(group)) / sizeOf(totals)}%` }}
                    />
                    <span className={cx('relative truncate', key === null && 'text-muted')}>
                      {key ?? t('activity.noToken')}
                    </span>
                    {isChosen && <X size={12} className="relative text-muted" />}
                    <span className="relative min-w-0 flex-1 truncate text-right text-[11px] text-muted">
                      {isMoney &&
                        cost_usd !== null &&
                        unpriced_requests > 0 &&
                        t('activity.breakdown.unpriced', { n: compact(unpriced_requests) })}
                    </span>
                    <span className={cx('relative shrink-0', isMoney && cost_usd === null && 'text-muted')}>
                      {isMoney ? cost(cost_usd, Boolean(group.estimated_cost_usd)) : count(requests)}
                    </span>
                  </button>
                </li>
              )
            })}
            {breakdowns[by].length > MAX_ROWS && (
              <li className="px-1.5 text-xs text-muted">
                {t('activity.breakdown.more', { n: count(breakdowns[by].length - MAX_ROWS) })}
              </li>
            )}
          </ul>
        </Card>
      ))}
    </div>
  )
}
