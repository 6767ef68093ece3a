import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowUp, Download } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { ActivityFilter, LogRow } from '#shared/activity.ts'
import { isEstimate } from '#shared/spend.ts'
import { Outcome, RequestDetail } from './request-detail.tsx'
import { useFigures } from './use-figures.ts'
import { useLog } from './use-log.ts'

const ROW_HEIGHT = 32
const READ_AHEAD_ROWS = 40

const COLUMNS = [
  ['started_at', 'w-37'],
  ['model', ''],
  ['purpose', 'hidden w-32 @4xl:table-cell'],
  ['outcome', 'w-31'],
] as const

const FIGURE_COLUMNS = [
  ['latency_ms', 'w-20 text-right'],
  ['ttft_ms', 'hidden w-22 text-right @4xl:table-cell'],
  ['input_tokens', 'w-24 text-right'],
  ['output_tokens', 'w-29 text-right'],
  ['cost_usd', 'w-28 text-right'],
] as const

const CELLS = '*:truncate *:border-b *:pr-3 *:first:pl-5 *:last:pr-5'

interface CallLogProps {
  filter: ActivityFilter
  scroller: HTMLElement | null
  /** Without any prices, the column would say nothing. */
  showsCost: boolean
  onExport: () => void
}

/** The end of the page that `scroller` scrolls. Only the rows in view are drawn. */
export function CallLog({ filter, scroller, showsCost, onExport }: CallLogProps): ReactNode {
  const { t } = useTranslation()
  const { count, duration, instant, cost } = useFigures()
  const figureColumns = FIGURE_COLUMNS.filter(([id]) => showsCost || id !== 'cost_usd')
  const formats = { latency_ms: duration, ttft_ms: duration, input_tokens: count, output_tokens: count }
  const table = useRef<HTMLTableElement>(null)
  const [opened, setOpened] = useState<LogRow>()
  const [held, setHeld] = useState(false)
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useLog(filter, held)
  const rows = data?.pages.flatMap((page) => page.rows) ?? []
  const top = table.current?.offsetTop ?? 0
  // oxlint-disable-next-line react/incompatible-library -- its results are read here and never memoised
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    overscan: 5,
    onChange: ({ range }) => setHeld(Boolean(range?.startIndex)),
  })
  const items = virtualizer.getVirtualItems()
  const wantsMore = hasNextPage && !isFetching && !error && (items.at(-1)?.index ?? 0) > rows.length - READ_AHEAD_ROWS
  useEffect(() => {
    if (wantsMore) void fetchNextPage()
  }, [wantsMore, fetchNextPage])
  // A new filter's rows are shown from their top.
  useEffect(() => {
    scroller?.scrollTo({ top: Math.min(scroller.scrollTop, table.current?.offsetTop ?? 0) })
  }, [scroller, filter])

  return (
    <>
      <div className="flex items-center gap-3 pr-2 pl-5">
        <h2 className="font-medium">{t('activity.log.title')}</h2>
        <p className="text-xs text-muted">{t('activity.log.note')}</p>
        <Button variant="ghost" icon={Download} className="ml-auto" onClick={onExport}>
          {t('activity.export.open')}
        </Button>
      </div>
      <table
        ref={table}
        aria-label={t('activity.log.title')}
        aria-rowcount={hasNextPage ? -1 : rows.length + 1}
        className="w-full table-fixed border-separate border-spacing-0"
      >
        <thead className="sticky top-0 z-10 bg-surface text-left text-xs text-muted">
          <tr aria-rowindex={1} className={`h-8 *:font-medium ${CELLS}`}>
            {[...COLUMNS, ...figureColumns].map(([id, look]) => (
              <th key={id} className={look}>
                {t(`activity.field.${id}`)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: (items[0]?.index ?? 0) * ROW_HEIGHT }} />
          {items.map(({ index }) => {
            const row = rows[index]
            return (
              row && (
                <tr
                  key={row.id}
                  aria-rowindex={index + 2}
                  style={{ height: ROW_HEIGHT }}
                  onClick={() => setOpened(row)}
                  className={`cursor-pointer hover:bg-canvas ${CELLS}`}
                >
                  <td>
                    <button type="button" aria-haspopup="dialog" className="h-6 rounded text-muted">
                      {instant(row.started_at)}
                    </button>
                  </td>
                  <td title={[row.model_name, row.reported_model].filter(Boolean).join(' · ')}>
                    {row.model_name} {row.attempt > 1 && <Badge>{t('activity.log.attempt', { n: row.attempt })}</Badge>}{' '}
                    {row.warnings && <Badge>{t('activity.log.cut')}</Badge>}
                  </td>
                  <td className="hidden text-muted @4xl:table-cell">{t(`activity.purposes.${row.purpose}`)}</td>
                  <td title={row.error_code ? t(`errors.${row.error_code}.message`) : undefined}>
                    <Outcome row={row} />
                  </td>
                  {figureColumns.map(([id, look]) => (
                    <td key={id} className={cx(look, row[id] === null && 'text-muted')}>
                      {id === 'cost_usd' ? cost(row.cost_usd, isEstimate(row)) : formats[id](row[id])}
                    </td>
                  ))}
                </tr>
              )
            )
          })}
          <tr aria-hidden style={{ height: (rows.length - 1 - (items.at(-1)?.index ?? -1)) * ROW_HEIGHT }} />
        </tbody>
      </table>
      {error && (
        <div className="p-3">
          <ErrorNotice error={error} action={<Button onClick={() => void refetch()}>{t('common.retry')}</Button>} />
        </div>
      )}
      {held && (
        <div className="sticky bottom-12 flex h-0 justify-center">
          <Button icon={ArrowUp} className="-translate-y-1" onClick={() => scroller?.scrollTo({ top })}>
            {t('activity.log.newest')}
          </Button>
        </div>
      )}
      {opened && <RequestDetail row={opened} onClose={() => setOpened(undefined)} />}
    </>
  )
}
