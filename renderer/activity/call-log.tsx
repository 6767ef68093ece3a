import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowUp } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { ActivityFilter, CallSummary } from '#shared/activity.ts'
import { OutcomeStatus } from './outcome-status.tsx'
import { useFigures } from './use-figures.ts'
import { useLog } from './use-log.ts'

const ROW_HEIGHT = 32
const READ_AHEAD_ROWS = 40

const COLUMNS = [
  ['started_at', 'w-37'],
  ['caller', 'w-26 @5xl:w-32'],
  ['model', 'w-[21%] @6xl:w-[25%]'],
  ['outcome', ''],
] as const

const FIGURE_COLUMNS = [
  ['duration_ms', 'w-20 text-right'],
  ['ttft_ms', 'hidden w-22 text-right @6xl:table-cell'],
  ['input_tokens', 'hidden w-24 text-right @4xl:table-cell'],
  ['output_tokens', 'hidden w-29 text-right @5xl:table-cell'],
  ['cost_usd', 'w-24 text-right'],
] as const

const CELLS = '*:truncate *:border-b *:pr-3 *:first:pl-5 *:last:pr-5'

interface CallLogProps {
  filter: ActivityFilter
  scroller: HTMLElement | null
  /** Without any prices, the column would say nothing. */
  showsCost: boolean
  onOpen: (call_id: string) => void
}

/** The table of calls, which is the last thing in `scroller`. Only the rows in view are drawn. */
export function CallLog({ filter, scroller, showsCost, onOpen }: CallLogProps): ReactNode {
  const { t } = useTranslation()
  const { count, duration, instant, cost } = useFigures()
  const figureColumns = FIGURE_COLUMNS.filter(([id]) => showsCost || id !== 'cost_usd')
  const formats = { duration_ms: duration, ttft_ms: duration, input_tokens: count, output_tokens: count }
  const table = useRef<HTMLTableElement>(null)
  const [isPaused, setPaused] = useState(false)
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useLog(filter, isPaused)
  const rows = data?.pages.flatMap((page) => page.rows) ?? []
  const top = table.current?.offsetTop ?? 0
  // oxlint-disable-next-line react/incompatible-library -- its results are read here and never memoised
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    overscan: 5,
    onChange: ({ range }) => setPaused(Boolean(range?.startIndex)),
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
                  key={row.call_id}
                  aria-rowindex={index + 2}
                  style={{ height: ROW_HEIGHT }}
                  onClick={() => onOpen(row.call_id)}
                  className={`cursor-pointer hover:bg-canvas ${CELLS}`}
                >
                  <td>
                    <button type="button" aria-haspopup="dialog" className="h-6 rounded text-muted">
                      {instant(row.started_at)}
                    </button>
                  </td>
                  <td className="text-muted">{row.token ?? t(`activity.purposes.${row.purpose}`)}</td>
                  <td title={namesOf(row)} className="normal-nums">
                    {namesOf(row)} {row.warnings && <Badge>{t('activity.log.cut')}</Badge>}
                  </td>
                  {/* A refusal has no figures, so its reason may run into their place. */}
                  <td className={cx(row.requests === 0 && 'overflow-visible! *:w-[calc(100%+5rem)]')}>
                    <CallResult call={row} />
                  </td>
                  {figureColumns.map(([id, look]) => (
                    <td key={id} className={cx(look, row[id] === null && 'text-muted')}>
                      {row.requests > 0 &&
                        (id === 'cost_usd' ? cost(row.cost_usd, row.estimated) : formats[id](row[id]))}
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
      {isPaused && (
        <div className="sticky bottom-12 flex h-0 justify-center">
          <Button icon={ArrowUp} className="-translate-y-1" onClick={() => scroller?.scrollTo({ top })}>
            {t('activity.log.newest')}
          </Button>
        </div>
      )}
    </>
  )
}

/** What was asked for and what answered, such as `fast → haiku`. */
function namesOf({ asked_for, route, model_name }: CallSummary): string {
  const asked = route ?? (asked_for === 'default' && model_name ? null : asked_for)
  return [...new Set([asked, model_name])].filter(Boolean).join(' → ')
}

function CallResult({ call }: { call: CallSummary }): ReactNode {
  const { t } = useTranslation()
  const { count } = useFigures()
  const { outcome, error_code, passed_over, requests, repeats } = call
  const failure = outcome === 'failed' && error_code ? t(`errors.${error_code}.message`) : undefined
  return (
    <span title={failure} className="flex items-center gap-1.5 *:min-w-0">
      <OutcomeStatus outcome={outcome} text={failure} />
      {repeats > 1 && <Badge>×{count(repeats)}</Badge>}
      {passed_over.length > 0 && <Badge accent>{t('activity.log.failedOver')}</Badge>}
      {passed_over.length === 0 && requests > 1 && (
        <Badge accent>{t('activity.note.requests', { count: requests, n: count(requests) })}</Badge>
      )}
    </span>
  )
}
