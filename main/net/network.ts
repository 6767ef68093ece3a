import type { Readable } from 'node:stream'
import { Agent, type Dispatcher } from 'undici'
import { connectionError } from './connection-error.ts'
import { decompress } from './decompress.ts'
import { isStaleConnection } from './stale-connection.ts'

export interface HttpRequest {
  url: URL
  headers: Record<string, string>
  /** With a body the request is a POST, and without one a GET. */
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

/** The only way out of the process. It follows no redirect and adds no header but the User-Agent. */
export class Network {
  readonly #userAgent: string
  readonly #agents = new Map<number, Agent>()

  constructor(version: string) {
    this.#userAgent = `Modelbay/${version}`
  }

  async send(request: HttpRequest): Promise<HttpReply> {
    try {
      const { statusCode, headers, body } = await this.#sendOnLiveConnection(request)
      return { status: statusCode, headers, body: decompress(body, headers['content-encoding']) }
    } catch (error) {
      throw connectionError(error)
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()))
  }

  async #sendOnLiveConnection({ url, body, signal, ...request }: HttpRequest): Promise<Dispatcher.ResponseData> {
    const options: Dispatcher.RequestOptions = {
      origin: url.origin,
      path: url.pathname + url.search,
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'user-agent': this.#userAgent, ...request.headers },
      body,
      signal,
    }
    try {
      return await this.#pooledAgent(request.connect_ms).request(options)
    } catch (error) {
      if (signal.aborted || !isStaleConnection(error)) throw error
      const fresh = createAgent(request.connect_ms)
      return fresh.request(options).finally(() => void fresh.close())
    }
  }

  #pooledAgent(connectMs: number): Agent {
    let agent = this.#agents.get(connectMs)
    if (!agent) this.#agents.set(connectMs, (agent = createAgent(connectMs)))
    return agent
  }
}

function createAgent(connectMs: number): Agent {
  return new Agent({
    connectTimeout: connectMs,
    // The defaults, 250 ms for each address and 300 s of silence, both fail healthy endpoints.
    autoSelectFamilyAttemptTimeout: connectMs / 2,
    headersTimeout: 0,
    bodyTimeout: 0,
    // One request per connection, so that cancelling closes a socket.
    allowH2: false,
  })
}
