import { scrub } from '#main/log/scrub.ts'
import type { HttpHeaders, HttpReply, HttpRequest } from '#main/net/network.ts'
import { asModelbayError } from '#shared/errors.ts'
import { type JsonObject, parseJson } from '#shared/json.ts'
import type { Reply } from '#shared/neutral.ts'
import type { Billing } from '../reading/billing.ts'
import { classify, errorText, isWebPage } from '../reading/classify.ts'
import { UpstreamFailure } from '../reading/document.ts'
import { ErrorReader } from '../reading/error-reader.ts'
import type { BodyConsumer } from '../reading/reply-reader.ts'
import type { Adjustment } from '../sending/request-format.ts'
import { EndpointError } from './endpoint-error.ts'
import type { Endpoint } from './endpoint.ts'
import { type Backpressure, readBody } from './read-body.ts'
import type { Tap } from './tap.ts'
import { type TimeLimits, Watchdog } from './watchdog.ts'

/** What the call log needs to know about one request. The driver fills it in. Times are from `performance.now()`. */
export interface Trace extends Partial<
  Pick<Reply, 'usage' | 'stop_reason' | 'response_id' | 'request_id' | 'reported_model'>
> {
  /** Unset where the request was refused before sending. */
  sent_at?: number
  first_output_at?: number
  ended_at?: number
  stream?: boolean
  adjustments?: Adjustment[]
  /** The options that mends had set. */
  mends?: string[]
  /** The reply ended as if it were complete, and held no answer. */
  is_empty?: boolean
  /** A chat request's body as it was sent, and the length of its JSON. */
  body?: JsonObject
  body_length?: number
  /** Whether the endpoint silently cut the prompt. Unset until the reply has been checked. */
  is_prompt_cut?: boolean
  billing?: Billing
  /** The reply ended before its stop reason, so its counts may be short. */
  is_cut?: boolean
  /** The endpoint will work on it in the background, and reports usage only when that is done. */
  is_queued?: boolean
  /** In tokens. They are called only for a request that has a price, and lacks the count. */
  estimateInput?: () => number
  estimateOutput?: () => number
  /** What the call log already holds for the same reply. */
  paid_usd?: number
  /** Set once the request has been recorded. */
  cost_usd?: number | null
}

export interface RequestControl {
  limits: TimeLimits
  signal?: AbortSignal
  backpressure?: Backpressure
  trace?: Trace
  tap?: Tap
  /** Called when the endpoint answers with a 2xx status. */
  onAccepted?: () => void
}

export interface OutgoingRequest {
  url: URL
  method?: HttpRequest['method']
  /** Serialised JSON. */
  body?: string | Buffer
  /** Headers that are forwarded from a gateway client. */
  headers?: Record<string, string>
  /** Tried before HTTP, which is used if this gives no reply. */
  socket?: (request: HttpRequest) => Promise<HttpReply | undefined>
}

const REQUEST_ID_HEADERS = ['x-request-id', 'request-id', 'x-oneapi-request-id', 'apim-request-id', 'x-goog-request-id']

/**
 * Sends one request and feeds the reply to `consumer`. Every request to an endpoint goes through here. Resolves to the
 * endpoint's request id. On any failure it closes the connection and throws an EndpointError.
 */
export async function exchange(
  endpoint: Endpoint,
  { url, body, method = body ? 'POST' : 'GET', socket, headers: passed }: OutgoingRequest,
  consumer: BodyConsumer,
  { limits, signal, backpressure, onAccepted, tap, trace = {} }: RequestControl,
): Promise<string | null> {
  const headers = endpoint.headers(passed)
  const watchdog = new Watchdog(limits, signal)
  const request = { url, method, headers, connect_ms: limits.connect_ms, signal: watchdog.signal, body }
  let reply: HttpReply | undefined
  if (!watchdog.signal.aborted) trace.sent_at = performance.now()
  trace.body_length = body?.length
  const tapReply = watchdog.signal.aborted ? undefined : tap?.(request, endpoint)
  try {
    if (socket) reply = await socket(request)
    reply ??= await endpoint.network.send(request)
    if (reply.status < 300) onAccepted?.()
    tapReply?.(reply)
    await readBody(reply.body, reply.status < 300 ? consumer : new ErrorReader(), watchdog, backpressure)
    return (trace.request_id = requestIdOf(reply.headers, endpoint))
  } catch (thrown) {
    throw endpointErrorOf(thrown, endpoint, `${method} ${url.origin}${url.pathname}`, body, reply)
  } finally {
    watchdog.stop()
    trace.ended_at = performance.now()
    trace.first_output_at = watchdog.firstOutputAt
    consumer.checkResponseId?.((id) => /^[!-~]{1,1024}$/.test(id) && !holdsSecret(id, endpoint))
  }
}

function endpointErrorOf(
  thrown: unknown,
  endpoint: Endpoint,
  request: string,
  body: OutgoingRequest['body'],
  reply: HttpReply | undefined,
): EndpointError {
  const failure = thrown instanceof UpstreamFailure ? thrown : undefined
  const error =
    failure && reply
      ? (failure.classified ?? classify(failure.body, reply.status, reply.headers, plainJson(body)))
      : asModelbayError(thrown)
  const message = failure ? errorText(failure.body) : error.cause instanceof Error ? error.cause.message : ''
  const wantsKey = error.code === 'MODEL_AUTHENTICATION_FAILED' && !endpoint.hasCredentials
  const content_type = reply?.headers['content-type']?.toString()
  const request_id = reply ? requestIdOf(reply.headers, endpoint) : null
  return new EndpointError(
    error.code,
    { ...error.details, ...(wantsKey && { reason: 'key_wanted' }), api_protocol: endpoint.protocol.id, request_id },
    {
      request: scrub(request, endpoint.secrets),
      status: reply?.status ?? null,
      content_type: content_type ? scrub(content_type, endpoint.secrets) : null,
      said: scrub(message, endpoint.secrets).slice(0, isWebPage(message) ? 500 : undefined),
    },
    failure && parseJson(scrub(JSON.stringify(failure.body) ?? '', endpoint.secrets)),
  )
}

/** Serialises a Buffer anew: it may keep a gateway client's escapes, which would hide text that an error quotes. */
function plainJson(body: OutgoingRequest['body']): string | undefined {
  return typeof body === 'object' ? JSON.stringify(parseJson(body.toString())) : body
}

function holdsSecret(id: string, endpoint: Endpoint): boolean {
  return endpoint.secrets.some((secret) => id.includes(secret))
}

/** The id is shown and stored, so it must look like one and hold no key. */
function requestIdOf(headers: HttpHeaders, endpoint: Endpoint): string | null {
  const id = headers[REQUEST_ID_HEADERS.find((name) => headers[name]) ?? '']?.toString()
  return id && /^[\w.:=-]{1,128}$/.test(id) && !holdsSecret(id, endpoint) ? id : null
}
