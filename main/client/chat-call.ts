import { generate } from '#main/protocols/driver/generate.ts'
import type { Adjustment } from '#main/protocols/sending/request-format.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import { CallError } from './call-error.ts'
import type { Attempt, AttemptResult, ModelCall } from './model-call.ts'

export interface ChatCallSettings {
  max_body_bytes: number
  /** Asks for a stream. Once this has been given any output, nothing is retried. */
  onBlock?: (event: BlockEvent) => void
  onAdjusted?: (adjustments: Adjustment[]) => void
}

/** Sends chat requests that share one call's retry budget. */
export class ChatCall {
  readonly #call: ModelCall
  readonly #settings: ChatCallSettings
  #protocol = ''

  constructor(call: ModelCall, settings: ChatCallSettings) {
    this.#call = call
    this.#settings = settings
  }

  get canAskAgain(): boolean {
    return this.#call.canAskAgain
  }

  /** Resolves to a reply that is not empty, or throws a CallError. */
  async ask(request: ModelRequest): Promise<Reply> {
    const { reply, error } = await this.#call.send((attempt) => this.#attempt(request, attempt))
    if (error) throw this.failure(error, reply)
    return reply
  }

  failure(error: ModelbayError, partial: Reply): CallError {
    return new CallError(error, this.#protocol, partial)
  }

  async #attempt(request: ModelRequest, attempt: Attempt): Promise<AttemptResult & { reply: Reply }> {
    const { snapshot, endpoint, control, fitter } = attempt
    const { onBlock, max_body_bytes } = this.#settings
    const stream = Boolean(onBlock)
    let delivered = false
    const deliver = (event: BlockEvent): void => {
      delivered = true
      onBlock?.(event)
    }
    const { reply, error = emptyReplyError(reply) } = await generate(endpoint, request, {
      ...control,
      max_body_bytes,
      stream,
      write: () => fitter.write(request, attempt, stream),
      onEvent: onBlock && deliver,
    })
    this.#protocol = snapshot.api_protocol
    if (!error && control.trace?.adjustments) this.#settings.onAdjusted?.(control.trace.adjustments)
    return { reply: { model_name: snapshot.name, ...reply }, error, delivered }
  }
}

/** The error for a reply that has no text, tool call or refusal. Returns undefined for any other reply. */
export function emptyReplyError({
  content,
  stop_reason,
}: Pick<Reply, 'content' | 'stop_reason'>): ModelbayError | undefined {
  const answered = content.some(
    (block) =>
      block.type === 'tool_call' || ((block.type === 'text' || block.type === 'refusal') && block.text.trim() !== ''),
  )
  if (answered) return undefined
  if (content.some((block) => block.type === 'opaque' && block.media))
    return new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: 'media_reply' })
  if (stop_reason === 'max_tokens') return new ModelbayError('MODEL_OUTPUT_TRUNCATED')
  const filtered = stop_reason === 'content_filter' || stop_reason === 'refusal'
  return new ModelbayError(filtered ? 'MODEL_CONTENT_BLOCKED' : 'MODEL_EMPTY_OUTPUT')
}
