// Serves a request whose model speaks the client's protocol. Only the model id, credentials and model settings change.
import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import type { FitTarget, RequestFitter } from '#main/client/request-fitter.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import { forward } from '#main/protocols/driver/forward.ts'
import { withOptions, withoutOmitted } from '#main/protocols/sending/body.ts'
import { replay } from '#main/protocols/serving/streams.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Reply } from '#shared/neutral.ts'
import type { GatewayRequest, Services } from './request.ts'
import type { ControlFrames } from './response-writer.ts'

export function bodyToPassOn(
  { signatures }: Services,
  { adapter, body, stream }: GatewayRequest,
  fitter: RequestFitter,
  target: FitTarget,
): JsonObject {
  const { model, options, protocol, issuer } = target.endpoint
  const forwarded = adapter.forward(body, {
    model,
    options,
    stream: stream || options.stream_only === true,
    fit: (tuning) => fitter.fitPassedOn(tuning, target),
    isForeign: (signature) => signatures.isForeign(signature, issuer),
  })
  return withoutOmitted(withOptions(forwarded, protocol, options), options)
}

export async function passOn(
  services: Services,
  incoming: GatewayRequest,
  fitter: RequestFitter,
  attempt: Attempt,
): Promise<AttemptResult> {
  const { snapshot, endpoint, control } = attempt
  const { signatures, continuity } = services
  const { adapter, writer, stream } = incoming
  const { issuer } = endpoint
  let delivered = false
  const deliver = (frames: string): void => {
    delivered = true
    signatures.record(frames, issuer)
    writer.queue(frames)
  }
  // Some clients take no event before the one that opens a stream, but all take a blank line.
  const controlFrames: ControlFrames = {
    keepAlive: () => (delivered ? adapter.keep_alive : '\n'),
    fail: (failure) => adapter.streamError(failure),
  }
  const { error, document, reply } = await forward(endpoint, {
    ...control,
    body: continuity.shortenIds(JSON.stringify(bodyToPassOn(services, incoming, fitter, attempt))),
    headers: headersToPassOn(incoming, endpoint),
    stream: stream || endpoint.options.stream_only === true,
    frames_to_parse: adapter.frames_to_parse,
    deliver: stream ? deliver : undefined,
    onAccepted: stream ? () => writer.accepted(controlFrames) : undefined,
    backpressure: stream ? () => writer.release() : undefined,
  })
  if (error) return { error, delivered, mended: fitter.mend(error) }
  fitter.succeeded()
  if (reply) return sendConverted(incoming, { ...reply, model_name: snapshot.name })
  if (document === undefined) writer.end()
  else {
    signatures.record(document, issuer)
    writer.json(200, document)
  }
  return {}
}

/** The endpoint streamed when the client wanted a whole reply, or the reverse, so the reply is written again. */
function sendConverted({ adapter, body, stream, writer }: GatewayRequest, reply: Reply): AttemptResult {
  try {
    const parsed = adapter.read(body)
    if (stream) writer.end(replay(parsed.stream(reply.model_name), reply))
    else writer.json(200, JSON.stringify(parsed.reply(reply, reply.model_name)))
    return {}
  } catch (thrown) {
    return { error: asModelbayError(thrown) }
  }
}

/**
 * Forwarded headers are comma-separated lists, such as of betas. The model's `omit` option removes entries from them.
 */
function headersToPassOn(
  { adapter, headers }: GatewayRequest,
  { options: { omit = [] } }: Endpoint,
): Record<string, string> | undefined {
  if (adapter.forwarded_headers.length === 0) return undefined
  const passed: Record<string, string> = {}
  for (const name of adapter.forwarded_headers) {
    const kept = headers[name]
      ?.toString()
      .split(',')
      .filter((entry) => !omit.includes(entry.trim()))
      .join(',')
    if (kept) passed[name] = kept
  }
  return passed
}
