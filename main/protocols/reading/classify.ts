import type { HttpHeaders } from '#main/net/network.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { object, string } from './loose.ts'
import { withoutEchoes } from './echoes.ts'
import { IMPLIED_STATUSES, type Verdict, verdictOfStatus, WORDING_RULES } from './error-rules.ts'
import { retryAfter } from './retry-after.ts'

const OVERLOAD_WAIT_MS = 30_000
export const MAX_WORDS = 4000

/** Fields in which servers echo the request or a partial reply, whose words must not be taken for theirs. */
const ECHOES = new Set(['input', 'body', 'request', 'messages', 'failed_generation', 'content', 'choices', 'model'])

/** What some servers write where there is no error. */
const ALL_IS_WELL = /^(0|200|ok|success|none|null)?$/i

/** The error that a payload carries, wherever this vendor or relay puts it. */
export function errorIn(payload: JsonObject): unknown {
  const choices = payload.choices ?? payload.candidates
  const first = object(Array.isArray(choices) ? choices[0] : undefined)
  const response = object(payload.response)
  const inner = errorOf(payload) ?? errorOf(first) ?? errorOf(response)
  if (inner) return inner
  if (payload.type === 'error' || payload.type === 'response.error' || payload.object === 'error') return payload
  if (payload.success === false) return payload
  if (meansTrouble(object(payload.base_resp).status_code)) return payload.base_resp
  const failed =
    first.finish_reason === 'error' ||
    payload.type === 'response.failed' ||
    (response.status ?? payload.status) === 'failed'
  return failed ? 'The endpoint marked the reply as failed.' : undefined
}

function errorOf(holder: JsonObject): unknown {
  const { error } = holder
  if (!error) return undefined
  if (typeof error === 'object') return Object.values(error).some(meansTrouble) ? error : undefined
  // A bare string often has its details beside it.
  return meansTrouble(error) ? holder : undefined
}

function meansTrouble(value: unknown): boolean {
  if (!value) return false
  return typeof value === 'object' ? Object.keys(value).length > 0 : !ALL_IS_WELL.test(`${value as string}`)
}

/** Whether something that is not a reply is a relay's own envelope for an error, rather than a ping or a notice. */
export function isRelayError(payload: JsonObject): boolean {
  const message = string(payload.message) || string(payload.msg) || string(payload.detail)
  return message !== '' && Boolean(statusIn(payload) ?? verdictOfWords(payload))
}

/** Every string and number of an error, one to a line. */
export function wordsOf(value: unknown): string {
  let words = ''
  function collect(inner: unknown, depth: number): void {
    if (typeof inner === 'string' || typeof inner === 'number') {
      if (inner !== '') words += `${words && '\n'}${String(inner).slice(0, MAX_WORDS + 1)}`
    } else if (typeof inner === 'object' && inner !== null && depth <= 8) {
      for (const key of Object.keys(inner).slice(0, 50)) {
        if (words.length <= MAX_WORDS && !ECHOES.has(key)) collect((inner as JsonObject)[key], depth + 1)
      }
    }
  }
  collect(value, 0)
  if (words.length <= MAX_WORDS) return words
  // The cut falls between words, since half a key could no longer be found and hidden.
  let end = MAX_WORDS
  while (end > 1 && /[!-~]/.test(words.charAt(end))) end--
  return words.slice(0, end)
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

/** One typed error for what an endpoint said to the request that was `sent`: by the body first, then by the status. */
export function classify(said: unknown, status: number, headers: HttpHeaders, sent = ''): ModelbayError {
  const words = withoutEchoes(wordsOf(said), sent)
  const { code, reason } = isWebPage(said)
    ? verdictOfPage(said, status)
    : ((status < 300 || status >= 400 ? verdictOfWords(words) : undefined) ??
      verdictOfStatus(status < 300 ? impliedStatus(said, words) : status))
  const told = retryAfter(headers, code === 'MODEL_RATE_LIMITED' ? `${words}\n${waitIn(said)}` : '')
  return new ModelbayError(code, {
    reason,
    retry_after_ms: told ?? (reason === 'overloaded' ? OVERLOAD_WAIT_MS : null),
  })
}

function verdictOfPage(page: unknown, status: number): Verdict {
  if (status < 300) return { code: 'MODEL_ENDPOINT_NOT_FOUND', reason: 'web_page' }
  const verdict = status >= 400 ? verdictOfWords(page) : undefined
  if (verdict?.reason === 'region') return verdict
  return status === 403 ? { code: 'MODEL_PERMISSION_DENIED', reason: 'firewall' } : verdictOfStatus(status)
}

/** A wait that has a field of its own, in the words of `retryAfter`. */
function waitIn(said: unknown): string {
  const { retry_after, retryAfter: camelCase, retry_after_seconds } = object(said)
  const seconds = retry_after ?? camelCase ?? retry_after_seconds
  return typeof seconds === 'number' ? `${seconds}s` : ''
}

export function statusIn(said: unknown): number | undefined {
  const { code, status, status_code, statusCode } = object(said)
  return [code, status, status_code, statusCode]
    .map((value) => (typeof value === 'object' ? NaN : Number(value)))
    .find((value) => value >= 400 && value < 600)
}

function impliedStatus(said: unknown, words: string): number {
  return statusIn(said) ?? IMPLIED_STATUSES.find(([says]) => says.test(words))?.[1] ?? 500
}
