// The driver: sends one neutral request and returns one neutral reply. It never retries.
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import { ReplyBuilder } from '../reading/reply-builder.ts'
import { ReplyReader } from '../reading/reply-reader.ts'
import type { TextCallRecogniser } from '../reading/text-calls/recogniser.ts'
import { withOptions } from '../sending/body.ts'
import { prepare } from '../sending/prepare.ts'
import type { WriteContext } from '../sending/request-format.ts'
import { portableName } from '../sending/tool-aliases.ts'
import { identifyProtocol } from '../table.ts'
import type { Endpoint } from './endpoint.ts'
import { exchange, type OutgoingRequest, type RequestControl } from './exchange.ts'

export interface GenerateOptions extends RequestControl {
  stream: boolean
  /** Output tokens to allow for the answer if the request sets no limit. */
  answer_tokens?: number
  /** Asks for JSON in the prompt alone, whatever the model's `json_mode`. */
  json_by_prompt?: boolean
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
  const builder = new ReplyBuilder({
    issuer,
    starts_in_reasoning: options.starts_in_reasoning,
    tool_names: request.tools && new Map(request.tools.map(({ name }) => [portableName(name), name])),
    recogniser: options.text_tool_calls ? await recogniserFor(request) : undefined,
    onEvent: settings.onEvent,
  })
  const reader = new ReplyReader(protocol.reply, builder, identifyProtocol)
  const stream = settings.stream || options.stream_only === true
  const ending: Pick<Reply, 'stop_reason' | 'request_id'> = { stop_reason: 'other', request_id: null }
  const { trace = {} } = settings
  let error: ModelbayError | undefined
  try {
    const url = endpoint.url(stream ? 'stream' : 'generate')
    const body = writeBody(endpoint, request, {
      stream,
      answer_tokens: settings.answer_tokens,
      json_by_prompt: settings.json_by_prompt,
      note: (type, field) => (trace.adjustments ??= []).push({ type, field }),
    })
    const text = JSON.stringify(body)
    const { max_body_bytes } = settings
    if (max_body_bytes !== undefined && Buffer.byteLength(text) > max_body_bytes) {
      throw new ModelbayError('MODEL_REQUEST_TOO_LARGE')
    }
    const loading = protocol.request.loadSocket?.(options)
    const transport = loading && (await loading)
    const socket: OutgoingRequest['socket'] = transport && ((http) => transport(endpoint.network, http, body))
    ending.request_id = await exchange(endpoint, { url, body: text, socket }, reader, settings)
    ending.stop_reason = builder.finish()
  } catch (thrown) {
    builder.salvage()
    error = asModelbayError(thrown)
    ending.request_id ??= error.details.request_id ?? null
  }
  const { content, usage, response_id } = builder
  Object.assign(trace, { stream, usage, response_id, stop_reason: error ? undefined : ending.stop_reason })
  return { reply: { content, usage, response_id, ...ending }, streamed: reader.streamed, error }
}

type WriteOptions = Pick<GenerateOptions, 'stream' | 'answer_tokens' | 'json_by_prompt'> & Pick<WriteContext, 'note'>

/** The body that `generate` sends. */
export function writeBody(endpoint: Endpoint, request: ModelRequest, settings: WriteOptions): JsonObject {
  const { protocol, options, model } = endpoint
  const { stream, answer_tokens, json_by_prompt, note } = settings
  const prepared = prepare(request, endpoint, protocol.request.tool_id_pattern, json_by_prompt)
  const body = protocol.request.write({ request: prepared, model, options, stream, answer_tokens, note })
  return withOptions(body, protocol, options)
}

async function recogniserFor({ tools, tool_choice }: ModelRequest): Promise<TextCallRecogniser | undefined> {
  if (!tools?.length || tool_choice === 'none') return undefined
  const { TextCallRecogniser } = await import('../reading/text-calls/recogniser.ts')
  return new TextCallRecogniser(tools.map((tool) => ({ ...tool, name: portableName(tool.name) })))
}
