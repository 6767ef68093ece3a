import { CircleCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Status } from '#renderer/ui/status.tsx'
import type { Overview, Totals } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { Card } from './card.tsx'
import { useFigures } from './use-figures.ts'

export function TotalsStrip({ totals }: { totals: Totals }): ReactNode {
  const { t } = useTranslation()
  const { count, compact, share, duration } = useFigures()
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
    <dl className="grid grid-cols-5 divide-x rounded-lg border">
      {tiles.map(([id, value, note]) => (
        <div key={id} className="px-3 py-2.5">
          <dt className="text-xs text-muted">{t(`activity.figure.${id}`)}</dt>
          <dd className="text-[22px]/8 font-semibold tracking-tight">{value}</dd>
          <dd className="text-xs text-muted">{note}</dd>
        </div>
      ))}
    </dl>
  )
}

const ROLLING_COLUMNS = ['calls', 'success', 'latencyP95', 'ttftP95', 'tokens'] as const

export function RollingCard({ rolling }: Pick<Overview, 'rolling'>): ReactNode {
  const { t } = useTranslation()
  const { count, compact, share, duration } = useFigures()
  return (
    <Card title={t('activity.rolling.title')} className="col-span-2">
      <table aria-label={t('activity.rolling.title')} className="w-full text-right">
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
              <tr key={span} className="h-7 border-t">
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
    </Card>
  )
}

export function ErrorsCard({ totals }: { totals: Totals }): ReactNode {
  const { t } = useTranslation()
  const { count } = useFigures()
  const errors = (Object.entries(totals.errors) as [ErrorCode, number][]).toSorted(([, a], [, b]) => b - a)
  return (
    <Card title={t('activity.errors.title')}>
      {errors.length === 0 ? (
        <div className="grid h-27 place-items-center">
          <Status tone="good" icon={CircleCheck}>
            {t('activity.errors.none')}
          </Status>
        </div>
      ) : (
        <ul aria-label={t('activity.errors.title')} tabIndex={0} className="h-27 space-y-1 overflow-y-auto">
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
      )}
    </Card>
  )
}
