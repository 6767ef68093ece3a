import { useMutation } from '@tanstack/react-query'
import { queryClient, useRuns } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { ModelPatch } from '#shared/models.ts'
import type { VerificationRun } from '#shared/verification.ts'

/** How one Test and replace stands. `refused` is an edit whose test never began. */
export interface Replacement {
  state: 'running' | 'passed' | 'failed' | 'stopped' | 'refused'
  run?: VerificationRun
  error?: unknown
  /** Set where it was a further key of the pool that failed. */
  keyPosition?: number
}

interface ReplacementControls {
  /** Unset until one is started. */
  replacement?: Replacement
  start: (patch: ModelPatch) => void
  stop: () => void
  forget: () => void
}

/** Test and replace for one model. */
export function useReplacement(id = ''): ReplacementControls {
  const workspace = useWorkspace()
  const run = useRuns().get(id)
  const begin = useMutation({
    mutationFn: (patch: ModelPatch) => api.verification.replace({ workspace, id, patch }),
    // Until the runs are read again, an earlier test's result could be taken for this one's.
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['verification', workspace], exact: true }),
  })
  const stop = useMutation({ mutationFn: () => api.verification.stop({ workspace, id }) })
  const byStatus: Record<typeof begin.status, Replacement | undefined> = {
    idle: undefined,
    pending: { state: 'running' },
    error: { state: 'refused', error: begin.error },
    success: replacementOf(run),
  }
  return { replacement: byStatus[begin.status], start: begin.mutate, stop: () => stop.mutate(), forget: begin.reset }
}

function replacementOf(run?: VerificationRun): Replacement {
  // The core has been restarted, or the model deleted.
  if (!run) return { state: 'stopped' }
  if (run.running) return { state: 'running', run }
  if (run.result?.attempt_status === 'succeeded') return { state: 'passed', run }
  const failure = run.capabilities.find(({ success }) => !success)
  const error = run.error ?? failure?.error
  if (error?.code === 'MODEL_CANCELLED') return { state: 'stopped', run }
  return { state: 'failed', run, error, keyPosition: failure?.key_position }
}
