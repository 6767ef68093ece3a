import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import { generate } from '#main/protocols/driver/generate.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import { CallError } from './call-error.ts'
import type { Attempt, AttemptResult, ModelCall } from './model-call.ts'

export interface ChatCallSettings {
  max_body_bytes: number
  /** Asks for a stream. Once this has been given any output, nothing is retried. */
  onBlock?: (event: BlockEvent) => void
}

/** Asks a chat model for replies, out of one call's budget. */
export class ChatCall {
  readonly #call: ModelCall
  readonly #settings: ChatCallSettings
  /** The model that has refused its native JSON mode. */
  #refusedJsonMode: string | undefined
  #protocol = ''

  constructor(call: ModelCall, settings: ChatCallSettings) {
    this.#call = call
    this.#settings = settings
  }

  get canAskAgain(): boolean {
    return this.#call.canAskAgain
  }

  /** A reply with an answer in it, or a CallError. */
  async ask(request: ModelRequest): Promise<Reply> {
    const { reply, error } = await this.#call.send((attempt) => this.#request(request, attempt))
    if (error) throw this.failure(error, reply)
    return reply
  }

  failure(error: ModelbayError, partial: Reply): CallError {
    return new CallError(error, this.#protocol, partial)
  }

  async #request(
    request: ModelRequest,
    { snapshot, endpoint, control }: Attempt,
  ): Promise<AttemptResult & { reply: Reply }> {
    const { onBlock, max_body_bytes } = this.#settings
    const tuned = {
      ...request,
      temperature: request.temperature ?? snapshot.temperature ?? undefined,
      max_output_tokens: request.max_output_tokens ?? snapshot.max_output_tokens ?? undefined,
    }
    const json_by_prompt = this.#refusedJsonMode === snapshot.id
    let delivered = false
    const deliver = (event: BlockEvent): void => {
      delivered = true
      onBlock?.(event)
    }
    const generation = { ...control, max_body_bytes, json_by_prompt }
    const { reply, error = emptyReplyError(reply) } = await generate(endpoint, tuned, {
      ...generation,
      stream: Boolean(onBlock),
      onEvent: onBlock && deliver,
    })
    // The only downgrade: the native JSON mode is dropped where the endpoint refuses it by name.
    const mended = error && request.json && !json_by_prompt && refusesJsonMode(error)
    if (mended) this.#refusedJsonMode = snapshot.id
    this.#protocol = snapshot.api_protocol
    return { reply: { model_name: snapshot.name, ...reply }, error, delivered, mended }
  }
}

/** Why a reply holds no answer, or undefined where it has text, a tool call or a refusal. */
export function emptyReplyError({
  content,
  stop_reason,
}: Pick<Reply, 'content' | 'stop_reason'>): ModelbayError | undefined {
  const answered = content.some(
    (block) =>
      block.type === 'tool_call' || ((block.type === 'text' || block.type === 'refusal') && block.text.trim() !== ''),
  )
  if (answered) return undefined
  if (stop_reason === 'max_tokens') return new ModelbayError('MODEL_OUTPUT_TRUNCATED')
  const filtered = stop_reason === 'content_filter' || stop_reason === 'refusal'
  return new ModelbayError(filtered ? 'MODEL_CONTENT_BLOCKED' : 'MODEL_EMPTY_OUTPUT')
}

const JSON_MODE =
  /\b(?:response_?(?:format|json_?schema|schema|mime_?type)|json[_ ]?(?:object|schema|mode)|text\W{1,3}format|output_(?:config|format)|structured[_ ]output)/i

export function refusesJsonMode(error: ModelbayError): boolean {
  return error instanceof EndpointError && error.refuses(JSON_MODE)
}
