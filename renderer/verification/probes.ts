import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelView } from '#shared/models.ts'
import type { Capability, ProbeId, VerificationRun } from '#shared/verification.ts'

/** The probes that earn a chat model its trust. */
export const CHAT_PROBES: readonly ProbeId[] = ['text', 'stream', 'json']

export interface Probe {
  id: ProbeId
  state: 'untested' | 'waiting' | 'running' | 'passed' | 'failed' | 'stopped'
  outcome?: Capability & { tested_at?: string }
}

function finished(outcome: Capability): Probe {
  const failure = outcome.error_code === 'MODEL_CANCELLED' ? 'stopped' : 'failed'
  return { id: outcome.id, state: outcome.success ? 'passed' : failure, outcome }
}

/** Live progress while a test runs, and otherwise what is on record for the present configuration. */
export function probesOf(model?: ModelView, run?: VerificationRun): Probe[] {
  if (run?.running) {
    return run.probes.map((id, index) => {
      const outcome = run.capabilities[index]
      return outcome ? finished(outcome) : { id, state: index === run.capabilities.length ? 'running' : 'waiting' }
    })
  }
  // A stopped probe leaves no record, so it shows only where no earlier result stands.
  const lastRun = run?.result?.attempt_id === model?.verification_attempt_id ? run?.capabilities : []
  const known = [...(model?.capabilities ?? []), ...(lastRun ?? [])]
  return CHAT_PROBES.map((id) => {
    const outcome = known.find((capability) => capability.id === id)
    return outcome ? finished(outcome) : { id, state: 'untested' }
  })
}

/** The earliest failure, since later ones usually follow from it. */
export function firstFailure(probes: Probe[]): ErrorInfo | null {
  return probes.find(({ state }) => state === 'failed')?.outcome?.error ?? null
}
