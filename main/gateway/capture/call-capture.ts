// Runs on the thread that serves streams, so it only copies bytes, and a bounded number of them.
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { HttpHeaders } from '#main/net/network.ts'
import type { Tap } from '#main/protocols/driver/tap.ts'

const MIB = 2 ** 20
export const MAX_BODY_BYTES = 4 * MIB
const MAX_REQUESTS = 50

/** A number of bytes that may still be kept. */
export interface Quota {
  free: number
}

export interface RawBody {
  bytes: Uint8Array
  is_cut: boolean
}

export interface RawExchange<Body = RawBody> {
  request: { api_protocol: string; url: string; headers: HttpHeaders; body: Body }
  reply?: { status: number; headers: HttpHeaders; body: Body }
}

/** A call as it happened, with its credentials still in it. */
export interface RawCall {
  client: RawExchange
  requests: RawExchange[]
  omitted_requests: number
  is_interrupted: boolean
  secrets: string[]
}

/** Keeps the beginning of a body, as far as all of its quotas allow. */
class BodyCopy {
  readonly #quotas: Quota[]
  #chunks: Buffer[] = []
  #isCut = false

  constructor(...quotas: Quota[]) {
    this.#quotas = [{ free: MAX_BODY_BYTES }, ...quotas]
  }

  add(data: string | Buffer): this {
    if (this.#isCut) return this
    const free = Math.min(...this.#quotas.map((quota) => quota.free))
    // Copied, since a slice would keep all of a huge body in memory.
    const head = typeof data === 'string' ? Buffer.from(data.slice(0, free)) : Buffer.from(data.subarray(0, free))
    const kept = head.subarray(0, free)
    this.#isCut = data.length > free || head.length > free
    this.#chunks.push(kept)
    for (const quota of this.#quotas) quota.free -= kept.length
    return this
  }

  /** Nothing is added after this. */
  take(): RawBody {
    const body = { bytes: Buffer.concat(this.#chunks), is_cut: this.#isCut }
    this.#chunks = []
    this.#isCut = true
    return body
  }
}

/** Collects one call of a gateway client. */
export class CallCapture {
  /** Counts down with `#memory`, to tell how much of it this call has used. */
  readonly #own: Quota = { free: Number.MAX_SAFE_INTEGER }
  readonly #memory: Quota
  readonly #sent: Quota = { free: 2 * MAX_BODY_BYTES }
  readonly #received: Quota = { free: MAX_BODY_BYTES }
  readonly #request: RawExchange<BodyCopy>['request']
  readonly #reply: BodyCopy
  readonly #requests: RawExchange<BodyCopy>[] = []
  readonly #secrets = new Set<string>()
  #omitted = 0
  #isOver = false

  /** `memory` is shared by all calls. */
  constructor(api_protocol: string, { url, headers }: IncomingMessage, memory: Quota) {
    this.#memory = memory
    this.#request = { api_protocol, url: `http://${headers.host}${url}`, headers, body: this.#newCopy() }
    this.#reply = this.#newCopy()
  }

  readonly onBody = (bytes: Buffer): void => void this.#request.body.add(bytes)

  readonly onReply = (text: string): void => void this.#reply.add(text)

  readonly tap: Tap = ({ url, headers, body = '' }, endpoint) => {
    for (const secret of endpoint.secrets) this.#secrets.add(secret)
    if (this.#isOver || this.#requests.length >= MAX_REQUESTS) {
      this.#omitted++
      return () => {}
    }
    const sent = this.#newCopy(this.#sent).add(body)
    const exchange: RawExchange<BodyCopy> = {
      request: { api_protocol: endpoint.protocol.id, url: url.href, headers, body: sent },
    }
    this.#requests.push(exchange)
    return (reply) => {
      if (this.#isOver) return
      const received = this.#newCopy(this.#received)
      exchange.reply = { status: reply.status, headers: { ...reply.headers }, body: received }
      reply.body.on('data', (chunk: Buffer) => received.add(chunk))
    }
  }

  take({ headersSent, statusCode, writableEnded }: ServerResponse): RawCall {
    this.#isOver = true
    const reply = { status: statusCode, headers: {}, body: this.#reply }
    return {
      client: taken({ request: this.#request, reply: headersSent ? reply : undefined }),
      requests: this.#requests.map(taken),
      omitted_requests: this.#omitted,
      is_interrupted: !writableEnded,
      secrets: [...this.#secrets],
    }
  }

  /** Gives its share of the memory back, once it has been taken and stored. */
  release(): void {
    this.#memory.free += Number.MAX_SAFE_INTEGER - this.#own.free
  }

  #newCopy(...quotas: Quota[]): BodyCopy {
    return new BodyCopy(this.#memory, this.#own, ...quotas)
  }
}

function taken({ request, reply }: RawExchange<BodyCopy>): RawExchange {
  return { request: { ...request, body: request.body.take() }, reply: reply && { ...reply, body: reply.body.take() } }
}
