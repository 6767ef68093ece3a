import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { object, string } from '#main/protocols/reading/loose.ts'
import type { InboundAdapter, InboundRoute, StreamWriter } from '#main/protocols/serving/adapter.ts'
import { eventsOf } from '#main/protocols/serving/streams.ts'
import { PROTOCOLS } from '#main/protocols/table.ts'
import { DISHONEST_PATH } from '#shared/demo.ts'
import { ModelbayError } from '#shared/errors.ts'
import { type JsonObject, parseJson } from '#shared/json.ts'
import { type Reply, unknownUsage } from '#shared/neutral.ts'
import { type Behaviour, DISHONEST, HONEST } from './behaviour.ts'
import { cutTo, PromptCache } from './prompt.ts'
import { piecesOf, replyOf } from './reply.ts'
import { answer, embeddingOf } from './script.ts'

/** Slow enough to watch a sentence arrive, while a probe's single word is over at once. */
const PIECE_PAUSE_MS = 15
const CHARACTERS_PER_TOKEN = 4

const cache = new PromptCache()

export interface Endpoint {
  origin: string
  close(): void
}

/** Listens on a free loopback port, and never keeps the process alive. */
export async function startEndpoint(): Promise<Endpoint> {
  const adapters = await Promise.all(PROTOCOLS.map((protocol) => protocol.loadAdapter()))
  const server = createServer(
    (request, response) => void respond(adapters, request, response).catch(() => response.destroy()),
  )
  server.on('connection', (socket) => socket.unref())
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

async function respond(adapters: InboundAdapter[], request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = new URL(request.url ?? '/', 'http://127.0.0.1').pathname
  const behaviour = path.startsWith(`${DISHONEST_PATH}/`) ? DISHONEST : HONEST
  const pathname = behaviour === DISHONEST ? path.slice(DISHONEST_PATH.length) : path
  const sent = await text(request)
  for (const adapter of adapters) {
    const route = adapter.route(request.method ?? 'GET', pathname, request.headers)
    if (!route) continue
    return serve(adapter, route, sent, response, behaviour).catch((error: unknown) => {
      if (!(error instanceof ModelbayError)) throw error
      sendJson(
        response,
        400,
        adapter.error({ status: 400, code: error.code, message: 'The demo cannot read this request.' }),
      )
    })
  }
  sendJson(response, 404, { error: { message: 'Unknown path.' } })
}

async function serve(
  adapter: InboundAdapter,
  route: InboundRoute,
  sent: string,
  response: ServerResponse,
  behaviour: Behaviour,
): Promise<void> {
  if (route.operation === 'models') return sendJson(response, 200, adapter.models(behaviour.models))
  const body = object(parseJson(sent))
  const model = route.model ?? string(body.model)
  const input_tokens = Math.ceil(sent.length / CHARACTERS_PER_TOKEN)
  if (route.operation === 'count' && adapter.counting)
    return sendJson(response, 200, adapter.counting.answer(input_tokens))
  if (route.operation === 'embeddings' && adapter.readEmbeddings) {
    const parsed = adapter.readEmbeddings(body)
    const embedded = { embeddings: parsed.texts.map(embeddingOf), usage: { ...unknownUsage(), input_tokens } }
    return sendJson(response, 200, parsed.reply(embedded, model))
  }
  const parsed = adapter.read(body)
  const read = cutTo(parsed.request, behaviour.context_window)
  const named = behaviour.reported_model ?? model
  const reply = {
    ...replyOf(answer(read), read, behaviour, behaviour.caches ? cache.read(read) : 0),
    model_name: named,
  }
  if (route.stream ?? body.stream === true) return sendStream(response, parsed.stream(named), reply, behaviour)
  sendJson(response, 200, parsed.reply(reply, named))
}

function sendJson(response: ServerResponse, status: number, body: JsonObject): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

async function sendStream(
  response: ServerResponse,
  writer: StreamWriter,
  reply: Reply,
  { buffers }: Behaviour,
): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  let held = ''
  for (const event of eventsOf(reply, piecesOf)) {
    if (response.destroyed) return
    if (buffers) held += writer.block(event)
    else response.write(writer.block(event))
    if (event.type === 'block_delta') await sleep(PIECE_PAUSE_MS)
  }
  response.end(held + writer.end(reply))
}
