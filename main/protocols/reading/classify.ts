import type { HttpHeaders } from '#main/net/network.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { object, string } from '../loose.ts'
import { IMPLIED_STATUSES, type Verdict, verdictOfStatus, WORDING_RULES } from './error-rules.ts'
import { retryAfter } from './retry-after.ts'

const OVERLOAD_WAIT_MS = 30_000
const MAX_WORDS = 4000

/** Fields in which servers echo the request or a partial reply, whose words must not be taken for theirs. */
const ECHOES = new Set(['input', 'body', 'request', 'messages', 'failed_generation'])

/** The error that a payload carries, wherever this vendor or relay puts it. */
export function errorIn(payload: JsonObject): unknown {
  const first = Array.isArray(payload.choices) ? object(payload.choices[0]) : undefined
  const nested = payload.error ?? first?.error ?? object(payload.response).error
  if (isObject(nested) ? Object.values(nested).some(Boolean) : nested) return nested
  if (payload.type === 'error' || payload.object === 'error' || payload.success === false) return payload
  if (object(payload.base_resp).status_code) return payload.base_resp
  const failed = first?.finish_reason === 'error' || payload.type === 'response.failed' || payload.status === 'failed'
  return failed ? 'The endpoint marked the reply as failed.' : undefined
}

/** Every string and number of an error, one to a line. */
export function wordsOf(value: unknown, depth = 0): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value).slice(0, MAX_WORDS)
  if (typeof value !== 'object' || value === null || depth > 8) return ''
  return Object.entries(value)
    .slice(0, 50)
    .map(([key, inner]) => (ECHOES.has(key) ? '' : wordsOf(inner, depth + 1)))
    .filter(Boolean)
    .join('\n')
    .slice(0, MAX_WORDS)
}

export function isWebPage(said: unknown): boolean {
  return string(said).startsWith('<')
}

/** What the words alone say, if anything. */
export function verdictOfWords(said: unknown): Verdict | undefined {
  const words = wordsOf(said)
  const rule = WORDING_RULES.find(({ says }) => says.test(words))
  return rule && { code: rule.code, reason: rule.reason }
}

/** One typed error for what an endpoint said: by the body first, then by the status. */
export function classify(said: unknown, status: number, headers: HttpHeaders): ModelbayError {
  const words = wordsOf(said)
  const { code, reason } = isWebPage(said)
    ? verdictOfPage(status)
    : ((status < 300 || status >= 400 ? verdictOfWords(said) : undefined) ??
      verdictOfStatus(status < 300 ? impliedStatus(said, words) : status))
  const told = retryAfter(headers, code === 'MODEL_RATE_LIMITED' ? words : '')
  return new ModelbayError(code, {
    reason,
    retry_after_ms: told ?? (reason === 'overloaded' ? OVERLOAD_WAIT_MS : null),
  })
}

function verdictOfPage(status: number): Verdict {
  if (status < 300) return { code: 'MODEL_ENDPOINT_NOT_FOUND', reason: 'web_page' }
  return status === 403 ? { code: 'MODEL_PERMISSION_DENIED', reason: 'firewall' } : verdictOfStatus(status)
}

export function statusIn(said: unknown): number | undefined {
  const { code, status, status_code, statusCode } = object(said)
  return [code, status, status_code, statusCode].map(Number).find((value) => value >= 400 && value < 600)
}

function impliedStatus(said: unknown, words: string): number {
  return statusIn(said) ?? IMPLIED_STATUSES.find(([says]) => says.test(words))?.[1] ?? 500
}
