import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { CallProgress } from '#main/client/call-recorder.ts'
import type { Logger } from '#main/log/logger.ts'
import type { InboundAdapter, InboundRoute } from '#main/protocols/serving/adapter.ts'
import { badRequest } from '#main/protocols/serving/fields.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { localMinute } from '#shared/local-time.ts'
import type { Capture } from './capture/capture.ts'
import { errorBodyOf, failureOf, upstreamRejection } from './failure.ts'
import { editCommand } from './limits/edit-command.ts'
import { describeModel, listModels } from './model-list.ts'
import { targetOf } from './models.ts'
import { compact } from './stored/compact.ts'
import { serveStored } from './stored/serve-stored.ts'
import { count, embed, generate } from './operations.ts'
import { allowOrigin, answerPreflight, HIDDEN_FROM_PAGES, isWebOrigin } from './origins.ts'
import { spellingsOf } from './paths.ts'
import { BodyBudget, type BodyShare, readJsonBody } from './read-body.ts'
import type { Services } from './request.ts'
import { HttpWriter } from './response-writer.ts'
import type { Grant } from './tokens.ts'

const MAX_CALLS_AT_ONCE = 256
const MAX_QUOTED_PATH = 200
const OPERATIONS = { generate, count, compact, embeddings: embed }

export interface ServedProtocol {
  api_protocol: string
  adapter: InboundAdapter
}

export interface RequestHandlerParts {
  /** The first protocol's error format is the default for unknown paths. */
  protocols: [ServedProtocol, ...ServedProtocol[]]
  services: Services
  log: Logger
  capture?: Capture
  authenticate(secret: string): Grant | undefined | Promise<Grant | undefined>
  /** Whether any token names this web origin. Unset where none can. */
  namesOrigin?: (origin: string) => Promise<boolean>
  isOwnHost(host: string): boolean
}

interface Bearer {
  grant: Grant
  secret: string
}

