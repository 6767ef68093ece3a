// How a test moves a model's state. Only a pass touches trust, so a retest never takes a model out of service.
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import { fingerprintOf } from './fingerprint.ts'

export interface Attempt {
  attempt_id: string
  model_id: string
  tenant_id: string
  security_revision: number
  /** First activation was asked for, and its conditions held at the start. */
  may_activate: boolean
}

export const ABANDONED_AFTER_MS = 15 * 60_000

export function attemptBegun(model: ModelConfig, attempt_id: string, now: string): ModelConfig {
  protocolOf(model.api_protocol)
  if (model.key_status === 'missing') throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys' })
  return {
    ...model,
    verification_attempt_id: attempt_id,
    verification_started_at: now,
    verification_attempt_status: 'verifying',
    verification_attempt_error_code: null,
  }
}

export function attemptFailed(model: ModelConfig, error_code: ErrorCode): ModelConfig {
  return { ...model, verification_attempt_status: 'failed', verification_attempt_error_code: error_code }
}

export function attemptPassed(model: ModelConfig, now: string): ModelConfig {
  return {
    ...model,
    verification_attempt_status: 'succeeded',
    trust_status: 'verified',
    verified_at: now,
    verified_fingerprint: fingerprintOf(model),
    updated_at: now,
  }
}

/** An edit and its passed test together. The model stays in or out of service as it is now. */
export function replaced(model: ModelConfig, edit: ModelConfig, attempt_id: string, now: string): ModelConfig {
  return {
    ...attemptPassed(attemptBegun(edit, attempt_id, now), now),
    enabled: model.enabled,
    is_default: model.is_default,
  }
}

/** A process that dies leaves its attempt `verifying`. In time that reads as a failure, with no write needed. */
export function withAttemptExpired(model: ModelConfig, now: string): ModelConfig {
  if (model.verification_attempt_status !== 'verifying') return model
  // A start time in the future means that the clock has been set back since.
  const age = Math.abs(Date.parse(now) - Date.parse(model.verification_started_at ?? ''))
  return age < ABANDONED_AFTER_MS ? model : attemptFailed(model, 'MODEL_TIMEOUT')
}

/** The model, unless the attempt has been overtaken: by an edit, a newer attempt, removal or its own end. */
export function underAttempt(model: ModelConfig | undefined, attempt: Attempt): ModelConfig {
  const isCurrent =
    model?.verification_attempt_id === attempt.attempt_id &&
    model.security_revision === attempt.security_revision &&
    model.verification_attempt_status === 'verifying'
  if (!isCurrent) throw new ModelbayError('MODEL_VERIFICATION_STALE')
  return model
}
