import type { Edit } from '#main/models/draft.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { isLegacyTrusted, isVerified } from '#main/models/trust.ts'
import { OPTIONAL_PROBES, type OptionalProbeId } from '#shared/verification.ts'
import { OPTIONAL } from './optional-probes.ts'
import { CHAT_PROBES, EMBEDDING_PROBE, type Probe } from './probes.ts'

export interface ProbeStep {
  probe: Probe
  /** The key's position in its pool, from 0. */
  key: number
}

/** Whether the edit changes only the keys of a model whose last test passed, so that all else is known to work. */
export function needsOnlyKeysTested({ saved, key_origins }: Edit): boolean {
  return key_origins !== undefined && isVerified(saved) && saved.verification_attempt_status !== 'failed'
}

/**
 * One key takes every probe, and each further key the first probe. Where an edit changes only a trusted model's keys,
 * the old keys are left alone, so that a good key can join a dead one.
 */
export function planProbes(
  { kind, key_count }: Pick<ModelSnapshot, 'kind' | 'key_count'>,
  asked: readonly OptionalProbeId[],
  edit?: Edit,
): ProbeStep[] {
  const required = kind === 'chat' ? CHAT_PROBES : [EMBEDDING_PROBE]
  const optional = kind === 'chat' ? OPTIONAL_PROBES.filter((id) => asked.includes(id)).map((id) => OPTIONAL[id]) : []
  const origins = edit && (isVerified(edit.saved) || isLegacyTrusted(edit.saved)) ? edit.key_origins : undefined
  const keys = Array.from({ length: key_count }, (_, key) => key).filter((key) => (origins?.[key] ?? -1) < 0)
  const firstProbeOn = (key: number): ProbeStep[] => required.slice(0, 1).map((probe) => ({ probe, key }))
  if (edit && needsOnlyKeysTested(edit)) return keys.flatMap(firstProbeOn)
  const [key = 0, ...others] = keys
  return [
    ...required.map((probe) => ({ probe, key })),
    ...others.flatMap(firstProbeOn),
    ...optional.map((probe) => ({ probe, key })),
  ]
}
