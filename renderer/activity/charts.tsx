import { Tabs } from 'radix-ui'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Bar, CartesianGrid, ComposedChart, type DotItemDotProps, Line, Tooltip, XAxis, YAxis } from 'recharts'
import type { Overview } from '#shared/activity.ts'
import { type OnFilter, PERIODS } from './address.ts'
import { RollingTable } from './rolling-table.tsx'
import { useSpendNotes } from './spend.tsx'
import { useFigures } from './use-figures.ts'

const CHARTS = [
  {
    id: 'spend',
    mark: 'bar',
    figure: 'money',
    series: [
      ['exact_cost_usd', 'solid'],
      ['estimated_cost_usd', 'pale'],
    ],
  },
  {
    id: 'calls',
    mark: 'bar',
    figure: 'compact',
    series: [
      ['ok', 'solid'],
      ['failed', 'bad'],
      ['empty', 'warn'],
      ['cancelled', 'edge'],
    ],
  },
  {
    id: 'tokens',
    mark: 'bar',
    figure: 'compact',
    series: [
      ['input_tokens', 'solid'],
      ['output_tokens', 'second'],
    ],
  },
  {
    id: 'latency',
    mark: 'line',
    figure: 'duration',
    series: [
      ['latency_p50_ms', 'solid'],
      ['latency_p95_ms', 'second'],
    ],
  },
  {
    id: 'ttft',
    mark: 'line',
    figure: 'duration',
    series: [
      ['ttft_p50_ms', 'solid'],
      ['ttft_p95_ms', 'second'],
    ],
  },
] as const

export type ChartId = (typeof CHARTS)[number]['id'] | 'rolling'

const COLOURS = {
  solid: 'var(--color-solid)',
  pale: 'color-mix(in oklab, var(--color-solid) 55%, var(--color-surface))',
  second: 'var(--color-second)',
  bad: 'var(--color-bad)',
  warn: 'var(--color-warn)',
  edge: 'var(--color-edge)',
}

const MINUTE_MS = 60_000

/** Below this, the marks on the axis would all read the same. */
const LEAST_CHARTED_USD = 0.001

const AXIS = { tickLine: false, axisLine: false, tick: { fontSize: 11, fill: 'var(--color-muted)' } }

const TOOLTIP_BOX = {
  background: 'var(--color-surface)',
  borderColor: 'var(--color-edge)',
  borderRadius: 8,
  padding: '6px 10px',
  fontSize: 12,
}

/** A line cannot show a value between two gaps, so that one alone gets a dot. */
function loneDot({ cx, cy, index, points, stroke }: DotItemDotProps): ReactNode {
  const alone = cy != null && points[index - 1]?.y == null && points[index + 1]?.y == null
  return alone && <circle cx={cx} cy={cy} r={2} fill={stroke} />
}

const TAB =
  'h-6 rounded-md px-1.5 @4xl:px-2 text-xs font-medium whitespace-nowrap text-muted hover:text-ink aria-selected:bg-hover aria-selected:text-ink'
const PANEL = 'h-21 [@media(height>=50rem)]:h-32'

interface ChartsProps {
  overview: Overview
  wanted: ChartId
  onChart: (chart: ChartId) => void
  onFilter: OnFilter
}

/** One chart at a time, so that the log stays in sight. Spend is offered only where there is some. */
export function Charts({ overview, wanted, onChart, onFilter }: ChartsProps): ReactNode {
  const { t } = useTranslation()
  const { cost_usd, estimated_cost_usd } = overview.totals
  const charts = CHARTS.filter(({ id }) => id !== 'spend' || (cost_usd ?? 0) >= LEAST_CHARTED_USD)
  const chart = wanted === 'rolling' ? undefined : (charts.find(({ id }) => id === wanted) ?? charts[0])
  const isAbsent = (key: string): boolean => (key === 'empty' || key === 'cancelled') && overview.totals[key] === 0
  const legend = chart?.id === 'spend' && !estimated_cost_usd ? [] : chart?.series.filter(([key]) => !isAbsent(key))
  return (
    <Tabs.Root
      value={chart?.id ?? 'rolling'}
      onValueChange={(id) => onChart(id as ChartId)}
      className="min-w-0 rounded-lg border px-3 py-2"
    >
      <div className="mb-1 flex flex-wrap items-center justify-between gap-x-2">
        <Tabs.List aria-label={t('activity.trends')} className="-ml-1.5 flex">
          {charts.map(({ id }) => (
            <Tabs.Trigger key={id} value={id} className={TAB}>
              {t(`activity.figure.${id}`)}
            </Tabs.Trigger>
          ))}
          <Tabs.Trigger value="rolling" className={TAB}>
            {t('activity.rolling.title')}
          </Tabs.Trigger>
        </Tabs.List>
        <ul className="flex gap-2 @4xl:gap-3 text-xs whitespace-nowrap text-muted">
          {legend?.map(([key, colour]) => (
            <li key={key} className="flex items-center gap-1">
              <span className="size-2 rounded-xs" style={{ background: COLOURS[colour] }} />
              {t(`activity.series.${key}`)}
            </li>
          ))}
        </ul>
      </div>
      <Tabs.Content value={chart?.id ?? 'rolling'} tabIndex={-1} className={PANEL}>
        {chart ? (
          <Chart key={chart.id} chart={chart} overview={overview} onFilter={onFilter} />
        ) : (
          <RollingTable rolling={overview.rolling} />
        )}
      </Tabs.Content>
    </Tabs.Root>
  )
}

