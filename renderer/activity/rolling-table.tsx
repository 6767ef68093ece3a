import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Overview } from '#shared/activity.ts'
import { useFigures } from './use-figures.ts'

const ROLLING_COLUMNS = ['calls', 'success', 'latencyP95', 'ttftP95', 'tokens'] as const

export function RollingTable({ rolling }: Pick<Overview, 'rolling'>): ReactNode {
  const { t } = useTranslation()
  const { count, compact, share, duration } = useFigures()
  return (
    <table aria-label={t('activity.rolling.title')} className="size-full text-right">
      <thead className="text-xs text-muted">
        <tr className="*:font-normal">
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
