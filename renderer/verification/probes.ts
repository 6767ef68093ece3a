import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelKind, ModelView } from '#shared/models.ts'
import { type Capability, OPTIONAL_PROBES, type ProbeId, type VerificationRun } from '#shared/verification.ts'

/** The probes that earn a model its trust. */
export const REQUIRED_PROBES: Record<ModelKind, readonly ProbeId[]> = {
  chat: ['text', 'stream', 'json'],
  embedding: ['embedding'],
}

export interface Probe {
  id: ProbeId
  /** `unproven` is an optional probe that did not pass, which says nothing against the model. */
  state: 'untested' | 'waiting' | 'running' | 'passed' | 'failed' | 'unproven' | 'stopped'
  outcome?: Capability & { tested_at?: string }
}

export const isOptional = (id: ProbeId): boolean => OPTIONAL_PROBES.some((optional) => optional === id)

function stateOf({ id, success, error_code }: Capability): Probe['state'] {
  if (success) return 'passed'
  if (error_code === 'MODEL_CANCELLED') return 'stopped'
  return isOptional(id) ? 'unproven' : 'failed'
}

/** Live progress while a test runs the probe, and otherwise what is on record for the present configuration. */
function probeOf(id: ProbeId, model?: ModelView, run?: VerificationRun): Probe {
  const live = run?.running && run.probes.includes(id)
  // A stopped probe leaves no record, so it shows only where no earlier result stands.
  const lastRun = run?.result?.attempt_id === model?.verification_attempt_id ? run?.capabilities : []
  const known = live ? run.capabilities : [...(model?.capabilities ?? []), ...(lastRun ?? [])]
  const outcome = known.find((capability) => capability.id === id)
  if (outcome) return { id, state: stateOf(outcome), outcome }
  if (!live) return { id, state: 'untested' }
  return { id, state: run.probes[run.capabilities.length] === id ? 'running' : 'waiting' }
}

export function probesOf(model?: ModelView, run?: VerificationRun, kind = model?.kind ?? 'chat'): Probe[] {
  return REQUIRED_PROBES[kind].map((id) => probeOf(id, model, run))
}

export function optionalProbesOf(model: ModelView, run?: VerificationRun): Probe[] {
  return model.kind === 'chat' ? OPTIONAL_PROBES.map((id) => probeOf(id, model, run)) : []
}

/** The earliest failure, since later ones usually follow from it. */
export function firstFailure(probes: Probe[]): ErrorInfo | null {
  return probes.find(({ state }) => state === 'failed')?.outcome?.error ?? null
}
