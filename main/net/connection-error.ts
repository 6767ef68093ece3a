import { type ErrorReason, ModelbayError } from '#shared/errors.ts'

const REASONS: [pattern: RegExp, reason: ErrorReason][] = [
  [/^(ENOTFOUND|EAI_)/, 'dns'],
  [/^ECONNREFUSED$/, 'refused'],
  [/^(ENETUNREACH|ENETDOWN)$/, 'offline'],
  [/CERT|SSL|TLS|SIGNATURE/, 'tls'],
]

/** Why a request got no reply at all. */
export function connectionError(cause: unknown): ModelbayError {
  if (cause instanceof ModelbayError) return cause
  const code = cause instanceof Error && 'code' in cause ? String(cause.code) : ''
  if (code === 'UND_ERR_CONNECT_TIMEOUT') return new ModelbayError('MODEL_TIMEOUT', { reason: 'connect' }, { cause })
  const reason = REASONS.find(([pattern]) => pattern.test(code))?.[1]
  return new ModelbayError('MODEL_CONNECTION_FAILED', { reason }, { cause })
}
