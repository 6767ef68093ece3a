import { activeTime, Timeout } from '#main/events/clock.ts'
import { ModelbayError } from '#shared/errors.ts'

export interface TimeLimits {
  connect_ms: number
  silence_ms: number
  total_ms?: number
}

/** A stream of nothing but keep-alives times out after this many times the silence limit. */
const SILENCES_WITHOUT_OUTPUT = 5

/** How long to wait for usage or an end marker once the reply has its stop reason. */
const GRACE_MS = 3000

/** Aborts one request when its caller cancels or a time limit passes. The abort reason is a ModelbayError. */
export class Watchdog {
  readonly #controller = new AbortController()
  readonly #limits: TimeLimits
  readonly #caller: AbortSignal | undefined
  readonly #total: Timeout | undefined
  #silence: Timeout
  #lastOutputAt = activeTime()
  #inGrace = false
  /** Set during backpressure, when silence is not the endpoint's fault. */
  paused = false
  firstOutputAt: number | undefined

  constructor(limits: TimeLimits, caller: AbortSignal | undefined) {
    this.#limits = limits
    this.#caller = caller
    this.#silence = new Timeout(limits.silence_ms, this.#onSilence)
    if (limits.total_ms !== undefined) this.#total = new Timeout(limits.total_ms, this.#timeOut)
    if (caller?.aborted) this.#cancel()
    else caller?.addEventListener('abort', this.#cancel)
  }

  get signal(): AbortSignal {
    return this.#controller.signal
  }

  onChunk(output: boolean, complete: boolean): void {
    const now = activeTime()
    if (output) {
      this.#lastOutputAt = now
      this.firstOutputAt ??= performance.now()
    }
    if (now - this.#lastOutputAt > this.#limits.silence_ms * SILENCES_WITHOUT_OUTPUT) return this.#timeOut()
    if (complete && !this.#inGrace) {
      this.#inGrace = true
      this.#silence.cancel()
      this.#silence = new Timeout(Math.min(GRACE_MS, this.#limits.silence_ms), this.#onSilence)
    } else if (output || !complete) this.#silence.refresh()
  }

  stop(): void {
    this.#silence.cancel()
    this.#total?.cancel()
    this.#caller?.removeEventListener('abort', this.#cancel)
  }

  readonly #onSilence = (): void => {
    if (!this.paused) return this.#timeOut()
    this.#lastOutputAt = activeTime()
    this.#silence = new Timeout(this.#limits.silence_ms, this.#onSilence)
  }

  readonly #timeOut = (): void => this.#controller.abort(new ModelbayError('MODEL_TIMEOUT'))
  readonly #cancel = (): void => this.#controller.abort(new ModelbayError('MODEL_CANCELLED'))
}
