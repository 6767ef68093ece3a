import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { cx } from '#renderer/ui/cx.ts'
import type { Overview, Totals } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { Card } from './card.tsx'
import { CacheSaving, SetPriceLink, useSpendNotes } from './spend.tsx'
import { useFigures } from './use-figures.ts'

const FIGURE = 'text-[22px]/8 font-semibold tracking-tight whitespace-nowrap'

export function TotalsStrip({ overview: { totals, breakdowns } }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { count, compact, share, duration, cost } = useFigures()
  const [note = t('activity.spend.allPriced'), ...moreNotes] = useSpendNotes()(totals)
  const tiles = [
    ['calls', count(totals.calls), t('activity.note.requests', { count: totals.requests, n: count(totals.requests) })],
    [
      'success',
      share(totals.success_rate),
      t('activity.note.outcomes', { failed: compact(totals.failed), cancelled: compact(totals.cancelled) }),
    ],
    ['latencyP50', duration(totals.latency_p50_ms), `p95 ${duration(totals.latency_p95_ms)}`],
    ['ttftP50', duration(totals.ttft_p50_ms), `p95 ${duration(totals.ttft_p95_ms)}`],
    ['tokens', compact(totals.total_tokens), t('activity.note.cached', { share: share(totals.cached_share) })],
  ] as const
  return (
    <dl className="flex divide-x rounded-lg border *:flex-auto *:px-3 *:py-2">
      <div>
        <dt className="text-xs text-muted">{t('activity.figure.spend')}</dt>
        <dd className="flex flex-wrap items-baseline gap-x-2">
          <span title={moreNotes[0]} className={FIGURE}>
            {cost(totals.cost_usd, Boolean(totals.estimated_cost_usd))}
          </span>
          {totals.cache_saving_usd ? (
            <span className={cx('text-xs', totals.cache_saving_usd > 0 ? 'text-good' : 'text-muted')}>
              <CacheSaving usd={totals.cache_saving_usd} />
            </span>
          ) : null}
        </dd>
        <dd className="flex flex-wrap gap-x-2 text-xs text-muted">
          {note} <SetPriceLink groups={breakdowns.model} />
        </dd>
      </div>
      {tiles.map(([id, value, detail]) => (
        <div key={id} className={cx(id === 'ttftP50' && 'hidden @5xl:block')}>
          <dt className="text-xs text-muted">{t(`activity.figure.${id}`)}</dt>
          <dd className={FIGURE}>{value}</dd>
          <dd className="text-xs text-muted">{detail}</dd>
        </div>
      ))}
    </dl>
  )
}

const ROLLING_COLUMNS = ['calls', 'success', 'latencyP95', 'ttftP95', 'tokens'] as const

export function RollingTable({ rolling }: Pick<Overview, 'rolling'>): ReactNode {
  const { t } = useTranslation()
  const { count, compact, share, duration } = useFigures()
  return (
    <table aria-label={t('activity.rolling.title')} className="size-full text-right">
      <thead className="text-xs text-muted">
        <tr className="h-6 *:font-normal">
          <th className="text-left">{t('activity.period')}</th>
          {ROLLING_COLUMNS.map((id) => (
            <th key={id}>{t(`activity.figure.${id}`)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {(['5m', '15m', '60m'] as const).map((span) => {
          const totals = rolling[span]
          return (
            <tr key={span} className="border-t">
              <th scope="row" className="text-left font-normal">
                {t(`activity.rolling.${span}`)}
              </th>
              <td>{count(totals.calls)}</td>
              <td>{share(totals.success_rate)}</td>
              <td>{duration(totals.latency_p95_ms)}</td>
              <td>{duration(totals.ttft_p95_ms)}</td>
              <td>{compact(totals.total_tokens)}</td>
            </tr>
          )
        })}
      </tbody>
    </table>
  )
}

export function ErrorsCard({ totals }: { totals: Totals }): ReactNode {
  const { t } = useTranslation()
  const { count } = useFigures()
  const errors = (Object.entries(totals.errors) as [ErrorCode, number][]).toSorted(([, a], [, b]) => b - a)
  return (
    <Card title={t('activity.errors.title')} className="flex flex-col">
      <ul
        aria-label={t('activity.errors.title')}
        tabIndex={0}
        className="min-h-0 grow basis-0 space-y-1 overflow-y-auto"
      >
        {errors.map(([code, calls]) => (
          <li key={code} className="relative flex items-center justify-between gap-2 px-1.5 py-0.5 text-xs">
            <span
              className="absolute inset-y-0 left-0 rounded bg-bad/12"
              style={{ width: `${(100 * calls) / totals.failed}%` }}
            />
            <span className="relative min-w-0">
              {t(`errors.${code}.message`)}
              <code title={code} className="block truncate text-[11px]">
                {code}
              </code>
            </span>
            {count(calls)}
          </li>
        ))}
      </ul>
    </Card>
  )
}
