import pLimit, { type LimitFunction } from 'p-limit'
import { isLoopback } from '#main/net/address.ts'
import type { ModelView } from '#shared/models.ts'

const AT_ONCE_PER_PROVIDER = 8

export type Paced = Pick<ModelView, 'provider_id' | 'base_url'>

/** Work with the same key shares a limit. */
export function placeOf({ provider_id, base_url }: Paced): { key: string; is_local: boolean } {
  const { host = '', hostname = '' } = URL.parse(base_url) ?? {}
  const is_local = isLoopback(hostname)
  return { key: is_local ? host : provider_id, is_local }
}

/** Limits the work at each provider. A server on this machine takes one model at a time, since it may have to load each. */
export class Pacer {
  readonly #atOnce: number | undefined
  readonly #limits = new Map<string, LimitFunction>()

  /** `atOnce` replaces the usual limit of every provider, loopback included. */
  constructor(atOnce?: number) {
    this.#atOnce = atOnce
  }

  run<Result>(model: Paced, work: () => Promise<Result>): Promise<Result> {
    const { key, is_local } = placeOf(model)
    const limit = this.#limits.get(key) ?? pLimit(this.#atOnce ?? (is_local ? 1 : AT_ONCE_PER_PROVIDER))
    this.#limits.set(key, limit)
    return limit(work)
  }
}
