// A request for a model of the client's own protocol: only the model, the credentials and its own settings change.
import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import { forward } from '#main/protocols/driver/forward.ts'
import { underOptions } from '#main/protocols/sending/body.ts'
import { replay } from '#main/protocols/serving/streams.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Reply } from '#shared/neutral.ts'
import type { GatewayRequest, Services } from './request.ts'
import type { Dialect } from './response-writer.ts'

export function bodyToPassOn(
  { signatures }: Services,
  { face, body, stream }: GatewayRequest,
  snapshot: ModelSnapshot,
  endpoint: Endpoint,
): JsonObject {
  const { model, options, protocol, issuer } = endpoint
  const { temperature, max_output_tokens } = snapshot
  const own = face.forward(body, {
    model,
    options,
    temperature,
    max_output_tokens,
    stream: stream || options.stream_only === true,
    isForeign: (signature) => signatures.isForeign(signature, issuer),
  })
  return underOptions(own, protocol, options)
}

export async function passOn(
  services: Services,
  incoming: GatewayRequest,
  { snapshot, endpoint, supervision }: Attempt,
): Promise<AttemptResult> {
  const { signatures, continuity } = services
  const { face, writer, stream } = incoming
  const { issuer } = endpoint
  let delivered = false
  const deliver = (frames: string): void => {
    delivered = true
    signatures.note(frames, issuer)
    writer.queue(frames)
  }
  // Some clients take no event before the one that opens a stream, but all take a blank line.
  const dialect: Dialect = {
    keepAlive: () => (delivered ? face.keep_alive : '\n'),
    fail: (failure) => face.streamError(failure),
  }
  const { error, document, reply } = await forward(endpoint, {
    ...supervision,
    body: continuity.shortenIds(JSON.stringify(bodyToPassOn(services, incoming, snapshot, endpoint))),
    headers: headersToPassOn(incoming, endpoint),
    stream: stream || endpoint.options.stream_only === true,
    notable: face.notable,
    deliver: stream ? deliver : undefined,
    onAccepted: stream ? () => writer.accepted(dialect) : undefined,
    backpressure: stream ? () => writer.release() : undefined,
  })
  if (error) return { error, delivered }
  if (reply) return inOtherForm(incoming, { ...reply, model_name: snapshot.name })
  if (document === undefined) writer.end()
  else {
    signatures.note(document, issuer)
    writer.json(200, document)
  }
  return {}
}

/** The endpoint streamed where the client wanted a whole reply, or the reverse, so the face writes it anew. */
function inOtherForm({ face, body, stream, writer }: GatewayRequest, reply: Reply): AttemptResult {
  try {
    const asked = face.read(body)
    if (stream) writer.end(replay(asked.stream(reply.model_name), reply))
    else writer.json(200, JSON.stringify(asked.reply(reply, reply.model_name)))
    return {}
  } catch (thrown) {
    return { error: asModelbayError(thrown) }
  }
}

/** The face's headers are lists, such as betas, from which the model's `omit` removes entries. */
function headersToPassOn(
  { face, headers }: GatewayRequest,
  { options: { omit = [] } }: Endpoint,
): Record<string, string> | undefined {
  if (face.forwarded_headers.length === 0) return undefined
  const passed: Record<string, string> = {}
  for (const name of face.forwarded_headers) {
    const kept = headers[name]
      ?.toString()
      .split(',')
      .filter((entry) => !omit.includes(entry.trim()))
      .join(',')
    if (kept) passed[name] = kept
  }
  return passed
}
