import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelKind, ModelView } from '#shared/models.ts'
import {
  type Capability,
  decidesTrust,
  OPTIONAL_PROBES,
  type ProbeId,
  type VerificationRun,
} from '#shared/verification.ts'

/** The probes that earn a model its trust. */
export const REQUIRED_PROBES: Record<ModelKind, readonly ProbeId[]> = {
  chat: ['text', 'stream', 'json'],
  embedding: ['embedding'],
}

export interface Probe {
  id: ProbeId
  /** `unproven` is an optional probe that did not pass, which says nothing against the model. */
  state: 'untested' | 'waiting' | 'running' | 'passed' | 'failed' | 'unproven' | 'stopped'
  /** Which key of a pool the outcome is about, where that matters. */
  key?: number
  outcome?: Capability & { tested_at?: string }
}

export const isOptional = (id: ProbeId): boolean => !decidesTrust(id)

function stateOf({ id, success, error_code }: Capability): Probe['state'] {
  if (success) return 'passed'
  if (error_code === 'MODEL_CANCELLED') return 'stopped'
  return isOptional(id) ? 'unproven' : 'failed'
}

/** A pool passes a probe only if every key does, so the worst outcome stands for all. */
function settled(id: ProbeId, outcomes: Capability[]): Probe | undefined {
  const outcome =
    outcomes.find((one) => stateOf(one) === 'failed') ?? outcomes.find((one) => !one.success) ?? outcomes[0]
  if (!outcome) return undefined
  const state = stateOf(outcome)
  const key = state === 'failed' ? (outcome.key_position ?? (outcomes.length > 1 ? 1 : undefined)) : undefined
  return { id, state, key, outcome }
}

/**
 * Live progress while a test runs the probe, and otherwise what is on record for the present configuration.
 * The test of an edit says nothing about the saved model; without a model, the run is shown for itself.
 */
function probeOf(id: ProbeId, model?: ModelView, anyRun?: VerificationRun): Probe {
  const run = model && anyRun?.replacing ? undefined : anyRun
  const among = (all: Capability[] = []): Probe | undefined =>
    settled(
      id,
      all.filter((one) => one.id === id),
    )

  if (run?.running && run.probes.includes(id)) {
    const soFar = among(run.capabilities)
    if (soFar?.state !== 'failed' && run.probes[run.capabilities.length] === id) return { id, state: 'running' }
    return soFar ?? { id, state: 'waiting' }
  }
  // A stopped probe leaves no record, so it shows only where no earlier result stands.
  const lastRun = !model || run?.result?.attempt_id === model.verification_attempt_id ? run : undefined
  return among(model?.capabilities) ?? among(lastRun?.capabilities) ?? { id, state: 'untested' }
}

/** Every outcome of a finished test, each key's apart. */
export function pastProbes(outcomes: Capability[]): Probe[] {
  return outcomes.map((outcome) => ({ id: outcome.id, state: stateOf(outcome), key: outcome.key_position, outcome }))
}

export function verdictOf(probes: Probe[], required: readonly ProbeId[]): Probe['state'] {
  if (probes.some(({ state }) => state === 'failed')) return 'failed'
  const passed = (id: ProbeId): boolean => probes.some((probe) => probe.id === id && probe.state === 'passed')
  return required.every(passed) ? 'passed' : 'stopped'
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
