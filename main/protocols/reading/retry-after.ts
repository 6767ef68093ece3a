import type { HttpHeaders } from '#main/net/network.ts'

const UNIT_MS: Record<string, number> = {
  ms: 1,
  milli: 1,
  mi: 60_000,
  m: 60_000,
  h: 3_600_000,
  s: 1000,
  秒: 1000,
  分: 60_000,
}
const SPAN = /(?<!\d)(\d+(?:\.\d+)?) ?(ms|milli|mi(?=n)|m(?![a-z])|h|s|秒|分)/g

// Gemini's `retryDelay` stands alone on its line; the others write a sentence.
const WAIT_IN_MESSAGE = [
  /^(\d+(?:\.\d+)?s)$/m,
  /retryDelay\W{1,8}(\d+(?:\.\d+)?s)/,
  /(?:(?:try again|retry|resets?) (?:in|after)|wait(?: for)?) ((?:\d+(?:\.\d+)? ?[a-z]+ ?){1,3})/i,
  /(\d{1,6}(?:\.\d{1,3})? ?[秒分])钟?后/,
]

const firstOf = (header: HttpHeaders[string]): string | undefined => [header].flat()[0] || undefined

/** How long the endpoint asks us to wait, from its headers or its error message. */
export function retryAfter(headers: HttpHeaders, message: string, now = Date.now()): number | null {
  const header = firstOf(headers['retry-after'])
  const sentence = WAIT_IN_MESSAGE.map((pattern) => pattern.exec(message)?.[1]).find(Boolean) ?? ''
  const spans = [...sentence.toLowerCase().matchAll(SPAN)].map(
    ([, size, unit = '']) => Number(size) * (UNIT_MS[unit] ?? 0),
  )
  const wait = [
    Number(firstOf(headers['retry-after-ms'])),
    Number(header) * 1000,
    // The endpoint's clock wrote the date, and ours may be wrong.
    Date.parse(header ?? '') - (Date.parse(firstOf(headers.date) ?? '') || now),
    spans.length > 0 ? spans.reduce((total, span) => total + span) : NaN,
  ].find(Number.isFinite)
  return wait === undefined ? null : Math.max(0, Math.round(wait))
}
