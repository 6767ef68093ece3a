import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import { object, string } from '#main/protocols/reading/loose.ts'
import { isWebPage, MAX_ERROR_LENGTH, pageText } from '#main/protocols/reading/classify.ts'
import type { InboundAdapter, Failure } from '#main/protocols/serving/adapter.ts'
import { type ErrorCode, traitsOf } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'

/** To a client, a model that is out of service does not exist. */
const NOT_SERVED = new Set<ErrorCode>([
  'MODEL_CONFIG_VERIFICATION_REQUIRED',
  'MODEL_CONFIG_DISABLED',
  'MODEL_NO_DEFAULT',
  'MODEL_PROTOCOL_UNSUPPORTED',
  'MODEL_KEY_REQUIRED',
])

/** An error that clients recognise by their vendor's own status, words and fields. */
export class VendorShapedError extends ModelbayError {
  readonly status: number
  readonly fields: JsonObject & { message: string }

  constructor(status: number, fields: VendorShapedError['fields']) {
    super('MODEL_INVALID_REQUEST', { reason: 'bad_request', params: { problem: fields.message } })
    this.status = status
    this.fields = fields
  }
}

function statusOf(code: ErrorCode): number {
  if (NOT_SERVED.has(code)) return 404
  // If the client is still connected, the call was cancelled because the gateway is shutting down.
  if (code === 'MODEL_CANCELLED') return 503
  const { category, status } = traitsOf(code)
  return category === 'invalid_request' && status === 422 ? 400 : status
}

/**
 * Returns the error if it is an endpoint's 400 in the client's own protocol. Agents parse those, so they are relayed as
 * is.
 */
export function upstreamRejection(error: ModelbayError, api_protocol: string): EndpointError | undefined {
  const passedOn = error instanceof EndpointError && error.details.api_protocol === api_protocol
  return passedOn && statusOf(error.code) === 400 ? error : undefined
}

export function failureOf(error: ModelbayError, rejection?: EndpointError): Failure {
  const { code, message, hint, reason } = error.toJSON()
  if (error instanceof VendorShapedError) return { status: error.status, code, message: error.fields.message }
  const status = statusOf(code)
  const upstream = upstreamMessage(error)
  if (rejection && upstream) return { status, code, message: upstream }
  if (reason === 'bad_request') return { status, code, message: hint }
  if (!upstream) return { status, code, message: `${message} ${hint}` }
  // Our hint for an invalid request is only a guess, which the endpoint's own reason replaces.
  const ours = code === 'MODEL_INVALID_REQUEST' ? message : `${message} ${hint}`
  return { status, code, message: `${ours} The endpoint said: ${upstream}` }
}

/** The endpoint's error message, with secrets hidden. Empty if the endpoint never answered. */
function upstreamMessage(error: ModelbayError): string {
  if (!(error instanceof EndpointError) || error.body === undefined) return ''
  const message = string(object(error.body).message) || (error.debug?.said ?? '')
  return (isWebPage(message) ? pageText(message) : message).slice(0, MAX_ERROR_LENGTH)
}

/** The error body in the client's protocol. A relayed rejection keeps the endpoint's own fields. */
export function errorBodyOf(
  adapter: InboundAdapter,
  failure: Failure,
  error: ModelbayError,
  rejection?: EndpointError,
): JsonObject {
  const envelope = adapter.error(failure)
  const ours = object(envelope.error)
  const upstream = object(error instanceof VendorShapedError ? error.fields : rejection?.body)
  if (typeof upstream.message !== 'string') return envelope
  return {
    ...envelope,
    error: failure.code === 'MODEL_CONTEXT_TOO_LONG' ? { ...upstream, ...ours } : { ...ours, ...upstream },
  }
}
