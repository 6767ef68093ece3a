import type { ErrorCode } from '#shared/error-codes.ts'
import { type DebugRecord, type ErrorDetails, ModelbayError } from '#shared/errors.ts'

/** A failed request. What the endpoint answered is kept with its secrets hidden, and is left out of `toJSON`. */
export class EndpointError extends ModelbayError {
  readonly debug: DebugRecord | null
  /** The endpoint's error body, parsed. */
  readonly body: unknown

  constructor(code: ErrorCode, details: ErrorDetails, debug: DebugRecord | null, body?: unknown) {
    super(code, details)
    this.debug = debug
    this.body = body
  }

  /** Whether the endpoint rejected the request as invalid, with a message that matches. */
  refuses(pattern: RegExp): boolean {
    return this.code === 'MODEL_INVALID_REQUEST' && pattern.test(this.debug?.said ?? '')
  }
}

export function debugRecordOf(thrown: unknown): DebugRecord | null {
  return thrown instanceof EndpointError ? thrown.debug : null
}
