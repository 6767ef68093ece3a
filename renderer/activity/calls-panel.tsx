import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Activity, Download, SearchX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { navigate, openPlayground } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Loading } from '#renderer/ui/progress.tsx'
import type { ActivityFilter } from '#shared/activity.ts'
import { CallLog } from './call-log.tsx'
import { Charts } from './charts.tsx'
import { ExportDialog } from './export-dialog.tsx'
import { FilterBar, PERIODS } from './filter-bar.tsx'
import { ErrorsCard, RollingCard, TotalsStrip } from './totals.tsx'

/** Calls also age out of a period, which no event announces. */
const AGEING_MS = 30_000

interface CallsPanelProps {
  filter: ActivityFilter
  onFilter: (filter: ActivityFilter) => void
}

export function CallsPanel({ filter, onFilter }: CallsPanelProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [exporting, setExporting] = useState(false)
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const choices = useQuery({
    queryKey: ['activity', 'choices', workspace],
    queryFn: () => api.activity.choices({ workspace }),
  })
  const overview = useQuery({
    queryKey: ['activity', 'overview', filter],
    queryFn: () => api.activity.overview(filter),
    placeholderData: keepPreviousData,
    refetchInterval: AGEING_MS,
    gcTime: 0,
  })
  const { data } = overview
  const failed = [overview, choices].find(({ error }) => error)
  if (choices.data?.models.length === 0) return <NoCalls />
  return (
    <>
      <FilterBar filter={filter} choices={choices.data} onChange={onFilter}>
        <Button
          icon={Download}
          disabledReason={data?.totals.requests === 0 && t('activity.noMatch.title')}
          onClick={() => setExporting(true)}
        >
          {t('activity.export.open')}
        </Button>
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
      {data?.totals.requests === 0 && (
        <EmptyState icon={SearchX} title={t('activity.noMatch.title')} text={t('activity.noMatch.text')}>
          <Button onClick={() => onFilter({ workspace, period_ms: PERIODS.year })}>
            {t('activity.noMatch.widen')}
          </Button>
        </EmptyState>
      )}
      {data && data.totals.requests > 0 && (
        <div
          ref={setScroller}
          className="@container relative min-h-0 flex-1 scroll-pt-8 overflow-y-auto tabular-nums [overflow-anchor:none]"
        >
          <div
            aria-busy={overview.isPlaceholderData}
            className="space-y-3 p-3 transition-opacity aria-busy:opacity-60 aria-busy:delay-300"
          >
            <TotalsStrip totals={data.totals} />
            <Charts overview={data} />
            <div className="grid grid-cols-3 gap-3">
              <RollingCard rolling={data.rolling} />
              <ErrorsCard totals={data.totals} />
            </div>
          </div>
          <CallLog filter={filter} scroller={scroller} />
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
