import type { ZodError } from 'zod'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'

export function refusal(field: string | null, reason: ErrorReason): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { reason, field })
}

export function invalidSetting({ issues: [issue] }: ZodError): ModelbayError {
  const field = issue?.code === 'unrecognized_keys' ? issue.keys[0] : issue?.path.join('.')
  return refusal(field || null, 'setting_invalid')
}
