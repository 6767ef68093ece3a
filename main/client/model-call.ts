// The single retry layer. SDKs and drivers never retry, and neither does anything above this.
import { setTimeout as sleep } from 'node:timers/promises'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Endpoint, Supervision } from '#main/protocols/exchange.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS, MAX_BACKOFF_MS, REQUESTS_PER_CALL } from '#shared/limits.ts'
import type { Endpoints } from './endpoints.ts'

const FIRST_BACKOFF_MS = 250

export interface CallSettings {
  signal: AbortSignal
  silence_ms: number
  /** When the whole call must end, on the clock of `performance.now()`. */
  deadline?: number
}

/** One request's way to a model. */
export interface Line {
  snapshot: ModelSnapshot
  endpoint: Endpoint
  supervision: Supervision
}

/** How one request went. */
export interface Tried {
  error?: ModelbayError
  /** Output has reached the caller, so nothing may be tried again. */
  delivered?: boolean
  /** The sender has changed the request in answer to the error, and wants to send it at once. */
  adapted?: boolean
}

/** One call, with the requests that it has left. */
export class ModelCall {
  readonly #endpoints: Endpoints
  readonly #snapshot: ModelSnapshot
  readonly #settings: CallSettings
  #requestsLeft = REQUESTS_PER_CALL

  constructor(endpoints: Endpoints, snapshot: ModelSnapshot, settings: CallSettings) {
    this.#endpoints = endpoints
    this.#snapshot = snapshot
    this.#settings = settings
  }

  get canAskAgain(): boolean {
    return this.#requestsLeft > 0
  }

  /** Sends until a request succeeds or another would not help, and gives how the last one went. */
  async send<Result extends Tried>(request: (line: Line) => Promise<Result>): Promise<Result> {
    const { signal, silence_ms, deadline } = this.#settings
    for (;;) {
      const endpoint = await this.#endpoints.open(this.#snapshot)
      const limits = {
        connect_ms: CONNECT_MS,
        silence_ms,
        total_ms: deadline && Math.max(0, deadline - performance.now()),
      }
      this.#requestsLeft--
      const tried = await request({ snapshot: this.#snapshot, endpoint, supervision: { limits, signal } })
      const wait = this.#waitAfter(tried)
      if (wait === undefined) return tried
      await sleep(wait, undefined, { signal }).catch(() => {})
      if (signal.aborted) return { ...tried, error: new ModelbayError('MODEL_CANCELLED') }
    }
  }

  /** How long to wait before the next request, or undefined where there is to be none. */
  #waitAfter({ error, delivered, adapted }: Tried): number | undefined {
    if (!error || delivered || !this.canAskAgain) return undefined
    if (adapted) return 0
    if (!traitsOf(error.code).retryable) return undefined
    const backoff = FIRST_BACKOFF_MS * 2 ** (REQUESTS_PER_CALL - 1 - this.#requestsLeft) * (1 + Math.random() / 2)
    const wait = error.details.retry_after_ms ?? backoff
    const inTime = performance.now() + wait < (this.#settings.deadline ?? Infinity)
    return wait <= MAX_BACKOFF_MS && inTime ? wait : undefined
  }
}
