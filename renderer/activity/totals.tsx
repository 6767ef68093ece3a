import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { cx } from '#renderer/ui/cx.ts'
import type { Outcome, Overview, Totals } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { OnFilter } from './address.ts'
import { Card } from './card.tsx'
import type { ChartId } from './charts.tsx'
import { CacheSaving, SetPriceLink, useSpendNotes } from './spend.tsx'
import { useFigures } from './use-figures.ts'

/** Its `::after` makes the whole tile the button. */
const FIGURE =
  'text-[20px]/7 font-semibold tracking-tight whitespace-nowrap outline-none after:absolute after:inset-0 ' +
  'after:cursor-pointer after:rounded-lg after:outline-accent focus-visible:after:outline-2'

const BAD_OUTCOMES = [
  ['failed', 'text-bad'],
  ['empty', 'text-warn'],
  ['cancelled', 'text-muted'],
] as const

interface TotalsStripProps {
  overview: Overview
  onFilter: OnFilter
  onChart: (chart: ChartId) => void
}

/** A click on a tile shows its chart, and lists the calls behind its figure. */
export function TotalsStrip({ overview: { totals, breakdowns }, onFilter, onChart }: TotalsStripProps): ReactNode {
  const { t } = useTranslation()
  const { count, compact, share, duration, cost } = useFigures()
  const [note = t('activity.spend.allPriced'), ...moreNotes] = useSpendNotes()(totals)
  const badOutcomes = BAD_OUTCOMES.filter(([outcome]) => totals[outcome] > 0)
  const list = (outcome?: Outcome): void => onFilter({ outcome, error_code: undefined, unanswered: undefined })
  const figure = (value: string, chart: ChartId, outcome?: Outcome): ReactNode => (
    <button
      type="button"
      title={[t(`activity.list.${outcome ?? 'all'}`), ...(chart === 'spend' ? moreNotes : [])].join('\n')}
      onClick={() => {
        onChart(chart)
        list(outcome)
      }}
      className={FIGURE}
    >
      {value}
    </button>
  )
  const timed = totals.latency_p50_ms === null ? undefined : 'ok'
  const tiles = [
    [
      'calls',
      figure(count(totals.calls), 'calls'),
      t('activity.note.requests', { count: totals.requests, n: count(totals.requests) }),
    ],
    [
      'success',
      figure(share(totals.success_rate), 'calls', badOutcomes[0]?.[0] ?? 'ok'),
      badOutcomes.length === 0
        ? t('activity.note.noneFailed')
        : badOutcomes.map(([outcome, colour]) => (
            <button
              key={outcome}
              type="button"
              onClick={() => list(outcome)}
              className={cx('relative cursor-pointer font-medium underline underline-offset-2', colour)}
            >
              {t(`activity.note.${outcome}`, { n: compact(totals[outcome]) })}
            </button>
          )),
    ],
    ['latencyP50', figure(duration(totals.latency_p50_ms), 'latency', timed), `p95 ${duration(totals.latency_p95_ms)}`],
    ['ttftP50', figure(duration(totals.ttft_p50_ms), 'ttft', timed), `p95 ${duration(totals.ttft_p95_ms)}`],
    [
      'tokens',
      figure(compact(totals.total_tokens), 'tokens'),
      t('activity.note.cached', { share: share(totals.cached_share) }),
    ],
  ] as const
  return (
    <dl className="flex divide-x overflow-hidden rounded-lg border *:relative *:flex-auto *:px-3 *:py-1.5 *:hover:bg-canvas">
      <div>
        <dt className="text-xs text-muted">{t('activity.figure.spend')}</dt>
        <dd className="flex flex-wrap items-baseline gap-x-2">
          {figure(cost(totals.cost_usd, Boolean(totals.estimated_cost_usd)), 'spend')}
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
          <dd>{value}</dd>
          <dd className="flex flex-wrap gap-x-2 text-xs text-muted">{detail}</dd>
        </div>
      ))}
    </dl>
  )
}

interface ErrorsCardProps {
  totals: Totals
  chosen: string | undefined
  onFilter: OnFilter
}

export function ErrorsCard({ totals, chosen, onFilter }: ErrorsCardProps): ReactNode {
  const { t } = useTranslation()
  const { count } = useFigures()
  const errors = (Object.entries(totals.errors) as [ErrorCode, number][]).toSorted(([, a], [, b]) => b - a)
  return (
    <Card title={t('activity.errors.title')} className="flex flex-col">
      <ul aria-label={t('activity.errors.title')} className="-mx-1.5 min-h-0 grow basis-0 space-y-1 overflow-y-auto">
        {errors.map(([code, calls]) => (
          <li key={code}>
            <button
              type="button"
              aria-pressed={code === chosen}
              title={`${t(`errors.${code}.message`)}\n${code}`}
              onClick={() => onFilter({ error_code: code === chosen ? undefined : code })}
              className="relative flex w-full items-center justify-between gap-2 rounded px-1.5 py-0.5 text-left text-xs -outline-offset-2 hover:bg-hover"
            >
              <span
                className="absolute inset-y-0 left-0 rounded bg-bad/12"
                style={{ width: `${(100 * calls) / totals.failed}%` }}
              />
              <span className="relative min-w-0 *:block *:truncate">
                <span>{t(`errors.${code}.message`)}</span>
                <code className="text-[11px]">{code}</code>
              </span>
              {count(calls)}
            </button>
          </li>
        ))}
      </ul>
    </Card>
  )
}
