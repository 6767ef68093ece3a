// Which parts of a call may quote a prompt: the endpoint's words, and the values in our own diagnosis.
import { hideKeys } from '#main/client/logged-text.ts'
import { scrub } from '#main/log/scrub.ts'
import type { CallDetail, CallRecord } from '#shared/activity.ts'
import { type ErrorInfo, type ErrorReason, ModelbayError } from '#shared/errors.ts'

/** In characters: of one endpoint's message, of all the messages of a call, and of one value in a diagnosis. */
const MAX_LENGTH = { words: 2000, call: 6000, param: 500 }

/** Reasons whose values come from the user's settings. Any other reason's values may come from the request. */
const OWN_VALUES = new Set<ErrorReason | null>(['model_not_allowed', 'other_protocol', 'would_be_cut'])

export interface Quotes {
  problem?: ErrorInfo
  /** For each request. */
  said: (string | null)[]
}

function mayQuote({ code, reason, params }: ErrorInfo): boolean {
  const isOwn = OWN_VALUES.has(reason) || (code.startsWith('GATEWAY_') && code !== 'GATEWAY_PATH_UNKNOWN')
  return !isOwn && Object.values(params).some((value) => typeof value === 'string')
}

/** The call as it may be stored in the clear, and what was taken out of it, if anything. */
export function splitQuotes(call: CallRecord): { plain: CallRecord; quotes?: Quotes } {
  const { problem, requests } = call
  const quoting = problem && mayQuote(problem) ? problem : undefined
  const withMessage = requests.filter(({ endpoint_said }) => endpoint_said).length
  if (!quoting && withMessage === 0) return { plain: call }
  const room = Math.min(MAX_LENGTH.words, Math.floor(MAX_LENGTH.call / withMessage))
  const plain = { ...call, requests: requests.map((request) => ({ ...request, endpoint_said: null })) }
  if (quoting)
    plain.problem = new ModelbayError(quoting.code, { ...quoting, reason: null, field: null, params: {} }).toJSON()
  const said = requests.map(({ endpoint_said }) => (endpoint_said ? shortened(endpoint_said, room) : null))
  return { plain, quotes: { problem: quoting && scrubbed(quoting), said } }
}

export function joinQuotes<Detail extends CallDetail>(detail: Detail, { problem, said }: Quotes): Detail {
  const requests = detail.requests.map((request, at) => ({ ...request, endpoint_said: said[at] ?? null }))
  return { ...detail, problem: problem ?? detail.problem, requests }
}

function scrubbed(problem: ErrorInfo): ErrorInfo {
  const clean = (text: string): string =>
    shortened(hideKeys(scrub(text.slice(0, 2 * MAX_LENGTH.param))), MAX_LENGTH.param)
  const params = { ...problem.params }
  for (const [name, value] of Object.entries(params)) if (typeof value === 'string') params[name] = clean(value)
  const field = problem.field && clean(problem.field)
  return new ModelbayError(problem.code, { ...problem, field, params }).toJSON()
}

function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text
}
