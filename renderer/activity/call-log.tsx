import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowUp } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { ActivityFilter, LogRow } from '#shared/activity.ts'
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
  ['latency_ms', 'w-20 text-right'],
  ['ttft_ms', 'w-22 text-right'],
  ['input_tokens', 'w-24 text-right'],
  ['output_tokens', 'w-29 text-right'],
] as const

const CELLS = '*:truncate *:border-b *:pr-3 *:first:pl-5 *:last:pr-5'

/** The end of the page that `scroller` scrolls. Only the rows in view are drawn. */
export function CallLog({ filter, scroller }: { filter: ActivityFilter; scroller: HTMLElement | null }): ReactNode {
  const { t } = useTranslation()
  const { count, duration, instant } = useFigures()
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
      <div className="flex items-baseline gap-3 px-5 pt-2">
        <h2 className="font-medium">{t('activity.log.title')}</h2>
        <p className="text-xs text-muted">{t('activity.log.note')}</p>
      </div>
      <table
        ref={table}
        aria-label={t('activity.log.title')}
        aria-rowcount={hasNextPage ? -1 : rows.length + 1}
        className="w-full table-fixed border-separate border-spacing-0"
      >
        <thead className="sticky top-0 z-10 bg-surface text-left text-xs text-muted">
          <tr aria-rowindex={1} className={`h-8 *:font-medium ${CELLS}`}>
            {COLUMNS.map(([id, look]) => (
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
                  <td title={row.model_name}>
                    {row.model_name} {row.attempt > 1 && <Badge>{t('activity.log.attempt', { n: row.attempt })}</Badge>}
                  </td>
                  <td className="hidden text-muted @4xl:table-cell">{t(`activity.purposes.${row.purpose}`)}</td>
                  <td title={row.error_code ? t(`errors.${row.error_code}.message`) : undefined}>
                    <Outcome row={row} />
                  </td>
                  {[
                    [row.latency_ms, duration] as const,
                    [row.ttft_ms, duration] as const,
                    [row.input_tokens, count] as const,
                    [row.output_tokens, count] as const,
                  ].map(([value, format], column) => (
                    <td key={column} className={value === null ? 'text-right text-muted' : 'text-right'}>
                      {format(value)}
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
