import { type ErrorInfo, type ErrorReason, ModelbayError } from '#shared/errors.ts'

export function refusal(field: string, reason: ErrorReason, params?: ErrorInfo['params']): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field, reason, params })
}