/** Filled in as the request is read, so that the call log can name the caller and the model if it is refused. */
interface RequestLabels {
  grant?: Grant
  asked_for?: string
  onCall: (call: CallProgress) => void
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
    const { method = '', url = '', headers } = request
    const [path = '', query] = url.split('?', 2)
    // Gemini's clients may send their key in the URL, which is never logged.
    if (query?.includes('key=')) headers['x-goog-api-key'] ??= new URLSearchParams(query).get('key') ?? undefined
    const { served, route } = this.#find(method, path, headers)
    const writer = new HttpWriter(response)
    const labels: RequestLabels = { asked_for: route?.model, onCall: (call) => (writer.call = call) }
    try {
      const bearer = await this.#authorize(request, response, labels)
      if (!bearer) return
      const { grant, secret } = bearer
      if (!route)
        throw new ModelbayError('GATEWAY_PATH_UNKNOWN', {
          reason: 'path_unknown',
          params: { request: `${method} ${path.slice(0, MAX_QUOTED_PATH)}` },
        })
      const slot = this.#slots.indexOf(undefined)
      if (slot < 0) throw new ModelbayError('GATEWAY_BUSY', { retry_after_ms: 1000 })
      this.#slots[slot] = { response, secret }
      const share = this.#budget.open()
      try {
        await this.#serve(request, response, writer, served, route, grant, share, labels)
      } finally {
        share.release()
        this.#slots[slot] = undefined
      }
    } catch (thrown) {
      const error = asModelbayError(thrown)
      // A call that had begun has logged its own end.
      if (labels.grant && !writer.call) this.#parts.services.dispatcher.refuse(targetOf(labels.grant), labels, error)
      this.#sendError(error, served, writer, headers)
    }
  }

  /** Disconnects the requests whose tokens have been revoked, by any process. */
  async disconnectRevoked(): Promise<void> {
    for (const slot of this.#slots) if (slot && !(await this.#parts.authenticate(slot.secret))) slot.response.destroy()
  }

  #find(method: string, path: string, headers: IncomingHttpHeaders): { served: ServedProtocol; route?: InboundRoute } {
    for (const spelling of spellingsOf(path)) {
      for (const served of this.#parts.protocols) {
        const route = served.adapter.route(method, spelling, headers)
        if (route) return { served, route }
      }
    }
    // For an unknown path, the headers that tell protocols apart at `/v1/models` choose the error format.
    return {
      served:
        this.#parts.protocols.find(({ adapter }) => adapter.route('GET', '/v1/models', headers)) ??
        this.#parts.protocols[0],
    }
  }

  /** Returns undefined if it has already answered: a preflight, or a web page that has no token. */
  async #authorize(
    { method, headers }: IncomingMessage,
    response: ServerResponse,
    labels: RequestLabels,
  ): Promise<Bearer | undefined> {
    const { host = '', origin } = headers
    const isOwnHost = this.#parts.isOwnHost(host)
    const page = origin !== undefined && isWebOrigin(origin) ? origin : undefined
    // A preflight carries no token.
    if (
      method === 'OPTIONS' &&
      origin !== undefined &&
      isOwnHost &&
      (!page || (await this.#parts.namesOrigin?.(page)))
    ) {
      answerPreflight(response, origin, headers)
      return undefined
    }
    let grant: Grant | undefined
    let secret = ''
    for (secret of offeredTokens(headers)) if ((grant = await this.#parts.authenticate(secret))) break
    labels.grant = grant
    if (!isOwnHost || (page && !grant?.origins.includes(page))) {
      if (grant) throw new ModelbayError('GATEWAY_FORBIDDEN', { reason: isOwnHost ? 'origin_not_named' : null })
      return void response.writeHead(403, HIDDEN_FROM_PAGES).end()
    }
    if (origin !== undefined) allowOrigin(response, origin)
    if (!grant) throw new ModelbayError('GATEWAY_TOKEN_INVALID')
    if (grant.expires_at !== undefined && grant.expires_at <= Date.now()) {
      const edit = editCommand('token edit', grant.name, grant.workspace)
      const params = { at: localMinute(new Date(grant.expires_at)), edit }
      throw new ModelbayError('GATEWAY_TOKEN_EXPIRED', { reason: 'token_expired', params })
    }
    return { grant, secret }
  }

  async #serve(
    request: IncomingMessage,
    response: ServerResponse,
    writer: HttpWriter,
    { api_protocol, adapter }: ServedProtocol,
    route: InboundRoute,
    grant: Grant,
    share: BodyShare,
    labels: RequestLabels,
  ): Promise<void> {
    const { services, capture } = this.#parts
    const { headers, socket } = request
    const asked = {
      grant,
      api_protocol,
      adapter,
      headers,
      writer,
      share,
      signal: disconnectSignalOf(socket),
      onCall: labels.onCall,
    }
    if (route.operation === 'models') {
      return route.model === undefined ? listModels(services, asked) : describeModel(services, asked, route.model)
    }
    if (route.operation === 'stored') {
      return route.stored && serveStored(services, asked, route.stored, new URLSearchParams(request.url?.split('?')[1]))
    }
    const captured = capture?.isOnFor(grant)
      ? capture.begin({ grant, api_protocol, request, response, writer })
      : undefined
    const body = await readJsonBody(request, share, captured?.onBody)
    const model = route.model ?? body.model
    const stream = route.stream ?? body.stream ?? false
    if (typeof model !== 'string' || model === '') throw badRequest('`model` must name a model, a route or `default`.')
    labels.asked_for = model
    if (typeof stream !== 'boolean') throw badRequest('`stream` must be true or false.')
    return OPERATIONS[route.operation](services, Object.assign(asked, { body, model, stream, tap: captured?.tap }))
  }

  #sendError(
    error: ModelbayError,
    { api_protocol, adapter }: ServedProtocol,
    writer: HttpWriter,
    asked: IncomingHttpHeaders,
  ): void {
    if (error.code === 'INTERNAL_ERROR') this.#parts.log.error({ err: error.cause }, 'A gateway request failed')
    const rejection = upstreamRejection(error, api_protocol)
    const failure = failureOf(error, rejection)
    if (writer.failStream(failure)) return
    const isFinal = failure.status === 402 || error.code === 'GATEWAY_TOKEN_EXPIRED'
    const events = isFinal && adapter.finalRefusal?.(failure, asked)
    if (events) return writer.end(events)
    const wait = error.details.retry_after_ms
    const headers = {
      ...HIDDEN_FROM_PAGES,
      ...(wait != null && { 'retry-after': String(Math.ceil(wait / 1000)) }),
      ...(isFinal && { 'x-should-retry': 'false' }),
    }
    writer.json(failure.status, JSON.stringify(errorBodyOf(adapter, failure, error, rejection)), headers)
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

/** Every header value that could be a token, since some clients also send a leftover vendor key. */
function offeredTokens(headers: IncomingHttpHeaders): string[] {
  const offered = [headers.authorization?.replace(/^Bearer +/i, ''), headers['x-api-key'], headers['x-goog-api-key']]
  return offered.filter((value) => typeof value === 'string')
}
