import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Activity, Download, SearchX } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { navigate, openPlayground } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Loading } from '#renderer/ui/progress.tsx'
import type { ActivityFilter } from '#shared/activity.ts'
import { callsHref, type CallsView, type OnFilter, PERIODS, viewOf } from './address.ts'
import { Breakdowns } from './breakdowns.tsx'
import { CallDetails } from './call-details.tsx'
import { CallLog } from './call-log.tsx'
import { type ChartId, Charts } from './charts.tsx'
import { ExportDialog } from './export-dialog.tsx'
import { FilterBar } from './filter-bar.tsx'
import { ErrorsCard, TotalsStrip } from './totals.tsx'

/** Calls also age out of a period, which no event announces. */
const REFRESH_MS = 30_000

function show(view: CallsView): void {
  location.hash = callsHref(view)
}

export function CallsPanel({ view: { call, ...filters } }: { view: CallsView }): ReactNode {
  const workspace = useWorkspace()
  // The same object for as long as the filters stay, so that opening a call does not move the log.
  const query = callsHref(filters).split('/')[3]
  const filter = useMemo(() => ({ period_ms: PERIODS.today, ...viewOf(query), workspace }), [query, workspace])
  return (
    <>
      <Calls filter={filter} onFilter={(change) => show({ ...filters, ...change })} />
      {call && <CallDetails key={call} id={call} onClose={() => show(filters)} />}
    </>
  )
}

function Calls({ filter, onFilter }: { filter: ActivityFilter; onFilter: OnFilter }): ReactNode {
  const { t } = useTranslation()
  const { workspace, period_ms, ...narrowing } = filter
  const [exporting, setExporting] = useState(false)
  const [chart, setChart] = useState<ChartId>('spend')
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const choices = useQuery({
    queryKey: ['activity', workspace, 'choices'],
    queryFn: () => api.activity.choices({ workspace }),
  })
  const overview = useQuery({
    queryKey: ['activity', 'overview', filter],
    queryFn: () => api.activity.overview(filter),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  })
  const { data } = overview
  const failed = [overview, choices].find(({ error }) => error)
  const isNarrowed = Object.values(narrowing).some((value) => value !== undefined)
  const isAllOfToday = period_ms === 'today' && !isNarrowed
  if (choices.data?.has_calls === false) return <NoCalls />
  return (
    <>
      <FilterBar
        filter={filter}
        choices={choices.data}
        onFilter={onFilter}
        onClear={isNarrowed ? () => show({ period_ms }) : undefined}
      >
        <Button
          variant="ghost"
          icon={Download}
          aria-label={t('activity.export.open')}
          onClick={() => setExporting(true)}
        />
      </FilterBar>
      {failed && (
        <div className="border-b p-3">
          <ErrorNotice
            error={failed.error}
            action={<Button onClick={() => void failed.refetch()}>{t('common.retry')}</Button>}
          />
        </div>
      )}
      {overview.isPending && <Loading />}
      {data?.totals.calls === 0 && (
        <EmptyState
          icon={SearchX}
          title={t(isAllOfToday ? 'activity.noMatch.today' : 'activity.noMatch.title')}
          text={t(isAllOfToday ? 'activity.noMatch.earlier' : 'activity.noMatch.text')}
        >
          <Button onClick={() => show({ period_ms: isAllOfToday ? PERIODS.week : PERIODS.year })}>
            {t(isAllOfToday ? 'activity.noMatch.week' : 'activity.noMatch.widen')}
          </Button>
        </EmptyState>
      )}
      {data && data.totals.calls > 0 && (
        <div
          ref={setScroller}
          className="@container relative min-h-0 flex-1 scroll-pt-8 overflow-y-auto tabular-nums [overflow-anchor:none]"
        >
          <div
            aria-busy={overview.isPlaceholderData}
            className="space-y-2 p-3 pb-1 transition-opacity aria-busy:opacity-60 aria-busy:delay-300"
          >
            <TotalsStrip overview={data} onFilter={onFilter} onChart={setChart} />
            <div className={cx('grid gap-2', data.totals.failed > 0 && 'grid-cols-3 *:first:col-span-2')}>
              <Charts overview={data} wanted={chart} onChart={setChart} onFilter={onFilter} />
              {data.totals.failed > 0 && (
                <ErrorsCard totals={data.totals} chosen={filter.error_code} onFilter={onFilter} />
              )}
            </div>
            <Breakdowns overview={data} filter={filter} onFilter={onFilter} />
          </div>
          <CallLog
            filter={filter}
            scroller={scroller}
            showsCost={data.totals.cost_usd !== null}
            onOpen={(call) => onFilter({ call })}
          />
        </div>
      )}
      {exporting && <ExportDialog filter={filter} onClose={() => setExporting(false)} />}
    </>
  )
}

function NoCalls(): ReactNode {
  const { t } = useTranslation()
  const canChat = useModels().some(({ kind, in_service }) => kind === 'chat' && in_service)
  return (
    <EmptyState icon={Activity} title={t('activity.empty.title')} text={t('activity.empty.text')}>
      <Button variant="primary" onClick={() => (canChat ? openPlayground() : navigate('models', 'new'))}>
        {t(canChat ? 'models.openPlayground' : 'models.add')}
      </Button>
    </EmptyState>
  )
}
