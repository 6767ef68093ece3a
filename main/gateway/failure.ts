import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import { object, string } from '#main/protocols/reading/loose.ts'
import { isWebPage, MAX_ERROR_LENGTH } from '#main/protocols/reading/classify.ts'
import type { InboundAdapter, Failure } from '#main/protocols/serving/adapter.ts'
import { type ErrorCode, traitsOf } from '#shared/error-codes.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'

/** To a client, a model that is out of service does not exist. */
const NOT_SERVED = new Set<ErrorCode>([
  'MODEL_CONFIG_VERIFICATION_REQUIRED',
  'MODEL_CONFIG_DISABLED',
  'MODEL_NO_DEFAULT',
  'MODEL_PROTOCOL_UNSUPPORTED',
  'MODEL_KEY_REQUIRED',
])

function statusOf(code: ErrorCode): number {
  if (NOT_SERVED.has(code)) return 404
  // A client that is still there to hear of a cancellation has been cut off by our stopping.
  if (code === 'MODEL_CANCELLED') return 503
  const { category, status } = traitsOf(code)
  return category === 'invalid_request' && status === 422 ? 400 : status
}

/** The error, where it is an endpoint's 400 to a request that was passed on: agents recover by reading its words. */
export function upstreamRejection(error: ModelbayError, api_protocol: string): EndpointError | undefined {
  const passedOn = error instanceof EndpointError && error.details.api_protocol === api_protocol
  return passedOn && statusOf(error.code) === 400 ? error : undefined
}

export function failureOf(error: ModelbayError, rejection?: EndpointError): Failure {
  const { code, message, hint, reason } = error.toJSON()
  const status = statusOf(code)
  const theirs = upstreamMessage(error)
  if (rejection && theirs) return { status, code, message: theirs }
  if (reason === 'bad_request') return { status, code, message: hint }
  if (!theirs) return { status, code, message: `${message} ${hint}` }
  // Our hint for an invalid request is only a guess, which the endpoint's own reason replaces.
  const ours = code === 'MODEL_INVALID_REQUEST' ? message : `${message} ${hint}`
  return { status, code, message: `${ours} The endpoint said: ${theirs}` }
}

/** Already scrubbed. Empty where the endpoint never answered. */
function upstreamMessage(error: ModelbayError): string {
  if (!(error instanceof EndpointError) || error.body === undefined) return ''
  const message = string(object(error.body).message) || (error.debug?.said ?? '')
  return (isWebPage(message) ? message.replaceAll(/(?:<[^<>]*>?|\s)+/g, ' ').trim() : message).slice(
    0,
    MAX_ERROR_LENGTH,
  )
}

/** The client's envelope, with the endpoint's own fields in it where its words are kept. */
export function errorBodyOf(adapter: InboundAdapter, failure: Failure, rejection?: EndpointError): JsonObject {
  const envelope = adapter.error(failure)
  const ours = object(envelope.error)
  const theirs = object(rejection?.body)
  if (typeof theirs.message !== 'string') return envelope
  return {
    ...envelope,
    error: failure.code === 'MODEL_CONTEXT_TOO_LONG' ? { ...theirs, ...ours } : { ...ours, ...theirs },
  }
}
