// The single retry layer. SDKs and drivers never retry, and neither does anything above this.
import { setTimeout as sleep } from 'node:timers/promises'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { generate } from '#main/protocols/generate.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS, MAX_BACKOFF_MS, REQUESTS_PER_CALL, SILENCE_MS } from '#shared/limits.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import { CallError } from './call-error.ts'
import type { Endpoints } from './endpoints.ts'
import { emptinessOf, refusesJsonMode } from './judge-reply.ts'

const FIRST_BACKOFF_MS = 250

export interface CallSettings {
  signal: AbortSignal
  silence_ms?: number
  /** When the whole call must end, on the clock of `performance.now()`. */
  deadline?: number
  /** Asks for a stream. Once this has been given any output, nothing is retried. */
  onBlock?: (event: BlockEvent) => void
}

/** One call to one model, with the requests that it has left. */
export class ModelCall {
  readonly #endpoints: Endpoints
  readonly #snapshot: ModelSnapshot
  readonly #settings: CallSettings
  #requestsLeft = REQUESTS_PER_CALL
  #delivered = false
  #jsonByPrompt = false

  constructor(endpoints: Endpoints, snapshot: ModelSnapshot, settings: CallSettings) {
    this.#endpoints = endpoints
    this.#snapshot = snapshot
    this.#settings = settings
  }

  get canAskAgain(): boolean {
    return this.#requestsLeft > 0 && !this.#delivered
  }

  /** A reply with an answer in it, or a CallError. */
  async ask(request: ModelRequest): Promise<Reply> {
    for (;;) {
      const { reply, error } = await this.#request(request)
      if (!error) return reply
      const wait = this.canAskAgain ? this.#waitAfter(error, request) : undefined
      if (wait === undefined) throw this.failure(error, reply)
      await sleep(wait, undefined, { signal: this.#settings.signal }).catch(() => {
        throw this.failure(new ModelbayError('MODEL_CANCELLED'), reply)
      })
    }
  }

  failure(error: ModelbayError, partial: Reply): CallError {
    return new CallError(error, this.#snapshot.api_protocol, partial)
  }

  async #request(request: ModelRequest): Promise<{ reply: Reply; error?: ModelbayError }> {
    const { signal, silence_ms = SILENCE_MS, deadline, onBlock } = this.#settings
    const snapshot = this.#snapshot
    const endpoint = await this.#endpoints.open(snapshot)
    this.#requestsLeft--
    const tuned = {
      ...request,
      temperature: request.temperature ?? snapshot.temperature ?? undefined,
      max_output_tokens: request.max_output_tokens ?? snapshot.max_output_tokens ?? undefined,
    }
    const { reply, error } = await generate(endpoint, tuned, {
      signal,
      limits: { connect_ms: CONNECT_MS, silence_ms, total_ms: deadline && Math.max(0, deadline - performance.now()) },
      stream: onBlock !== undefined,
      json_by_prompt: this.#jsonByPrompt,
      onEvent:
        onBlock &&
        ((event) => {
          this.#delivered = true
          onBlock(event)
        }),
    })
    return { reply: { model_name: snapshot.name, ...reply }, error: error ?? emptinessOf(reply) }
  }

  /** How long to wait before the next request, or undefined where another would not help. */
  #waitAfter(error: ModelbayError, request: ModelRequest): number | undefined {
    if (request.json && !this.#jsonByPrompt && refusesJsonMode(error)) {
      this.#jsonByPrompt = true
      return 0
    }
    if (!traitsOf(error.code).retryable) return undefined
    const backoff = FIRST_BACKOFF_MS * 2 ** (REQUESTS_PER_CALL - 1 - this.#requestsLeft) * (1 + Math.random() / 2)
    const wait = error.details.retry_after_ms ?? backoff
    const inTime = performance.now() + wait < (this.#settings.deadline ?? Infinity)
    return wait <= MAX_BACKOFF_MS && inTime ? wait : undefined
  }
}
