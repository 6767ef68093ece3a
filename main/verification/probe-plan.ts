import type { ModelSnapshot } from '#main/models/resolver.ts'
import { OPTIONAL_PROBES, type OptionalProbeId } from '#shared/verification.ts'
import { OPTIONAL } from './optional-probes.ts'
import { CHAT_PROBES, EMBEDDING_PROBE, type Probe } from './probes.ts'

export interface ProbeStep {
  probe: Probe
  /** The key's position in its pool, from 0. */
  key: number
}

/** The first key takes every probe, and each further key the first probe. */
export function planProbes(
  { kind, key_count }: Pick<ModelSnapshot, 'kind' | 'key_count'>,
  asked: readonly OptionalProbeId[],
): ProbeStep[] {
  const required = kind === 'chat' ? CHAT_PROBES : [EMBEDDING_PROBE]
  const optional = kind === 'chat' ? OPTIONAL_PROBES.filter((id) => asked.includes(id)).map((id) => OPTIONAL[id]) : []
  const furtherKeys = Array.from({ length: key_count }, (_, key) => key).slice(1)
  return [
    ...required.map((probe) => ({ probe, key: 0 })),
    ...furtherKeys.flatMap((key) => required.slice(0, 1).map((probe) => ({ probe, key }))),
    ...optional.map((probe) => ({ probe, key: 0 })),
  ]
}
