import type { HttpHeaders } from '#main/net/network.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { object, string } from './loose.ts'
import { maskEchoes } from './echoes.ts'
import { IMPLIED_STATUSES, type Classification, classifyStatus, MESSAGE_RULES } from './error-rules.ts'
import { retryAfter } from './retry-after.ts'

const OVERLOAD_WAIT_MS = 30_000
export const MAX_ERROR_LENGTH = 4000

/** Fields in which servers echo the request or a partial reply. Their text must not be used to classify the error. */
const ECHOES = new Set(['input', 'body', 'request', 'messages', 'failed_generation', 'content', 'choices', 'model'])

/** What some servers write where there is no error. */
const NO_ERROR = /^(0|200|ok|success|none|null)?$/i

/** The error that a payload carries, wherever this vendor or relay puts it. */
export function errorIn(payload: JsonObject): unknown {
  const choices = payload.choices ?? payload.candidates
  const first = object(Array.isArray(choices) ? choices[0] : undefined)
  const response = object(payload.response)
  const inner = errorOf(payload) ?? errorOf(first) ?? errorOf(response)
  if (inner) return inner
  if (payload.type === 'error' || payload.type === 'response.error' || payload.object === 'error') return payload
  if (payload.success === false) return payload
  if (indicatesError(object(payload.base_resp).status_code)) return payload.base_resp
  const failed =
    first.finish_reason === 'error' ||
    payload.type === 'response.failed' ||
    (response.status ?? payload.status) === 'failed'
  return failed ? 'The endpoint marked the reply as failed.' : undefined
}

function errorOf(holder: JsonObject): unknown {
  const { error } = holder
  if (!error) return undefined
  if (typeof error === 'object') return Object.values(error).some(indicatesError) ? error : undefined
  // A bare string often has its details beside it.
  return indicatesError(error) ? holder : undefined
}

function indicatesError(value: unknown): boolean {
  if (!value) return false
  return typeof value === 'object' ? Object.keys(value).length > 0 : !NO_ERROR.test(`${value as string}`)
}

/** Whether an unrecognised payload is an error in a proxy's own format, rather than a ping or a notice. */
export function isRelayError(payload: JsonObject): boolean {
  const message = string(payload.message) || string(payload.msg) || string(payload.detail)
  return message !== '' && Boolean(statusIn(payload) ?? classifyText(payload))
}

/** Flattens an error body into text, with each string or number on its own line. */
export function errorText(value: unknown): string {
  let text = ''
  function collect(inner: unknown, depth: number): void {
    if (typeof inner === 'string' || typeof inner === 'number') {
      if (inner !== '') text += `${text && '\n'}${String(inner).slice(0, MAX_ERROR_LENGTH + 1)}`
    } else if (typeof inner === 'object' && inner !== null && depth <= 8) {
      for (const key of Object.keys(inner).slice(0, 50)) {
        if (text.length <= MAX_ERROR_LENGTH && !ECHOES.has(key)) collect((inner as JsonObject)[key], depth + 1)
      }
    }
  }
  collect(value, 0)
  if (text.length <= MAX_ERROR_LENGTH) return text
  // The cut falls between words, since half a key could no longer be found and hidden.
  let end = MAX_ERROR_LENGTH
  while (end > 1 && /[!-~]/.test(text.charAt(end))) end--
  return text.slice(0, end)
}

/** What a person would read on a web page. */
export function pageText(html: string): string {
  const shown = html.replaceAll(/<(script|style)\b[^]*?(?:<\/\1>|$)/gi, ' ')
  return shown.replaceAll(/(?:<[^<>]*>?|\s)+/g, ' ').trim()
}

export function isWebPage(body: unknown): boolean {
  return string(body).startsWith('<')
}

/** Classifies an error by its text alone. Returns undefined if no rule matches. */
export function classifyText(body: unknown): Classification | undefined {
  const text = errorText(body)
  const rule = MESSAGE_RULES.find(({ pattern }) => pattern.test(text))
  return rule && { code: rule.code, reason: rule.reason }
}

/** Turns an error response into a typed error, by its body first and then its status. `sent` is the request's JSON. */
export function classify(body: unknown, status: number, headers: HttpHeaders, sent = ''): ModelbayError {
  const text = maskEchoes(errorText(body), sent)
  const { code, reason } = isWebPage(body)
    ? classifyPage(body, status)
    : ((status < 300 || status >= 400 ? classifyText(text) : undefined) ??
      classifyStatus(status < 300 ? impliedStatus(body, text) : status))
  const wait = retryAfter(headers, code === 'MODEL_RATE_LIMITED' ? `${text}\n${waitIn(body)}` : '')
  return new ModelbayError(code, {
    reason,
    retry_after_ms: wait ?? (reason === 'overloaded' ? OVERLOAD_WAIT_MS : null),
  })
}

function classifyPage(page: unknown, status: number): Classification {
  if (status < 300) return { code: 'MODEL_ENDPOINT_NOT_FOUND', reason: 'web_page' }
  const classified = status >= 400 ? classifyText(page) : undefined
  if (classified?.reason === 'region') return classified
  return status === 403 ? { code: 'MODEL_PERMISSION_DENIED', reason: 'firewall' } : classifyStatus(status)
}

/** Formats a `retry_after` field as text that `retryAfter` can parse. */
function waitIn(body: unknown): string {
  const { retry_after, retryAfter: camelCase, retry_after_seconds } = object(body)
  const seconds = retry_after ?? camelCase ?? retry_after_seconds
  return typeof seconds === 'number' ? `${seconds}s` : ''
}

export function statusIn(body: unknown): number | undefined {
  const { code, status, status_code, statusCode } = object(body)
  return [code, status, status_code, statusCode]
    .map((value) => (typeof value === 'object' ? NaN : Number(value)))
    .find((value) => value >= 400 && value < 600)
}

function impliedStatus(body: unknown, text: string): number {
  return statusIn(body) ?? IMPLIED_STATUSES.find(([pattern]) => pattern.test(text))?.[1] ?? 500
}
