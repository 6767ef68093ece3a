import { useMutation, type UseMutationResult, useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { QUERIES, queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { JobSummary, JobView } from '#shared/jobs.ts'

type Kind = JobSummary['kind']
type JobOf<K extends Kind> = JobView<Extract<JobSummary, { kind: K }>>

/** The workspace's jobs of one kind, oldest first. The core keeps them, so they survive a reload. */
export function useJobs<K extends Kind>(kind: K): JobOf<K>[] {
  const { data } = useSuspenseQuery(QUERIES.jobs(useWorkspace()))
  return data.filter((job): job is JobOf<K> => job.summary.kind === kind)
}

/** What a job has yet to do with a model that its own test does not show. */
export type PendingTask = 'queued' | 'replacing'

function pendingByModel(jobs: JobView[]): Map<string, PendingTask> {
  const pending = new Map<string, PendingTask>()
  for (const { tasks, summary } of jobs) {
    // These are not tests, and show their progress elsewhere.
    if (summary.kind === 'inspection' || summary.kind === 'suite') continue
    for (const { model_id, status } of tasks) {
      if (status === 'running' && summary.kind === 'replacement') pending.set(model_id, 'replacing')
      else if (status === 'queued' && !pending.has(model_id)) pending.set(model_id, 'queued')
    }
  }
  return pending
}

/** By model id. It does not suspend, so that a table need not wait for it. */
export function usePendingTasks(): Map<string, PendingTask> | undefined {
  return useQuery({ ...QUERIES.jobs(useWorkspace()), select: pendingByModel }).data
}

/** Clears the summaries on screen, to make way for a new test's. */
export async function dismissEndedTests(workspace: string): Promise<void> {
  const jobs = queryClient.getQueryData<JobView[]>(QUERIES.jobs(workspace).queryKey) ?? []
  const ended = jobs.filter(({ status, summary }) => status !== 'running' && summary.kind === 'test')
  await Promise.all(ended.map(({ id }) => api.jobs.dismiss({ workspace, id })))
}

/** Shows a job that was just started without waiting for its event. If the event came first, its news is kept. */
export function rememberJob(workspace: string, started: JobView): void {
  queryClient.setQueryData<JobView[]>(QUERIES.jobs(workspace).queryKey, (jobs) =>
    !jobs || jobs.some(({ id }) => id === started.id) ? jobs : [...jobs, started],
  )
}

export function useJobAction(id: string): UseMutationResult<void, Error, 'stop' | 'dismiss'> {
  const workspace = useWorkspace()
  return useMutation({
    mutationFn: (action) => api.jobs[action]({ workspace, id }),
    onSuccess: () => void queryClient.invalidateQueries({ queryKey: QUERIES.jobs(workspace).queryKey }),
  })
}
