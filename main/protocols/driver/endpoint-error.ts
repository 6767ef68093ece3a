import type { ErrorCode } from '#shared/error-codes.ts'
import { type DebugRecord, type ErrorDetails, ModelbayError } from '#shared/errors.ts'

/** A failed request. The endpoint's own words are kept apart, scrubbed, and never serialised with it. */
export class EndpointError extends ModelbayError {
  readonly debug: DebugRecord | null
  /** The endpoint's error as it shaped it, scrubbed. */
  readonly body: unknown

  constructor(code: ErrorCode, details: ErrorDetails, debug: DebugRecord | null, body?: unknown) {
    super(code, details)
    this.debug = debug
    this.body = body
  }

  /** Whether the endpoint turned the request down in words that match. */
  refuses(pattern: RegExp): boolean {
    return this.code === 'MODEL_INVALID_REQUEST' && pattern.test(this.debug?.said ?? '')
  }
}

export function debugRecordOf(thrown: unknown): DebugRecord | null {
  return thrown instanceof EndpointError ? thrown.debug : null
}