type ChartProps = Pick<ChartsProps, 'overview' | 'onFilter'> & { chart: (typeof CHARTS)[number] }

function Chart({ chart, overview, onFilter }: ChartProps): ReactNode {
  const { id, mark, figure, series } = chart
  const { t, i18n } = useTranslation()
  const figures = useFigures()
  const notesOn = useSpendNotes()
  const data = overview.series.map((step) => {
    // A step without requests cost nothing, while one without prices cost an unknown amount.
    const cost = step.requests === 0 ? 0 : step.cost_usd
    const estimated = step.estimated_cost_usd ?? cost
    const exact_cost_usd = cost === null ? null : cost - (estimated ?? 0)
    return {
      ...step,
      ok: step.calls - step.failed - step.cancelled - step.empty,
      exact_cost_usd,
      estimated_cost_usd: estimated,
    }
  })
  if (data.every((step) => series.every(([key]) => step[key] === null)))
    return <p className="grid h-full place-items-center text-muted">{t('activity.unreported')}</p>

  const tick = new Intl.DateTimeFormat(
    i18n.language,
    data.length * overview.step_ms > 2 * PERIODS.day
      ? { month: 'short', day: 'numeric' }
      : { timeStyle: overview.step_ms < MINUTE_MS ? 'medium' : 'short', hourCycle: 'h23' },
  )
  function labelOf(at: number): string {
    const step = id === 'spend' && data.find((each) => each.at === at)
    return [figures.instant(at), ...(step && step.unpriced_requests > 0 ? notesOn(step).slice(0, 1) : [])].join(' · ')
  }
  function narrowTo(index: unknown): void {
    const step = index == null ? undefined : data[Number(index)]
    if (step?.calls) onFilter({ from: step.at, to: step.at + overview.step_ms })
  }
  return (
    <ComposedChart
      responsive
      data={data}
      aria-label={t('activity.chart', { title: t(`activity.figure.${id}`) })}
      margin={{ top: 8, right: 20, left: 8 }}
      onClick={({ activeIndex }) => narrowTo(activeIndex)}
      barCategoryGap="12%"
      className="size-full **:cursor-pointer"
    >
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis {...AXIS} dataKey="at" height={22} minTickGap={40} tickFormatter={(at: number) => tick.format(at)} />
      <YAxis
        {...AXIS}
        width="auto"
        tickCount={3}
        interval={0}
        allowDecimals={figure === 'money'}
        tickFormatter={(value: number) => figures[figure](value).replace(' ', '\u00A0')}
      />
      <Tooltip
        isAnimationActive={false}
        filterNull={false}
        separator={'\u2002'}
        itemSorter={({ dataKey }) => series.findIndex(([key]) => key === dataKey)}
        cursor={{ stroke: 'var(--color-muted)' }}
        wrapperStyle={{ zIndex: 20 }}
        contentStyle={TOOLTIP_BOX}
        itemStyle={{ color: 'var(--color-ink)', padding: 0 }}
        labelFormatter={(at) => labelOf(Number(at))}
        formatter={(value) => figures[figure](typeof value === 'number' ? value : null)}
      />
      {series.map(([key, colour]) => {
        const shared = { dataKey: key, name: t(`activity.series.${key}`), isAnimationActive: false }
        return mark === 'bar' ? (
          <Bar key={key} {...shared} stackId={id} fill={COLOURS[colour]} />
        ) : (
          <Line key={key} {...shared} stroke={COLOURS[colour]} strokeWidth={1.5} dot={loneDot} />
        )
      })}
    </ComposedChart>
  )
}
