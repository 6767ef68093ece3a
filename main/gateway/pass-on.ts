// Serves a request whose model speaks the client's protocol. Only the model id, credentials, model settings and
// mends change it.
import { type FitTarget, fitTuning, type RequestFitter } from '#main/client/fitting/request-fitter.ts'
import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import { forward } from '#main/protocols/driver/forward.ts'
import type { WriteSettings, WrittenRequest } from '#main/protocols/driver/write.ts'
import { serializeBody } from '#main/protocols/reading/long-strings.ts'
import { estimateJson, estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import { replay } from '#main/protocols/serving/streams.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { Reply } from '#shared/neutral.ts'
import type { GatewayRequest, Services } from './request.ts'
import type { ControlFrames } from './response-writer.ts'
import { answer, warningHeader } from './translate.ts'

export function requestToPassOn(
  { signatures }: Services,
  incoming: GatewayRequest,
  target: FitTarget & { fitter: RequestFitter },
): Promise<WrittenRequest> {
  const { model, issuer } = target.endpoint
  return target.fitter.rewrite(target, (fitting) => {
    const { options } = fitting
    const stream = incoming.stream || options.stream_only === true
    const body = incoming.adapter.forward(incoming.body, {
      model,
      options,
      stream,
      fit: (tuning) => fitTuning(tuning, fitting),
      isForeign: (signature) => signatures.isForeign(signature, issuer),
    })
    return { body, stream, headers: headersToPassOn(incoming, fitting) }
  })
}

export async function passOn(services: Services, incoming: GatewayRequest, attempt: Attempt): Promise<AttemptResult> {
  let written: WrittenRequest
  try {
    written = await requestToPassOn(services, incoming, attempt)
  } catch (error) {
    // Another member of a route may take what this one cannot.
    if (error instanceof ModelbayError) return { error }
    throw error
  }
  if (!written.own_stops) return relay(services, incoming, attempt, written)
  // A reply can be cut at a stop sequence only if it is read, and written again.
  return answer(services, incoming, incoming.adapter.read(incoming.body), attempt, { write: async () => written })
}

async function relay(
  services: Services,
  incoming: GatewayRequest,
  attempt: Attempt,
  written: WrittenRequest,
): Promise<AttemptResult> {
  const { signatures, continuity } = services
  const { snapshot, endpoint, control } = attempt
  const { adapter, writer, stream } = incoming
  const { restore } = written
  const { issuer } = endpoint
  let delivered = false
  const deliver = (frames: string): void => {
    delivered = true
    signatures.record(frames, issuer)
    writer.queue(restore ? restore.frames(frames) : frames)
  }
  // Some clients take no event before the one that opens a stream, but all take a blank line.
  const controlFrames: ControlFrames = {
    keepAlive: () => (delivered ? adapter.keep_alive : '\n'),
    fail: (failure) => adapter.streamError(failure),
  }
  if (control.trace) {
    control.trace.body = written.body
    control.trace.estimateInput = () => estimateInput(incoming)
  }
  const { error, document, reply } = await forward(endpoint, {
    ...control,
    body: serializeBody(written.body, continuity.shortenIds),
    headers: written.headers,
    stream: written.stream,
    frames_to_parse: adapter.frames_to_parse,
    deliver: stream ? deliver : undefined,
    filter: adapter.frameFilter?.(incoming.body, written.body),
    onAccepted: stream ? () => writer.accepted(controlFrames) : undefined,
    backpressure: stream ? () => writer.release() : undefined,
  })
  if (error) return { error, delivered }
  if (reply) return sendConverted(incoming, { ...reply, model_name: snapshot.name }, warningHeader(services, attempt))
  if (document === undefined) writer.end()
  else {
    signatures.record(document, issuer)
    writer.json(200, restore ? restore.document(document) : document, warningHeader(services, attempt))
  }
  return {}
}

export function estimateInput({ adapter, body }: GatewayRequest): number {
  try {
    return estimateTokens(adapter.read(body).request)
  } catch {
    // An endpoint of the client's own protocol takes much that cannot be translated.
    return estimateJson(JSON.stringify(body))
  }
}

/** The endpoint streamed when the client wanted a whole reply, or the reverse, so the reply is written again. */
function sendConverted(
  { adapter, body, stream, writer }: GatewayRequest,
  reply: Reply,
  headers?: Record<string, string>,
): AttemptResult {
  try {
    const parsed = adapter.read(body)
    if (stream) writer.end(replay(parsed.stream(reply.model_name), reply))
    else writer.json(200, JSON.stringify(parsed.reply(reply, reply.model_name)), headers)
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
  { options: { omit = [] }, note }: WriteSettings,
): Record<string, string> | undefined {
  if (adapter.forwarded_headers.length === 0) return undefined
  const passed: Record<string, string> = {}
  for (const name of adapter.forwarded_headers) {
    const entries = headers[name]?.toString().split(',') ?? []
    for (const entry of entries) if (omit.includes(entry.trim())) note('dropped', entry.trim())
    const kept = entries.filter((entry) => !omit.includes(entry.trim())).join(',')
    if (kept) passed[name] = kept
  }
  return passed
}
