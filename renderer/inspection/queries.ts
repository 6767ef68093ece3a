import { useQuery, type UseQueryOptions, useSuspenseQueries } from '@tanstack/react-query'
import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { QUERIES, useSettings } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { InspectionProgress, InspectionSummary, PastInspection } from '#shared/inspection.ts'
import type { JobView, TaskView } from '#shared/jobs.ts'
import type { ModelView } from '#shared/models.ts'
import { cardOf, type ReportCard } from '#shared/report-card.ts'
import { ReportWording } from '#shared/report-wording.ts'

/** A model's part in an inspection job. */
export interface InspectionTask extends TaskView {
  job: JobView<InspectionSummary>
  progress: InspectionProgress
}

export const isUnderWay = (task?: TaskView): boolean => task?.status === 'queued' || task?.status === 'running'

function latestTasks(jobs: JobView[]): Map<string, InspectionTask> {
  const tasks = new Map<string, InspectionTask>()
  for (const { summary, ...job } of jobs) {
    if (summary.kind !== 'inspection') continue
    for (const task of job.tasks) {
      const progress = summary.progress[task.model_id]
      if (progress) tasks.set(task.model_id, { ...task, progress, job: { ...job, summary } })
    }
  }
  return tasks
}

/** Each model's latest inspection task, by model id. The core keeps jobs, so they survive a reload. */
export function useInspectionTasks(): Map<string, InspectionTask> | undefined {
  return useQuery({ ...QUERIES.jobs(useWorkspace()), select: latestTasks }).data
}

const historyQuery = (
  workspace: string,
  id: string,
): Pick<UseQueryOptions<PastInspection[]>, 'queryKey'> & { queryFn: () => Promise<PastInspection[]> } => ({
  queryKey: ['models', workspace, 'inspections', id],
  queryFn: () => api.inspections.list({ workspace, id }),
})

/** Each model's inspections, newest first. */
export function useHistories(models: ModelView[]): PastInspection[][] {
  const workspace = useWorkspace()
  return useSuspenseQueries({ queries: models.map(({ id }) => historyQuery(workspace, id)) }).map(({ data }) => data)
}

const toSet = (ids: string[]): Set<string> => new Set(ids)

/** It does not suspend, and reads nothing for a model that was never inspected, so every row of a table can ask. */
export function useCard(id: string): ReportCard | null {
  const workspace = useWorkspace()
  const { data: inspected } = useQuery({
    queryKey: ['models', workspace, 'inspected'],
    queryFn: () => api.inspections.inspected({ workspace }),
    select: toSet,
  })
  return useQuery({ ...historyQuery(workspace, id), select: cardOf, enabled: inspected?.has(id) ?? false }).data ?? null
}

export function useWording(): ReportWording {
  const { language } = useTranslation().i18n
  const { currency, currency_rate } = useSettings()
  return useMemo(() => new ReportWording(language, { currency, currency_rate }), [language, currency, currency_rate])
}

/** Why a model cannot be inspected, if it cannot. */
export function useObstacle(): (model: ModelView) => string | false {
  const { t } = useTranslation()
  return ({ kind, supported, trust_status }) => {
    if (kind !== 'chat') return t('inspection.why.embedding')
    if (!supported) return t('models.why.unsupported')
    return trust_status === 'unverified' && t('inspection.why.untested')
  }
}
