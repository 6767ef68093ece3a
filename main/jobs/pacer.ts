import pLimit, { type LimitFunction } from 'p-limit'
import { isLoopback } from '#main/net/address.ts'
import type { ModelView } from '#shared/models.ts'

const AT_ONCE_PER_PROVIDER = 8

export type Paced = Pick<ModelView, 'provider_id' | 'base_url'>

/** Limits the work at each provider. A server on this machine takes one model at a time, since it may have to load each. */
export class Pacer {
  readonly #atOnce: number | undefined
  readonly #limits = new Map<string, LimitFunction>()

  /** `atOnce` holds for every provider, loopback included. */
  constructor(atOnce?: number) {
    this.#atOnce = atOnce
  }

  run<Result>({ provider_id, base_url }: Paced, work: () => Promise<Result>): Promise<Result> {
    const { host = '', hostname = '' } = URL.parse(base_url) ?? {}
    const [key, usual] = isLoopback(hostname) ? [host, 1] : [provider_id, AT_ONCE_PER_PROVIDER]
    const limit = this.#limits.get(key) ?? pLimit(this.#atOnce ?? usual)
    this.#limits.set(key, limit)
    return limit(work)
  }
}
