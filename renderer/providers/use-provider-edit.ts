import { useMutation } from '@tanstack/react-query'
import { useEffect, useEffectEvent } from 'react'
import { rememberProvider } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { rememberJob } from '#renderer/jobs/use-jobs.ts'
import { api } from '#renderer/transport.ts'
import type { JobView, ReplacementSummary } from '#shared/jobs.ts'
import type { ProviderPatch } from '#shared/providers.ts'
import { dismiss, useReplacementJob } from './jobs.ts'

export interface ProviderEdit {
  /** With `tested`, by Test and replace. */
  send: (edit: { patch: ProviderPatch; tested: boolean }) => void
  /** The Test and replace that this edit started, or one that was running already. */
  job?: JobView<ReplacementSummary>
  isPending: boolean
  /** Why the core would neither save nor test the edit. */
  refusal: Error | null
}

/** Calls `onSaved` once the edit is stored, at once or when its tests have passed. */
export function useProviderEdit(id: string, onSaved: () => void): ProviderEdit {
  const workspace = useWorkspace()
  const latest = useReplacementJob(id)
  const { mutate, data, isPending, error } = useMutation({
    async mutationFn({ patch, tested }: Parameters<ProviderEdit['send']>[0]) {
      const started = tested ? await api.providers.replace({ workspace, id, patch }) : undefined
      if (started) rememberJob(workspace, started)
      else rememberProvider(workspace, await api.providers.edit({ workspace, id, patch }))
      await dismiss(workspace, latest)
      return { job_id: started?.id }
    },
  })
  const isOwn = latest !== undefined && latest.id === data?.job_id
  const isSaved = isOwn ? latest.summary.saved : data !== undefined && data.job_id === undefined
  const reportSaved = useEffectEvent(onSaved)
  useEffect(() => {
    if (isSaved) reportSaved()
  }, [isSaved])
  return { send: mutate, job: isOwn || latest?.status === 'running' ? latest : undefined, isPending, refusal: error }
}
