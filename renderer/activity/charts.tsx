import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Bar, CartesianGrid, ComposedChart, type DotItemDotProps, Line, Tooltip, XAxis, YAxis } from 'recharts'
import type { Overview } from '#shared/activity.ts'
import { Card } from './card.tsx'
import { PERIODS } from './filter-bar.tsx'
import { useFigures } from './use-figures.ts'

const CHARTS = [
  {
    id: 'calls',
    mark: 'bar',
    figure: 'compact',
    series: [
      ['ok', 'solid'],
      ['failed', 'bad'],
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

const COLOURS = {
  solid: 'var(--color-solid)',
  second: 'var(--color-second)',
  bad: 'var(--color-bad)',
  edge: 'var(--color-edge)',
}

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

export function Charts({ overview: { series: steps, step_ms } }: { overview: Overview }): ReactNode {
  const { t, i18n } = useTranslation()
  const figures = useFigures()
  const data = steps.map((step) => ({ ...step, ok: step.calls - step.failed - step.cancelled }))
  const tick = new Intl.DateTimeFormat(
    i18n.language,
    steps.length * step_ms > 2 * PERIODS.day
      ? { month: 'short', day: 'numeric' }
      : { timeStyle: 'short', hourCycle: 'h23' },
  )
  return (
    <div className="grid grid-cols-2 gap-3">
      {CHARTS.map(({ id, mark, figure, series }) => {
        const title = t(`activity.figure.${id}`)
        const legend = (
          <ul className="flex gap-3 text-xs whitespace-nowrap text-muted">
            {series.map(([key, colour]) => (
              <li key={key} className="flex items-center gap-1.5">
                <span className="size-2 rounded-xs" style={{ background: COLOURS[colour] }} />
                {t(`activity.series.${key}`)}
              </li>
            ))}
          </ul>
        )
        return (
          <Card key={id} title={title} aside={legend}>
            {data.every((step) => series.every(([key]) => step[key] === null)) ? (
              <p className="grid h-28 place-items-center text-muted">{t('activity.unreported')}</p>
            ) : (
              <ComposedChart
                responsive
                data={data}
                aria-label={t('activity.chart', { title })}
                margin={{ top: 8, right: 12 }}
                barCategoryGap="12%"
                className="h-28 w-full"
              >
                <CartesianGrid vertical={false} stroke="var(--color-line)" />
                <XAxis
                  {...AXIS}
                  dataKey="at"
                  height={20}
                  minTickGap={40}
                  tickFormatter={(at: number) => tick.format(at)}
                />
                <YAxis
                  {...AXIS}
                  width={56}
                  tickCount={3}
                  interval={0}
                  allowDecimals={false}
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
                  labelFormatter={(at) => figures.instant(Number(at))}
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
            )}
          </Card>
        )
      })}
    </div>
  )
}
