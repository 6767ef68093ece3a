import type suggestionWording from '#locales/en/suggestions.json'
import type { ErrorCode } from './error-codes.ts'
import type { DebugRecord, ErrorInfo } from './errors.ts'
import type { ModelPatch, TrustStatus } from './models.ts'

export type ProbeId = 'text' | 'stream' | 'json' | 'image' | 'tools' | 'embedding'

/** They run only when asked for, and never affect trust. */
export const OPTIONAL_PROBES = ['image', 'tools'] as const
export type OptionalProbeId = (typeof OPTIONAL_PROBES)[number]

export function decidesTrust(probe: ProbeId): boolean {
  return !OPTIONAL_PROBES.some((id) => id === probe)
}

/** One probe's outcome. It holds none of the endpoint's words. */
export interface Capability {
  id: ProbeId
  /** Set, from 2, on the one probe that each further key of a pool takes. */
  key_position?: number
  success: boolean
  error_code: ErrorCode | null
  latency_ms: number | null
  request_id: string | null
  error: ErrorInfo | null
}

/** Each has a sentence in `locales/<language>/suggestions.json`. */
export type SuggestionReason = keyof typeof suggestionWording

/** An ordinary edit that would probably mend a failed test. It is never applied unasked. */
export interface Suggestion {
  reason: SuggestionReason
  patch: ModelPatch
}

export interface VerificationResult {
  attempt_id: string
  model_name: string
  trust_status: TrustStatus
  attempt_status: 'succeeded' | 'failed'
  api_protocol: string
  capabilities: Capability[]
  suggestions: Suggestion[]
}

/** A test that this process is running or last ran for a model. It outlives the page that started it. */
export interface VerificationRun {
  model_id: string
  /** Every probe of this test, in order. While `running`, the first without a capability is under way. */
  probes: ProbeId[]
  capabilities: Capability[]
  /** True while it waits in a queue too, and then `probes` is empty. */
  running: boolean
  /** It tests a draft, so its results say nothing about the saved model unless it passes. */
  replacing: boolean
  result: VerificationResult | null
  /** Set where the test ended without a result, as when an edit overtook it. */
  error: ErrorInfo | null
}

export interface ProbeDebugRecord extends DebugRecord {
  probe: ProbeId
}
