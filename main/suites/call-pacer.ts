import pLimit, { type LimitFunction } from 'p-limit'
import { type Paced, placeOf } from '#main/jobs/pacer.ts'
import type { RequestRecord } from '#shared/activity.ts'

export const MOST_AT_ONCE = 16
const INITIAL_CONCURRENCY = { remote: 8, local: 2 }
/** A local server that takes longer is probably queueing calls, and a long queue would look like an outage. */
const SLOW_LOCAL_MS = 3000

interface Limiter {
  limit: LimitFunction
  is_local: boolean
  ceiling: number
}

/** Limits a run's calls at each provider: more at once while they go well, and fewer after a rate limit. */
export class CallPacer {
  readonly #limiters = new Map<string, Limiter>()
  readonly #fixed: { remote?: number; local?: number }

  /** A number in `fixed` sets both the first and the highest concurrency for that kind of provider. */
  constructor(fixed: { remote?: number; local?: number } = {}) {
    this.#fixed = fixed
  }

  run<Result>(model: Paced, call: () => Promise<Result>): Promise<Result> {
    return this.#limiterOf(model).limit(call)
  }

  learn(model: Paced, { status, outcome, latency_ms }: Pick<RequestRecord, 'status' | 'outcome' | 'latency_ms'>): void {
    const limiter = this.#limiterOf(model)
    const { limit } = limiter
    const half = Math.ceil(limit.concurrency / 2)
    if (status === 429) limit.concurrency = limiter.ceiling = half
    else if (limiter.is_local && this.#fixed.local === undefined && latency_ms > SLOW_LOCAL_MS) limit.concurrency = half
    else if (outcome === 'ok') {
      limit.concurrency = Math.min(Math.floor(limiter.ceiling), limit.concurrency * 4)
      // Concurrency grows by one after every few rounds without a rate limit.
      const most = this.#fixed[limiter.is_local ? 'local' : 'remote'] ?? MOST_AT_ONCE
      limiter.ceiling = Math.min(most, limiter.ceiling + 1 / (4 * limit.concurrency))
    }
  }

  #limiterOf(model: Paced): Limiter {
    const { key, is_local } = placeOf(model)
    const kind = is_local ? 'local' : 'remote'
    const fixed = this.#fixed[kind]
    const limiter = this.#limiters.get(key) ?? {
      limit: pLimit(fixed ?? INITIAL_CONCURRENCY[kind]),
      is_local,
      ceiling: fixed ?? MOST_AT_ONCE,
    }
    this.#limiters.set(key, limiter)
    return limiter
  }
}
