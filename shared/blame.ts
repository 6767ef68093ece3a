// Whose fault a failed request is. Routes and the rollout guard must agree on it.
import { type ErrorCode, traitsOf } from './error-codes.ts'

/** The request is fine, but this model cannot take it. Another may. */
const MISMATCHES = new Set<ErrorCode>(['MODEL_FEATURE_UNSUPPORTED', 'MODEL_IMAGE_REMOTE_UNSUPPORTED'])

/** Caused by the caller's own limits, or by its disconnecting. */
const CALLERS_CHOICES = new Set<ErrorCode>(['MODEL_OUTPUT_TRUNCATED', 'MODEL_CANCELLED'])

export function blameFor(code: ErrorCode): 'caller' | 'mismatch' | 'endpoint' {
  if (MISMATCHES.has(code)) return 'mismatch'
  return CALLERS_CHOICES.has(code) || traitsOf(code).category === 'invalid_request' ? 'caller' : 'endpoint'
}
