import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { Logger } from '#main/log/logger.ts'
import type { InboundAdapter, InboundRoute } from '#main/protocols/serving/adapter.ts'
import { badRequest } from '#main/protocols/serving/fields.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { errorBodyOf, failureOf, upstreamRejection } from './failure.ts'
import { count, embed, generate } from './operations.ts'
import { BodyBudget, type BodyShare, readJsonBody } from './read-body.ts'
import type { Services } from './request.ts'
import { ResponseWriter } from './response-writer.ts'
import type { Grant } from './tokens.ts'

const MAX_CALLS_AT_ONCE = 256
const OPERATIONS = { generate, count, embeddings: embed }

export interface ServedProtocol {
  api_protocol: string
  adapter: InboundAdapter
}

export interface RequestHandlerParts {
  /** The first protocol's error format is the default for unknown paths. */
  protocols: [ServedProtocol, ...ServedProtocol[]]
  services: Services
  log: Logger
  authenticate(secret: string): Grant | undefined | Promise<Grant | undefined>
  namesInService(workspace: string): Promise<string[]>
}

/** Authenticates and routes each request, and reports every failure in the client's protocol. */
export class RequestHandler {
  readonly #parts: RequestHandlerParts
  /** The requests in flight. It is not a Map, whose discarded hash tables would keep finished requests in memory. */
  readonly #slots = Array<{ response: ServerResponse; secret: string } | undefined>(MAX_CALLS_AT_ONCE).fill(undefined)
  readonly #budget = new BodyBudget()

  constructor(parts: RequestHandlerParts) {
    this.#parts = parts
  }

  /** It never rejects. */
  async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { served, route } = this.#find(request)
    const writer = new ResponseWriter(response)
    try {
      if (!isFromThisMachine(request.headers)) throw new ModelbayError('GATEWAY_FORBIDDEN')
      const { grant, secret } = await this.#authenticate(request)
      if (!route) throw new ModelbayError('GATEWAY_PATH_UNKNOWN')
      const slot = this.#slots.indexOf(undefined)
      if (slot < 0) throw new ModelbayError('GATEWAY_BUSY', { retry_after_ms: 1000 })
      this.#slots[slot] = { response, secret }
      const share = this.#budget.open()
      try {
        await this.#serve(request, writer, served, route, grant, share)
      } finally {
        share.release()
        this.#slots[slot] = undefined
      }
    } catch (thrown) {
      this.#sendError(asModelbayError(thrown), served, writer)
    }
  }

  /** Disconnects the requests whose tokens have been revoked, by any process. */
  async disconnectRevoked(): Promise<void> {
    for (const slot of this.#slots) if (slot && !(await this.#parts.authenticate(slot.secret))) slot.response.destroy()
  }

  #find({ method = '', url = '', headers }: IncomingMessage): { served: ServedProtocol; route?: InboundRoute } {
    const query = url.indexOf('?')
    const path = query < 0 ? url : url.slice(0, query)
    for (const served of this.#parts.protocols) {
      const route = served.adapter.route(method, path, headers)
      if (route) return { served, route }
    }
    // For an unknown path, the headers that tell protocols apart at `/v1/models` choose the error format.
    return {
      served:
        this.#parts.protocols.find(({ adapter }) => adapter.route('GET', '/v1/models', headers)) ??
        this.#parts.protocols[0],
    }
  }

  async #authenticate({ headers }: IncomingMessage): Promise<{ grant: Grant; secret: string }> {
    for (const secret of offeredTokens(headers)) {
      const grant = await this.#parts.authenticate(secret)
      if (grant) return { grant, secret }
    }
    throw new ModelbayError('GATEWAY_TOKEN_INVALID')
  }

  async #serve(
    request: IncomingMessage,
    writer: ResponseWriter,
    { api_protocol, adapter }: ServedProtocol,
    route: InboundRoute,
    grant: Grant,
    share: BodyShare,
  ): Promise<void> {
    if (route.operation === 'models') {
      return writer.json(200, JSON.stringify(adapter.models(await this.#parts.namesInService(grant.workspace))))
    }
    const body = await readJsonBody(request, share)
    const model = route.model ?? body.model
    const stream = route.stream ?? body.stream ?? false
    if (typeof model !== 'string' || model === '') throw badRequest('`model` must name a model, a route or `default`.')
    if (typeof stream !== 'boolean') throw badRequest('`stream` must be true or false.')
    const incoming = {
      grant,
      api_protocol,
      adapter,
      headers: request.headers,
      body,
      model,
      stream,
      writer,
      signal: disconnectSignalOf(request.socket),
    }
    return OPERATIONS[route.operation](this.#parts.services, incoming)
  }

  #sendError(error: ModelbayError, { api_protocol, adapter }: ServedProtocol, writer: ResponseWriter): void {
    if (error.code === 'INTERNAL_ERROR') this.#parts.log.error({ err: error.cause }, 'A gateway request failed')
    const rejection = upstreamRejection(error, api_protocol)
    const failure = failureOf(error, rejection)
    if (writer.failStream(failure)) return
    const wait = error.details.retry_after_ms
    const headers = wait == null ? undefined : { 'retry-after': String(Math.ceil(wait / 1000)) }
    writer.json(failure.status, JSON.stringify(errorBodyOf(adapter, failure, rejection)), headers)
  }
}

const disconnectSignals = new WeakMap<Socket, AbortSignal>()

/** A client hangs up by closing its connection, so one signal serves all of that connection's requests. */
function disconnectSignalOf(socket: Socket): AbortSignal {
  let signal = disconnectSignals.get(socket)
  if (!signal) {
    const controller = new AbortController()
    if (socket.destroyed) controller.abort()
    else socket.once('close', () => controller.abort())
    disconnectSignals.set(socket, (signal = controller.signal))
  }
  return signal
}

const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i

/** Keeps web pages out. A page's request has an Origin header, or after DNS rebinding, a foreign Host. */
function isFromThisMachine({ host = '', origin }: IncomingHttpHeaders): boolean {
  return origin === undefined && OWN_HOST.test(host)
}

/** Every header value that could be a token, since some clients also send a leftover vendor key. */
function offeredTokens(headers: IncomingHttpHeaders): string[] {
  const offered = [headers.authorization?.replace(/^Bearer +/i, ''), headers['x-api-key'], headers['x-goog-api-key']]
  return offered.filter((value) => typeof value === 'string')
}
