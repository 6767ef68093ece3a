import { type ErrorInfo, type ErrorReason, ModelbayError } from '#shared/errors.ts'

/** `params` are limits and positions. The refused value is never among them, since it may be a misplaced key. */
export function invalid(field: string, reason: ErrorReason, params: ErrorInfo['params'] = {}): ModelbayError {
  return new ModelbayError('MODEL_CONFIG_INVALID', { field, reason, params })
}
