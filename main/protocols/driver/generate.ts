// The driver: sends one neutral request and returns one neutral reply. It never retries.
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import { serializeBody } from '../reading/long-strings.ts'
import { ReplyBuilder } from '../reading/reply-builder.ts'
import { ReplyReader } from '../reading/reply-reader.ts'
import { StopSequences } from '../reading/stop-sequences.ts'
import type { TextCallRecogniser } from '../reading/text-calls/recogniser.ts'
import { estimateTokens } from '../sending/estimate-tokens.ts'
import { promptMentions } from '../sending/history.ts'
import { portableName } from '../sending/tool-aliases.ts'
import { identifyProtocol } from '../table.ts'
import type { Endpoint } from './endpoint.ts'
import { exchange, type OutgoingRequest, type RequestControl } from './exchange.ts'
import { traceReply } from './trace-reply.ts'
import { notingIn, writeRequest, type WrittenRequest } from './write.ts'

export interface GenerateOptions extends RequestControl {
  stream: boolean
  /** Gives the request as fitted to its model. Without it, the request is written with just the endpoint's options. */
  write?: () => Promise<WrittenRequest>
  /** A larger body is refused before sending. */
  max_body_bytes?: number
  onEvent?: (event: BlockEvent) => void
}

export interface Outcome {
  /** Whole, or as much as arrived before the error. */
  reply: Omit<Reply, 'model_name'>
  /** The reply came as an event stream. */
  streamed: boolean
  error?: ModelbayError
}

export async function generate(endpoint: Endpoint, request: ModelRequest, settings: GenerateOptions): Promise<Outcome> {
  const { protocol, options, issuer } = endpoint
  const { trace = {}, onEvent, max_body_bytes } = settings
  let stops: StopSequences | undefined
  const builder = new ReplyBuilder({
    issuer,
    starts_in_reasoning: options.starts_in_reasoning,
    tool_names: request.tools && new Map(request.tools.map(({ name }) => [portableName(name), name])),
    recogniser: options.text_tool_calls ? await recogniserFor(request) : undefined,
    isAskedFor: (tag) => promptMentions(request, tag),
    onEvent: (event) => (stops ? stops.take(event) : onEvent?.(event)),
  })
  const reader = new ReplyReader(protocol.reply, builder, identifyProtocol)
  const ending: Pick<Reply, 'stop_reason' | 'stop_sequence' | 'request_id'> = { stop_reason: 'other', request_id: null }
  let error: ModelbayError | undefined
  try {
    const { body, stream, headers, own_stops } = await (settings.write?.() ??
      writeRequest(endpoint, request, { options, stream: settings.stream, note: notingIn(trace) }))
    trace.stream = stream
    trace.body = body
    stops = own_stops && new StopSequences(own_stops, onEvent)
    const json = serializeBody(body)
    if (max_body_bytes !== undefined && Buffer.byteLength(json) > max_body_bytes) {
      throw new ModelbayError('MODEL_REQUEST_TOO_LARGE')
    }
    const loading = protocol.request.loadSocket?.(options)
    const transport = loading && (await loading)
    const socket: OutgoingRequest['socket'] = transport && ((http) => transport(endpoint.network, http, body))
    const outgoing = { url: endpoint.url(stream ? 'stream' : 'generate'), body: json, headers, socket }
    ending.request_id = await exchange(endpoint, outgoing, stops?.reading(reader) ?? reader, settings)
    ending.stop_reason = builder.finish()
  } catch (thrown) {
    builder.salvage()
    error = asModelbayError(thrown)
    ending.request_id ??= error.details.request_id ?? null
  }
  let { content } = builder
  if (stops?.found !== undefined && error?.code !== 'MODEL_CANCELLED') {
    Object.assign(ending, { stop_reason: 'stop_sequence', stop_sequence: stops.found })
    content = stops.content
    error = undefined
  }
  for (const block of content)
    if (block.type === 'opaque' && block.media) notingIn(trace)('dropped', `reply.${block.media}`)
  traceReply(trace, builder, error !== undefined || stops?.found !== undefined)
  trace.stop_reason = error ? undefined : ending.stop_reason
  trace.estimateInput = () => estimateTokens(request)
  const { usage, response_id, reported_model } = builder
  return { reply: { content, usage, response_id, reported_model, ...ending }, streamed: reader.streamed, error }
}

async function recogniserFor({ tools, tool_choice }: ModelRequest): Promise<TextCallRecogniser | undefined> {
  if (!tools?.length || tool_choice === 'none') return undefined
  const { TextCallRecogniser } = await import('../reading/text-calls/recogniser.ts')
  return new TextCallRecogniser(tools.map((tool) => ({ ...tool, name: portableName(tool.name) })))
}
