import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { cx } from '#renderer/ui/cx.ts'
import { Fold } from '#renderer/ui/fold.tsx'
import type { ActivityFilter, Overview } from '#shared/activity.ts'
import { BREAKDOWNS, type Spend } from '#shared/spend.ts'
import type { OnFilter } from './address.ts'
import { Card } from './card.tsx'
import { useSpendNotes } from './spend.tsx'
import { useFigures } from './use-figures.ts'

const MAX_ROWS = 50

/** In a shorter window the breakdowns begin folded, or they would push the log out of sight. */
const TALL_WINDOW = '(height >= 50rem)'

interface BreakdownsProps {
  overview: Overview
  filter: ActivityFilter
  onFilter: OnFilter
}

/** Spend by model, provider and token, or requests where nothing was spent. A click toggles the filter. */
export function Breakdowns({ overview: { totals, breakdowns }, filter, onFilter }: BreakdownsProps): ReactNode {
  const { t } = useTranslation()
  const { count, compact, cost } = useFigures()
  const notesOn = useSpendNotes()
  const folding = useState(() => matchMedia(TALL_WINDOW).matches)
  const shown = BREAKDOWNS.filter((by) => breakdowns[by].length > 1 || filter[by] !== undefined)
  if (shown.length === 0) return null
  const isMoney = Boolean(totals.cost_usd)
  const sizeOf = (spend: Spend): number => (isMoney ? (spend.cost_usd ?? 0) : spend.requests)
  const unit = (
    <span className="text-xs text-muted">{t(isMoney ? 'activity.figure.spend' : 'activity.breakdown.requests')}</span>
  )
  return (
    <Fold
      state={folding}
      className="w-fit px-1 text-xs/5 font-medium text-muted"
      summary={shown.map((by) => t(`activity.breakdown.${by}`)).join(' · ')}
    >
      <div className="mt-1 grid auto-cols-fr grid-flow-col gap-2">
        {shown.map((by) => (
          <Card key={by} title={t(`activity.breakdown.${by}`)} aside={unit}>
            <ul aria-label={t(`activity.breakdown.${by}`)} className="-mx-1.5 max-h-25.5 space-y-0.5 overflow-y-auto">
              {breakdowns[by].slice(0, MAX_ROWS).map((group) => {
                const { key, failed, requests, cost_usd, unpriced_requests } = group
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
                      onClick={() => onFilter({ [by]: isChosen ? undefined : key })}
                      className="relative flex h-6 w-full items-center gap-2 rounded px-1.5 -outline-offset-2 hover:bg-hover"
                    >
                      <span
                        className="absolute inset-y-0 left-0 rounded bg-accent/8"
                        style={{ width: `${(100 * sizeOf(group)) / (sizeOf(totals) || 1)}%` }}
                      />
                      <span className={cx('relative truncate normal-nums', key === null && 'text-muted')}>
                        {key ?? t('activity.none.token')}
                      </span>
                      {isChosen && <X size={12} className="relative text-muted" />}
                      <span className="relative min-w-0 flex-1 truncate text-right text-[11px] text-muted">
                        {isMoney &&
                          cost_usd !== null &&
                          unpriced_requests > 0 &&
                          t('activity.breakdown.unpriced', { n: compact(unpriced_requests) })}
                      </span>
                      {failed > 0 && (
                        <span className="relative shrink-0 text-[11px] text-bad">
                          {t('activity.note.failed', { n: compact(failed) })}
                        </span>
                      )}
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
    </Fold>
  )
}
