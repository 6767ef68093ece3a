// Writes the parts of a reply that Chat Completions and Responses have in common.
import { randomUUID } from 'node:crypto'
import type { OpenAI } from 'openai'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Reply } from '#shared/neutral.ts'
import type { Failure } from './adapter.ts'

const OWN_ID = /^[a-z]+_modelbay[\da-f]{32}$/

/** A new id, which can be recognised as ours if a client sends it back. */
export function ownId(prefix: string): string {
  return `${prefix}modelbay${randomUUID().replaceAll('-', '')}`
}

export function isOwnItemId(id: unknown): boolean {
  return typeof id === 'string' && OWN_ID.test(id)
}

export function unixTime(): number {
  return Math.floor(Date.now() / 1000)
}

/** OpenAI has no stop reason for a refusal. One with text is a normal answer, and one without is a content filter. */
export function openaiStopReason({
  stop_reason,
  content,
}: Reply): 'stop' | 'max_tokens' | 'tool_use' | 'content_filter' {
  if (stop_reason === 'refusal') return content.some(({ type }) => type === 'refusal') ? 'stop' : 'content_filter'
  return stop_reason === 'stop_sequence' || stop_reason === 'other' ? 'stop' : stop_reason
}

/** Clients act on these codes: they compact their history, stop retrying, or wait. */
const CODES: Partial<Record<ErrorCode, string>> = {
  MODEL_CONTEXT_TOO_LONG: 'context_length_exceeded',
  MODEL_QUOTA_EXHAUSTED: 'insufficient_quota',
  MODEL_RATE_LIMITED: 'rate_limit_exceeded',
  GATEWAY_BUSY: 'rate_limit_exceeded',
  MODEL_CONTENT_BLOCKED: 'invalid_prompt',
  MODEL_CONFIG_NOT_FOUND: 'model_not_found',
  GATEWAY_TOKEN_INVALID: 'invalid_api_key',
  GATEWAY_TOKEN_EXPIRED: 'invalid_api_key',
}

export function errorCode({ code }: Failure): string {
  return CODES[code] ?? code.toLowerCase()
}

function errorType({ status, code }: Failure): string {
  if (code === 'MODEL_QUOTA_EXHAUSTED' || code === 'GATEWAY_BUDGET_SPENT') return 'insufficient_quota'
  if (status === 429) return 'rate_limit_error'
  return status >= 500 ? 'server_error' : 'invalid_request_error'
}

export function writeError(failure: Failure): { error: OpenAI.ErrorObject } {
  return { error: { message: failure.message, type: errorType(failure), param: null, code: errorCode(failure) } }
}

/**
 * Streams a tool call's arguments to a client. Text that starts as a JSON object is passed on as it arrives. Anything
 * else (nothing, null, doubly encoded JSON) is held back and sent once it has been parsed.
 */
export class StreamedArguments {
  /** Everything that has been returned so far. */
  text = ''
  #passing: boolean | undefined

  next(delta: string): string {
    if (this.#passing === undefined && delta.trim() !== '') this.#passing = delta.trimStart().startsWith('{')
    if (!this.#passing) return ''
    this.text += delta
    return delta
  }

  last(input: JsonObject): string {
    return this.#passing ? '' : (this.text = JSON.stringify(input))
  }
}
