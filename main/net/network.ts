import type { Socket } from 'node:net'
import { addAbortSignal, type Readable } from 'node:stream'
import { promisify } from 'node:util'
import type { Dispatcher } from 'undici'
import { unlessAborted } from '#main/events/unless-aborted.ts'
import type { Platform } from '#main/platform.ts'
import { ModelbayError } from '#shared/errors.ts'
import { withoutBrackets } from './address.ts'
import { connectionError, proxyError } from './connection-error.ts'
import { forwards } from './connector.ts'
import { decompress } from './decompress.ts'
import type { NetworkPolicy } from './policy.ts'
import { proxyHeaders } from './proxy.ts'
import { type Route, Routes } from './routes.ts'
import { isStaleConnection } from './stale-connection.ts'

export interface HttpRequest {
  url: URL
  headers: Record<string, string>
  /** Unset is POST with a body, and GET without one. */
  method?: 'GET' | 'POST' | 'DELETE'
  body?: string | Buffer
  connect_ms: number
  signal: AbortSignal
}

export type HttpHeaders = Record<string, string | string[] | undefined>

export interface HttpReply {
  status: number
  headers: HttpHeaders
  /** Decoded. Destroying it closes the socket. */
  body: Readable
}

type IsOwnGateway = (url: URL) => Promise<boolean>

/** The only way out of the process. It follows no redirect and adds no header but the User-Agent. */
export class Network {
  readonly #platform: Platform
  readonly #policy: () => Promise<NetworkPolicy>
  readonly #isOwnGateway: IsOwnGateway | undefined
  /** The last is current. Earlier ones finish their replies, and their idle connections lapse. */
  readonly #routes: Routes[] = []

  /** `policy` gives the same object for as long as the settings are the same. */
  constructor(platform: Platform, policy: () => Promise<NetworkPolicy>, isOwnGateway?: IsOwnGateway) {
    this.#platform = platform
    this.#policy = policy
    this.#isOwnGateway = isOwnGateway
  }

  async send(request: HttpRequest): Promise<HttpReply> {
    try {
      // A cancelled request must not wait for a PAC script, a keychain or a connection that is still being made.
      const { statusCode, headers, body } = await unlessAborted(this.#dispatch(request), request.signal)
      return { status: statusCode, headers, body: decompress(body, headers['content-encoding']) }
    } catch (error) {
      throw connectionError(error)
    }
  }

  /** A connection of its own to the origin, for a protocol that takes it over. Aborting destroys it. */
  async connect({ url, connect_ms, signal }: HttpRequest): Promise<Socket> {
    const open = async (): Promise<Socket> => {
      const { connect } = await this.#routeTo(url, connect_ms)
      signal.throwIfAborted()
      // Under any name but `http:`, a plain connection is tunnelled through a proxy rather than forwarded.
      const protocol = url.protocol === 'https:' ? 'https:' : 'ws:'
      const target = { protocol, host: url.host, hostname: withoutBrackets(url.hostname), port: url.port }
      const socket = await promisify(connect)(target)
      return addAbortSignal(signal, socket as Socket).on('error', () => {})
    }
    return unlessAborted(open(), signal).catch((error: unknown) => {
      throw connectionError(error)
    })
  }

  get userAgent(): string {
    return `Modelbay/${this.#platform.version}`
  }

  async close(): Promise<void> {
    await Promise.all(this.#routes.map((routes) => routes.destroy()))
  }

  async #dispatch({ url, method, headers, body, connect_ms, signal }: HttpRequest): Promise<Dispatcher.ResponseData> {
    const route = await this.#routeTo(url, connect_ms)
    const forwarder = route.proxy && forwards(route.proxy, url.protocol) ? route.proxy : undefined
    signal.throwIfAborted()
    const reply = await sendOnLiveConnection(route, signal, {
      origin: url.origin,
      path: (forwarder ? url.origin : '') + url.pathname + url.search,
      method: method ?? (body === undefined ? 'GET' : 'POST'),
      headers: {
        'user-agent': this.userAgent,
        ...headers,
        ...(forwarder && proxyHeaders(forwarder)),
      },
      body,
      signal,
    })
    if (forwarder && reply.statusCode === 407) {
      reply.body.on('error', () => {}).destroy()
      throw proxyError(new Error('The proxy answered with status 407'))
    }
    return reply
  }

  async #routeTo(url: URL, connect_ms: number): Promise<Route> {
    // A model that is served by our own gateway could call itself without end.
    if (await this.#isOwnGateway?.(url)) {
      throw new ModelbayError('MODEL_CONFIG_INVALID', { field: 'base_url', reason: 'own_gateway' })
    }
    return this.#routesUnder(await this.#policy()).to(url, connect_ms)
  }

  #routesUnder(policy: NetworkPolicy): Routes {
    let routes = this.#routes.at(-1)
    if (routes?.policy !== policy) this.#routes.push((routes = new Routes(policy, this.#platform)))
    return routes
  }
}

async function sendOnLiveConnection(
  route: Route,
  signal: AbortSignal,
  options: Dispatcher.RequestOptions,
): Promise<Dispatcher.ResponseData> {
  try {
    return await route.pooled.request(options)
  } catch (error) {
    if (signal.aborted || !isStaleConnection(error)) throw error
    const fresh = route.createAgent()
    return fresh.request(options).finally(() => void fresh.close())
  }
}
