// The jobs that belong to one provider: the test of its new models, and Test and replace.
import { useModels } from '#renderer/core/queries.ts'
import { rememberJob, useJobs } from '#renderer/jobs/use-jobs.ts'
import { api } from '#renderer/transport.ts'
import type { JobView, ReplacementSummary, TestSummary } from '#shared/jobs.ts'
import type { ModelView } from '#shared/models.ts'

export function useModelsOf(providerId?: string): ModelView[] {
  return useModels().filter(({ provider_id }) => provider_id === providerId)
}

/** The latest job that tests and enables this provider's models and no others. */
export function useTestJob(providerId?: string): JobView<TestSummary> | undefined {
  const providerOf = new Map(useModels().map(({ id, provider_id }) => [id, provider_id]))
  return useJobs('test').findLast(({ summary, tasks }) => {
    const providers = new Set(tasks.flatMap(({ model_id }) => providerOf.get(model_id) ?? []))
    return summary.enables && providers.size === 1 && providers.has(providerId ?? '')
  })
}

export function useReplacementJob(providerId: string): JobView<ReplacementSummary> | undefined {
  return useJobs('replacement').findLast(({ summary }) => summary.provider_id === providerId)
}

/** Tests the models, and puts those that pass in service. An `earlier` job's summary is dismissed. */
export async function startTest(workspace: string, models: { id: string }[], earlier?: JobView): Promise<void> {
  const ids = models.map(({ id }) => id)
  if (ids.length === 0) return
  rememberJob(workspace, await api.verification.startMany({ workspace, ids, enable: true }))
  await dismiss(workspace, earlier)
}

export async function dismiss(workspace: string, job?: JobView): Promise<void> {
  if (job) await api.jobs.dismiss({ workspace, id: job.id })
}
