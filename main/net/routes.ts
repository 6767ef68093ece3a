import type { SecureContext } from 'node:tls'
import { Agent, type buildConnector } from 'undici'
import type { Platform } from '#main/platform.ts'
import { isLinkLocal } from './address.ts'
import { createConnector, lazyTrust } from './connector.ts'
import { linkLocalRefusal } from './lookup.ts'
import { chooseProxy, type NetworkPolicy } from './policy.ts'
import type { ProxyServer } from './proxy.ts'

/** The system's proxy changes without notice, as when a VPN starts. */
const CHOICE_LIFE_MS = 2000

export interface Route {
  proxy: ProxyServer | undefined
  connect: buildConnector.connector
  pooled: Agent
  /** With no connection to reuse. The caller closes it. */
  createAgent: () => Agent
}

/** The way to each origin under one policy, and the connections that were made under it. */
export class Routes {
  readonly policy: NetworkPolicy
  readonly #platform: Platform
  readonly #trust: () => SecureContext
  readonly #byProxy = new Map<string, Route>()
  readonly #byOrigin = new Map<string, Route>()
  #choicesExpireAt = 0

  constructor(policy: NetworkPolicy, platform: Platform) {
    this.policy = policy
    this.#platform = platform
    this.#trust = lazyTrust(policy.certificates)
  }

  async to(url: URL, connectMs: number): Promise<Route> {
    if (performance.now() > this.#choicesExpireAt) {
      this.#byOrigin.clear()
      this.#choicesExpireAt = performance.now() + CHOICE_LIFE_MS
    }
    const key = `${connectMs} ${url.origin}`
    let route = this.#byOrigin.get(key)
    if (!route) {
      if (isLinkLocal(url.hostname)) throw linkLocalRefusal()
      route = this.#through(await chooseProxy(url, this.policy, this.#platform), connectMs)
      this.#byOrigin.set(key, route)
    }
    return route
  }

  async destroy(): Promise<void> {
    await Promise.all([...this.#byProxy.values()].map(({ pooled }) => pooled.destroy()))
  }

  #through(proxy: ProxyServer | undefined, connectMs: number): Route {
    const key = JSON.stringify([proxy, connectMs])
    let route = this.#byProxy.get(key)
    if (!route) {
      const connect = createConnector({ proxy, connectMs, trust: this.#trust })
      // The default, 300 s of silence, fails healthy endpoints.
      const createAgent = (): Agent => new Agent({ connect, headersTimeout: 0, bodyTimeout: 0, allowH2: false })
      this.#byProxy.set(key, (route = { proxy, connect, pooled: createAgent(), createAgent }))
    }
    return route
  }
}
