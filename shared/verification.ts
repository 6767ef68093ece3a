import type suggestionWording from '#locales/en/suggestions.json'
import type { ErrorCode } from './error-codes.ts'
import type { DebugRecord, ErrorInfo } from './errors.ts'
import type { JsonObject } from './json.ts'

export type TrustStatus = 'unverified' | 'verified' | 'legacy_trusted'

export type ProbeId = 'text' | 'stream' | 'json' | 'image' | 'pdf' | 'tools' | 'embedding'

/** They run only when asked for, and never affect trust. */
export const OPTIONAL_PROBES = ['image', 'pdf', 'tools'] as const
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
  /** Set where the outcome points to an edit. A probe that passed may have one too. */
  suggestions?: Suggestion[]
}

/** Each has a sentence in `locales/<language>/suggestions.json`. */
export type SuggestionReason = keyof typeof suggestionWording

/** An ordinary edit that would probably fix a failed test. It is never applied unasked. */
export interface Suggestion {
  reason: SuggestionReason
  /** For the sentence's placeholder, where that is not just the value in `patch`. */
  value?: string
  patch: { base_url?: string; temperature?: null; max_output_tokens?: number; protocol_options?: JsonObject }
}

/** What fills the placeholder in a suggestion's sentence. */
export function valueOf({ value, patch }: Suggestion): string {
  return value ?? String(Object.values<unknown>(patch.protocol_options ?? patch)[0])
}

/** The suggestions of several probes, each listed once. */
export function suggestionsOf(capabilities: readonly Capability[]): Suggestion[] {
  const all = capabilities.flatMap(({ suggestions = [] }) => suggestions)
  return [...new Map(all.map((suggestion) => [suggestion.reason, suggestion])).values()]
}

export function mayBeUnknownModel(failure: ErrorInfo | null | undefined): boolean {
  return failure?.reason === 'unknown_model' || (failure?.code === 'MODEL_ENDPOINT_NOT_FOUND' && !failure.reason)
}

/** A bare "not found" may be about the path. It is about the model only if the endpoint's own list lacks the id. */
export function isModelUnknown(failure: ErrorInfo | null | undefined, id: string, listed: readonly string[]): boolean {
  if (failure?.reason === 'unknown_model') return true
  return mayBeUnknownModel(failure) && listed.length > 0 && !listed.includes(id)
}

/** The model is set to send no key, and the endpoint refused it. Some say so with a 403. */
export function wantsKey({ key_status }: { key_status: string }, failure: ErrorInfo | null | undefined): boolean {
  const turnedAway = failure?.code === 'MODEL_AUTHENTICATION_FAILED' || failure?.code === 'MODEL_PERMISSION_DENIED'
  return key_status === 'none' && turnedAway
}

export interface VerificationResult {
  attempt_id: string
  model_name: string
  trust_status: TrustStatus
  attempt_status: 'succeeded' | 'failed'
  api_protocol: string
  capabilities: Capability[]
  suggestions: Suggestion[]
  /** This test put the model in service as the default, because no chat model was enabled. */
  made_default: boolean
}

/** A test that this process is running or last ran for a model. It outlives the page that started it. */
export interface VerificationRun {
  model_id: string
  /** Every probe of this test, in order. While `running`, the first without a capability is under way. */
  probes: ProbeId[]
  capabilities: Capability[]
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
