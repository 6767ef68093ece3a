// Sends a request that is already in the endpoint's protocol, and relays the reply.
import { asModelbayError, type ModelbayError } from '#shared/errors.ts'
import type { Reply } from '#shared/neutral.ts'
import { type FrameFilter, RelayReader } from '../reading/relay-reader.ts'
import { ReplyBuilder } from '../reading/reply-builder.ts'
import { ReplyReader } from '../reading/reply-reader.ts'
import { estimateBytes } from '../sending/estimate-tokens.ts'
import { identifyProtocol } from '../table.ts'
import type { Endpoint } from './endpoint.ts'
import { exchange, type RequestControl } from './exchange.ts'
import { traceReply } from './trace-reply.ts'

export interface ForwardOptions extends RequestControl {
  /** Serialised. */
  body: string | Buffer
  headers: Record<string, string> | undefined
  stream: boolean
  frames_to_parse: RegExp
  /** Receives whole event-stream frames. Set only if the client asked for a stream. */
  deliver?: (frames: string) => void
  filter?: FrameFilter
}

/** If no field is set, the reply was streamed to `deliver`. */
export interface Forwarded {
  error?: ModelbayError
  /** A whole reply, as it came. */
  document?: string
  /** Set if the endpoint streamed when the client wanted a whole reply, or the reverse. */
  reply?: Omit<Reply, 'model_name'>
}

export async function forward(endpoint: Endpoint, settings: ForwardOptions): Promise<Forwarded> {
  const { protocol } = endpoint
  const { body, headers, stream, frames_to_parse, deliver, filter, trace = {} } = settings
  const builder = new ReplyBuilder({ issuer: '' })
  const reader = new ReplyReader(protocol.reply, builder, identifyProtocol)
  const relay = new RelayReader(reader, frames_to_parse, deliver, filter)
  let failed = false
  try {
    const url = endpoint.url(stream ? 'stream' : 'generate')
    const request_id = await exchange(endpoint, { url, body, headers }, relay, settings)
    // A relayed stream's tool calls are not parsed, so only the endpoint's stop reason shows that there were any.
    trace.stop_reason = builder.ending === 'tool_use' ? 'tool_use' : builder.stopReason
    if (relay.relayed) return {}
    if (!deliver && !reader.streamed && relay.text.trimStart().startsWith('{')) return { document: relay.text }
    const stop_reason = builder.finish()
    const { content, usage, response_id } = builder
    return { reply: { content, usage, response_id, request_id, stop_reason } }
  } catch (thrown) {
    failed = true
    return { error: asModelbayError(thrown) }
  } finally {
    trace.stream = stream
    traceReply(trace, builder, failed)
    // The builder has seen only a few frames of a relayed stream.
    if (relay.relayed && relay.progress > 0) {
      trace.estimateOutput = () => estimateBytes(relay.sample.outputBytes())
      trace.is_empty &&= !relay.sample.mayHoldAnswer()
    }
  }
}
