import wording from '#locales/en/errors.json' with { type: 'json' }
import { reasons } from '#locales/en/reasons/index.ts'
import { type ErrorCategory, type ErrorCode, traitsOf } from './error-codes.ts'

/** A narrower cause than the code. Its sentence replaces the code's hint. */
export type ErrorReason = keyof typeof reasons

/** An error as hosts print it and the window receives it. It never holds an endpoint's words, a key or a prompt. */
export interface ErrorInfo {
  code: ErrorCode
  category: ErrorCategory
  message: string
  hint: string
  reason: ErrorReason | null
  retryable: boolean
  retry_after_ms: number | null
  api_protocol: string | null
  request_id: string | null
  /** The input at fault, as a path such as `base_url` or `protocol_options.seed`. */
  field: string | null
  /** Values for the `{{placeholders}}` of the hint, so that the window can word it in another language. */
  params: Record<string, string | number>
}

export type ErrorDetails = Partial<
  Pick<ErrorInfo, 'reason' | 'retry_after_ms' | 'api_protocol' | 'request_id' | 'field' | 'params'>
>

export class ModelbayError extends Error {
  override readonly name: string = 'ModelbayError'
  readonly code: ErrorCode
  readonly details: ErrorDetails

  constructor(code: ErrorCode, details: ErrorDetails = {}, options?: ErrorOptions) {
    super(wording[code].message, options)
    this.code = code
    this.details = details
  }

  toJSON(): ErrorInfo {
    const { reason = null, params = {}, ...details } = this.details
    const { category, retryable = false } = traitsOf(this.code)
    const hint = reason ? reasons[reason] : wording[this.code].hint
    return {
      code: this.code,
      category,
      message: this.message,
      hint: hint.replaceAll(/{{(\w+)}}/g, (_, name: string) => String(params[name])),
      reason,
      retryable,
      retry_after_ms: details.retry_after_ms ?? null,
      api_protocol: details.api_protocol ?? null,
      request_id: details.request_id ?? null,
      field: details.field ?? null,
      params,
    }
  }
}

/** Anything thrown, as one of ours. A foreign error's message may quote input, so it stays behind as the cause. */
export function asModelbayError(thrown: unknown): ModelbayError {
  return thrown instanceof ModelbayError ? thrown : new ModelbayError('INTERNAL_ERROR', {}, { cause: thrown })
}

/** What an endpoint said when a request failed, scrubbed. It is shown only when the user asks for it. */
export interface DebugRecord {
  /** The method and the URL, without its query. */
  request: string
  status: number | null
  content_type: string | null
  said: string
}

export function invalidInput(field: string | null, reason: ErrorReason, params?: ErrorInfo['params']): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field, reason, params })
}
