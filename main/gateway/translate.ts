// Serves a request whose model speaks another protocol, by translating through the neutral format.
import { checkRequest } from '#main/client/check-request.ts'
import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import { generate, type GenerateOptions } from '#main/protocols/driver/generate.ts'
import { AGENT_ANSWER_TOKENS, type ClientRequest, type StreamWriter } from '#main/protocols/serving/adapter.ts'
import { badRequest } from '#main/protocols/serving/fields.ts'
import type { AssistantBlock, BlockEvent, Reply } from '#shared/neutral.ts'
import type { GatewayRequest, Services } from './request.ts'
import type { ControlFrames, ResponseWriter } from './response-writer.ts'

/** Reads the request into the neutral format. Throws if a model of another protocol could not really fulfil it. */
export function readForTranslation({ adapter, body }: GatewayRequest): ClientRequest {
  const parsed = adapter.read(body)
  checkRequest(parsed.request)
  // A request with tools is usually one step of an agent's loop, whose next request starts the same way.
  parsed.request.cache = Boolean(parsed.request.tools?.length)
  const hostedTools = parsed.hosted_tools.slice(0, 5)
  // Asked to search and given no tool, a model answers from memory, and the client presents that as the results.
  if (hostedTools.length > 0 && !parsed.request.tools?.length && !parsed.request.web_search) {
    throw badRequest(
      `The request's only tools (${hostedTools.join(', ')}) are hosted by their vendor, and this model uses another protocol. To use them, choose a model with the same protocol as your app.`,
    )
  }
  return parsed
}

/** Puts back the reasoning and ids that the client could not carry. */
export async function restoreHistory(
  { continuity }: Services,
  { grant }: GatewayRequest,
  parsed: ClientRequest,
): Promise<ClientRequest> {
  parsed.request.messages = await continuity.restore(grant.workspace, parsed.request.messages)
  return parsed
}

export async function translate(
  services: Services,
  incoming: GatewayRequest,
  parsed: ClientRequest,
  attempt: Attempt,
): Promise<AttemptResult> {
  const { continuity } = services
  const { stream, grant } = incoming
  const { endpoint, control, fitter } = attempt
  if (control.trace) control.trace.adjustments = parsed.dropped.map((field) => ({ type: 'dropped', field }))
  const defaultTokens = endpoint.protocol.request.needs_token_limit && AGENT_ANSWER_TOKENS
  const ids = new Map<string, string>()
  return answer(services, incoming, parsed, attempt, {
    write: () => fitter.write(parsed.request, attempt, stream, defaultTokens),
    forClient(block) {
      if (block.type !== 'tool_call') return block
      const id = ids.get(block.id) ?? continuity.mintId(block.id)
      ids.set(block.id, id)
      return { ...block, id }
    },
    async onReply(reply, { content }) {
      const minted = content.filter((block) => block.type === 'tool_call').map(({ id }) => id)
      if (minted.length > 0) await continuity.remember(grant.workspace, reply.content, minted)
    },
  })
}

interface AnswerSteps extends Pick<GenerateOptions, 'write'> {
  forClient?: (block: AssistantBlock) => AssistantBlock
  /** Called with the reply as received and as sent to the client, before the client's response ends. */
  onReply?: (reply: Pick<Reply, 'content'>, answered: Reply) => Promise<void>
}

/** Sends a request, reads the reply into the neutral format, and writes it in the client's protocol. */
export async function answer(
  services: Services,
  { writer, stream }: GatewayRequest,
  parsed: ClientRequest,
  attempt: Attempt,
  { write, forClient = (block) => block, onReply }: AnswerSteps,
): Promise<AttemptResult> {
  const { snapshot, endpoint, control, isLast } = attempt
  const relay = stream ? new EventRelay(parsed.stream(snapshot.name), writer, forClient) : undefined
  const { reply, error } = await generate(endpoint, parsed.request, {
    ...control,
    stream,
    write,
    onAccepted: relay && (() => writer.accepted(relay.controlFrames(isLast))),
    onEvent: relay && ((event) => relay.take(event)),
    backpressure: relay && (() => relay.release()),
  })
  relay?.writeDelta()
  if (error) return { error, delivered: relay?.delivered }

  const answered = { ...reply, model_name: snapshot.name, content: reply.content.map(forClient) }
  await onReply?.(reply, answered)
  if (relay) writer.end(relay.encoder.end(answered))
  else writer.json(200, JSON.stringify(parsed.reply(answered, snapshot.name)), warningHeader(services, attempt))
  return {}
}

/** Only a whole reply can have it: a stream's headers leave before the endpoint has counted. */
export function warningHeader({ dispatcher }: Services, attempt: Attempt): Record<string, string> | undefined {
  const warning = dispatcher.warningOf(attempt)
  return warning ? { 'x-modelbay-warnings': warning } : undefined
}

/** Encodes reply events for the client. Deltas that arrive in the same chunk are merged into one. */
class EventRelay {
  readonly encoder: StreamWriter
  delivered = false
  readonly #writer: ResponseWriter
  readonly #forClient: (block: AssistantBlock) => AssistantBlock
  #delta: Extract<BlockEvent, { type: 'block_delta' }> | undefined

  constructor(encoder: StreamWriter, writer: ResponseWriter, forClient: (block: AssistantBlock) => AssistantBlock) {
    this.encoder = encoder
    this.#writer = writer
    this.#forClient = forClient
  }

  take(event: BlockEvent): void {
    this.delivered = true
    if (event.type === 'block_delta' && event.index === this.#delta?.index)
      return void (this.#delta.delta += event.delta)
    this.writeDelta()
    if (event.type === 'block_delta') this.#delta = event
    else this.#writer.queue(this.encoder.block({ ...event, block: this.#forClient(event.block) }))
  }

  /** A keep-alive opens the stream, which would be opened twice if another attempt were to answer instead. */
  controlFrames(isLast: boolean): ControlFrames {
    return {
      keepAlive: () => {
        this.delivered ||= isLast
        return this.delivered ? this.encoder.keepAlive() : '\n'
      },
      fail: (failure) => this.encoder.fail(failure),
    }
  }

  release(): Promise<unknown> | undefined {
    this.writeDelta()
    return this.#writer.release()
  }

  writeDelta(): void {
    if (this.#delta) this.#writer.queue(this.encoder.block(this.#delta))
    this.#delta = undefined
  }
}
