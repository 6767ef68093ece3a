import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { text } from 'node:stream/consumers'
import type { z } from 'zod'
import { isObject, type JsonObject, parseJson } from '#shared/json.ts'
import { MODEL_IDS } from './answer.ts'
import { PROTOCOL_IDS, type ProtocolId, VENDORS } from './encode.ts'
import { Issued } from './issued.ts'
import { play, type Scripted } from './play.ts'
import type { VendorError } from './vendor.ts'

export const TEST_KEY = 'contract-test-key-0123456789'

export interface ContractServerOptions {
  /** Null asks for no key, as a local server does. */
  key?: string | null
  port?: number
  /** Top-level fields to accept beyond the vendor's, as a compatible server would. */
  extra_fields?: string[]
}

export interface RecordedRequest {
  protocol: ProtocolId
  method: string
  /** With its query. */
  path: string
  headers: IncomingHttpHeaders
  body: JsonObject
  /** The body as it was sent. */
  text: string
  stream: boolean
  /** Why the server turned it down, if it did. Such a request uses no scripted reply. */
  refusal: VendorError | undefined
  /** Settles when the socket that carried it closes. */
  closed: Promise<void>
}

export type Responder = (request: RecordedRequest) => Scripted | undefined

export interface ContractServer extends AsyncDisposable {
  origin: string
  key: string | null
  requests: RecordedRequest[]
  baseUrl(protocol: ProtocolId): string
  /** Queues one reply for each coming request. */
  script(...replies: Scripted[]): void
  /** Answers whenever the queue is empty. Where it gives nothing, the model is healthy. */
  respond(responder: Responder): void
  /** The request at this position, once it has arrived. */
  received(index: number): Promise<RecordedRequest>
  /** Forgets requests, replies and the responder. */
  clear(): void
  close(): Promise<void>
}

const healthy: Responder = () => undefined

/** All four vendors on one loopback port, as strict as they are. */
export async function startContractServer(options: ContractServerOptions = {}): Promise<ContractServer> {
  const { key = TEST_KEY, port = 0, extra_fields = [] } = options
  const requests: RecordedRequest[] = []
  const queue: Scripted[] = []
  const arrivals = new EventEmitter()
  const closings = new WeakMap<Socket, Promise<void>>()
  const issued = new Issued()
  let responder = healthy

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/', headers, socket } = incoming
    const url = new URL(path, 'http://127.0.0.1')
    const sent = await text(incoming).catch(() => '')
    const parsed = parseJson(sent)
    const body = isObject(parsed) ? parsed : {}
    const protocol = protocolOf(url, headers)
    const vendor = VENDORS[protocol]
    const lists = method === 'GET' && url.pathname === vendor.models_path
    const generates = method === 'POST' && vendor.path.test(url.pathname)
    const embedder = method === 'POST' && vendor.embedder?.path.test(url.pathname) ? vendor.embedder : undefined
    const schema = generates ? vendor.body : embedder?.body
    const refusal =
      lists || schema
        ? (vendor.checkHeaders(headers, key) ??
          (schema && checkBody(schema, headers, body, extra_fields)) ??
          (generates ? issued.check(protocol, body) : undefined))
        : { status: 404, message: `Invalid URL (${method} ${url.pathname})` }

    const stream = vendor.streams(url, body)
    const request = {
      protocol,
      method,
      path,
      headers,
      body,
      text: sent,
      stream,
      refusal,
      closed: closings.get(socket)!,
    }
    requests.push(request)
    arrivals.emit('request')
    if (vendor.request_id_header) response.setHeader(vendor.request_id_header, `req_${requests.length}`)
    if (refusal) return play(response, { error: refusal }, request)
    const document = lists ? vendor.modelList(MODEL_IDS) : embedder?.reply(withoutFields(body, extra_fields))
    const reply = queue.shift() ?? responder(request) ?? (document ? { chunks: [JSON.stringify(document)] } : {})
    if (generates) issued.note(protocol, reply)
    await play(response, reply, request)
  }

  const server = createServer((incoming, response) => void handle(incoming, response))
  // An idle socket stays open, so a closed one always means that the client closed it.
  server.keepAliveTimeout = 0
  server.on('connection', (socket) => {
    closings.set(socket, new Promise((resolve) => socket.once('close', () => resolve())))
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  const close = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()).closeAllConnections())
  return {
    origin,
    key,
    requests,
    baseUrl: (protocol) => origin + VENDORS[protocol].base_path,
    script: (...replies) => void queue.push(...replies),
    respond: (next) => void (responder = next),
    async received(index) {
      while (!requests[index]) await once(arrivals, 'request')
      return requests[index]
    },
    clear() {
      requests.length = 0
      queue.length = 0
      responder = healthy
    },
    close,
    [Symbol.asyncDispose]: close,
  }
}

/** A path that belongs to no one vendor is answered by the one whose headers came with it. */
function protocolOf(url: URL, headers: IncomingHttpHeaders): ProtocolId {
  const owner = PROTOCOL_IDS.find((id) => VENDORS[id].path.test(url.pathname))
  if (owner) return owner
  if (headers['anthropic-version']) return 'anthropic_messages'
  if (headers['x-goog-api-key'] || url.pathname.startsWith('/v1beta/')) return 'gemini_generate_content'
  return 'openai_chat_completions'
}

function withoutFields(body: JsonObject, names: string[]): JsonObject {
  return Object.fromEntries(Object.entries(body).filter(([name]) => !names.includes(name)))
}

function checkBody(
  schema: z.ZodType,
  headers: IncomingHttpHeaders,
  body: JsonObject,
  extra_fields: string[],
): VendorError | undefined {
  if (!headers['content-type']?.startsWith('application/json')) {
    return { status: 400, message: 'The content type must be application/json.' }
  }
  const issue = schema.safeParse(withoutFields(body, extra_fields)).error?.issues[0]
  return issue && { status: 400, message: [issue.path.join('.'), issue.message].filter(Boolean).join(': ') }
}
