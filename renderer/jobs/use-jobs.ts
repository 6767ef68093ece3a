import { useMutation, type UseMutationResult, useSuspenseQuery } from '@tanstack/react-query'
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
