import type { VerificationRun } from '#shared/verification.ts'

/** How one Test and replace stands. `refused` is an edit whose test never began. */
export interface Replacement {
  state: 'running' | 'passed' | 'failed' | 'stopped' | 'refused'
  run?: VerificationRun
  error?: unknown
  /** Set where it was a further key of the pool that failed. */
  keyPosition?: number
}

export function replacementOf(begun?: PromiseSettledResult<void>, run?: VerificationRun): Replacement {
  if (begun?.status === 'rejected') return { state: 'refused', error: begun.reason }
  if (!begun) return { state: 'running' }
  // The core has been restarted, or the model deleted.
  if (!run) return { state: 'stopped' }
  if (run.running) return { state: 'running', run }
  if (run.result?.attempt_status === 'succeeded') return { state: 'passed', run }
  const failure = run.capabilities.find(({ success }) => !success)
  const error = run.error ?? failure?.error
  if (error?.code === 'MODEL_CANCELLED') return { state: 'stopped', run }
  return { state: 'failed', run, error, keyPosition: failure?.key_position }
}
