import pLimit, { type LimitFunction } from 'p-limit'
import { isLoopback } from '#main/net/address.ts'

const AT_ONCE_PER_HOST = 8

/** Paces many tests. A server on this machine takes one at a time, since it may have to swap models in and out. */
export class HostQueue {
  readonly #atOnce: number | undefined
  readonly #byHost = new Map<string, LimitFunction>()

  /** `atOnce` is for each host, loopback included. */
  constructor(atOnce?: number) {
    this.#atOnce = atOnce
  }

  run<Result>(base_url: string, test: () => Promise<Result>): Promise<Result> {
    const { host = '', hostname = '' } = URL.parse(base_url) ?? {}
    let limit = this.#byHost.get(host)
    if (!limit) this.#byHost.set(host, (limit = pLimit(this.#atOnce ?? (isLoopback(hostname) ? 1 : AT_ONCE_PER_HOST))))
    return limit(test)
  }
}
