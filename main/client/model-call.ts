// The single retry layer: other keys, other members of a route, mends, and trying again. The driver never retries.
import { setTimeout as sleep } from 'node:timers/promises'
import { activeTime } from '#main/events/clock.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { RequestControl } from '#main/protocols/driver/exchange.ts'
import type { Tap } from '#main/protocols/driver/tap.ts'
import { blameFor } from '#shared/blame.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS, MAX_BACKOFF_MS, REQUESTS_PER_CALL } from '#shared/limits.ts'
import type { CallRecorder } from './call-recorder.ts'
import type { Endpoints } from './endpoints.ts'
import { type FittingParts, RequestFitter } from './fitting/request-fitter.ts'
import { fitRoute, type RequestToFit, type RouteFit } from './fitting/route-fit.ts'
import { silentCutOf } from './fitting/silent-cut.ts'
import { keyFaultOf, type KeyPools } from './key-pools.ts'
import type { CircuitBreaker } from './circuit-breaker.ts'

const FIRST_BACKOFF_MS = 250

export interface CallParts extends FittingParts {
  endpoints: Endpoints
  pools: KeyPools
  breaker: CircuitBreaker
}

export interface CallSettings {
  signal: AbortSignal
  silence_ms: number
  recorder: CallRecorder
  /** When the whole call must end, on the clock of `activeTime()`. */
  deadline?: number
  /** The issuer of the history's latest signatures. A key pool prefers that key. */
  issuer?: string
  /** Use no key but the issuer's, even during its cooldown, since only that key can reach a stored response. */
  pinned?: boolean
  /** The caller retries by itself, so each key and each member is tried once. */
  once?: boolean
  /** With it, a route passes over the members that cannot take it. */
  request?: RequestToFit
  tap?: Tap
}

/** One request to one model, with one key. */
export interface Attempt {
  snapshot: ModelSnapshot
  endpoint: Endpoint
  control: RequestControl
  /** Writes the request, with the mends of the attempts before it. */
  fitter: RequestFitter
  /** No other key or member is left to try. */
  isLast: boolean
}

/** The outcome of an attempt. */
export interface AttemptResult {
  error?: ModelbayError
  /** Output has reached the caller, so nothing may be tried again. */
  delivered?: boolean
}

/** The model that a call is currently trying. */
interface Candidate {
  snapshot: ModelSnapshot
  fitter: RequestFitter
  requestsLeft: number
  /** Positions of the keys that are left to try. The first is in use. */
  keys?: number[]
}

/** One call, to a model or to a route's members in order. */
export class ModelCall {
  readonly #parts: CallParts
  readonly #settings: CallSettings
  readonly #fit: RouteFit<ModelSnapshot>
  #remaining: ModelSnapshot[]
  #reserves: readonly ModelSnapshot[]
  #current: Candidate

  constructor(parts: CallParts, candidates: readonly ModelSnapshot[], settings: CallSettings) {
    this.#parts = parts
    this.#settings = settings
    this.#fit = fitRoute(candidates, settings.request)
    this.#remaining = [...parts.breaker.available(this.#fit.chosen)]
    this.#reserves = this.#fit.reserves
    this.#current = this.#nextMember()
  }

  get canAskAgain(): boolean {
    return this.#current.requestsLeft > 0
  }

  /** Makes attempts until one succeeds or another would not help, and returns the last one's result. */
  async send<Result extends AttemptResult>(request: (attempt: Attempt) => Promise<Result>): Promise<Result> {
    const { signal } = this.#settings
    let overflow: Result | undefined
    for (;;) {
      const result = await this.#sendOnce(request).catch((thrown: unknown) => this.#skipUnusable(thrown))
      if (!result) continue
      if (result.error && !result.delivered) {
        // The fitter has a budget of its own for these requests.
        result.error = await this.#current.fitter.mend(result.error)
        if (!result.error) continue
      }
      const wait = this.#planAfter(result)
      if (wait === undefined) return overflow && isDeadEnd(result) ? overflow : result
      if (result.error?.code === 'MODEL_CONTEXT_TOO_LONG') overflow ??= result
      if (wait > 0) await sleep(wait, undefined, { signal }).catch(() => {})
      if (signal.aborted) return { ...result, error: new ModelbayError('MODEL_CANCELLED') }
    }
  }

  async #sendOnce<Result extends AttemptResult>(request: (attempt: Attempt) => Promise<Result>): Promise<Result> {
    const { endpoints, pools } = this.#parts
    const { signal, silence_ms, deadline, recorder, tap } = this.#settings
    const current = this.#current
    const { snapshot, fitter } = current
    recorder.model = snapshot
    current.keys ??= snapshot.key_count > 1 ? await this.#orderKeys(snapshot) : pools.order(snapshot, undefined)
    const [position = 0] = current.keys
    const endpoint = await endpoints.open(snapshot, position)
    const limits = {
      connect_ms: CONNECT_MS,
      silence_ms,
      total_ms: deadline && Math.max(0, deadline - activeTime()),
    }
    current.requestsLeft--
    const trace = {}
    recorder.mayFailOver = this.#remaining.length + this.#reserves.length > 0
    const isLast = current.keys.length === 1 && !recorder.mayFailOver
    const result = await request({ snapshot, endpoint, control: { limits, signal, trace, tap }, fitter, isLast })
    recorder.request(snapshot, trace, result.error, {
      position,
      secrets: result.error && endpoints.secretsOf(snapshot),
    })
    pools.report(snapshot, position, result.error)
    return result
  }

  async #orderKeys(snapshot: ModelSnapshot): Promise<number[]> {
    const { issuer, pinned } = this.#settings
    const preferred = issuer ? await this.#parts.endpoints.keyOf(snapshot, issuer) : -1
    return pinned && preferred >= 0 ? [preferred] : this.#parts.pools.order(snapshot, preferred)
  }

  /** If a member's keys cannot be decrypted, the route moves on to its next member. */
  #skipUnusable(thrown: unknown): undefined {
    const isUnusable = thrown instanceof ModelbayError && thrown.code === 'MODEL_KEY_UNAVAILABLE'
    if (!isUnusable || this.#remaining.length === 0) throw thrown
    this.#current = this.#nextMember()
  }

  /**
   * Chooses the next key or member. Returns how long to wait before the next attempt, or undefined if the call is over.
   */
  #planAfter({ error, delivered }: AttemptResult): number | undefined {
    const { snapshot, fitter, keys = [] } = this.#current
    if (!error) {
      this.#parts.breaker.succeeded(snapshot)
      fitter.succeeded()
      return undefined
    }
    const mayRepeat = !delivered && this.canAskAgain
    const keyFault = keyFaultOf(error)
    if (keyFault && mayRepeat && keys.length > 1) {
      keys.shift()
      return 0
    }
    const blame = blameFor(error.code)
    if (error.code === 'MODEL_CONTEXT_TOO_LONG') this.#keepLargerMembers()
    else if (blame === 'caller') return undefined

    const { retryable } = traitsOf(error.code)
    const wait =
      retryable && mayRepeat && !this.#settings.once && this.#remaining.length === 0 ? this.#backoff(error) : undefined
    if (wait !== undefined) return wait
    if (blame === 'endpoint') this.#parts.breaker.failed(snapshot, this.#requestedWait(error))
    if (delivered || this.#remaining.length === 0 || !this.#hasTimeFor(0)) return undefined
    this.#current = this.#nextMember()
    return 0
  }

  /** After an overflow, a member that already seemed too small has no chance, and one that may be larger has. */
  #keepLargerMembers(): void {
    this.#remaining = [...this.#remaining.filter((member) => !this.#fit.tooSmall.includes(member)), ...this.#reserves]
    this.#reserves = []
  }

  /** Returns undefined if the wait is too long to keep the caller waiting. */
  #backoff({ details }: ModelbayError): number | undefined {
    const failures = REQUESTS_PER_CALL - this.#current.requestsLeft
    const wait = details.retry_after_ms ?? FIRST_BACKOFF_MS * 2 ** (failures - 1) * (1 + Math.random() / 2)
    return wait <= MAX_BACKOFF_MS && this.#hasTimeFor(wait) ? wait : undefined
  }

  /** The cooldown that a long `Retry-After` gives a member. If it is about one key, it ends when any key is ready. */
  #requestedWait(error: ModelbayError): number {
    const requested = error.details.retry_after_ms ?? 0
    if (requested <= MAX_BACKOFF_MS) return 0
    return keyFaultOf(error) ? Math.min(requested, this.#parts.pools.waitMs(this.#current.snapshot)) : requested
  }

  #hasTimeFor(wait: number): boolean {
    return activeTime() + wait < (this.#settings.deadline ?? Infinity)
  }

  #nextMember(): Candidate {
    const snapshot = this.#remaining.shift()
    if (!snapshot) throw new Error('A call needs a model')
    const requestsLeft = this.#settings.once ? Infinity : REQUESTS_PER_CALL
    return { snapshot, fitter: new RequestFitter(snapshot, this.#parts, silentCutOf(snapshot)), requestsLeft }
  }
}

/**
 * A failure that the caller cannot act on. An earlier member's overflow is more useful, since the caller can send less.
 */
function isDeadEnd({ error, delivered }: AttemptResult): boolean {
  return !!error && !delivered && blameFor(error.code) !== 'caller' && !traitsOf(error.code).retryable
}
