import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { isObject, type JsonObject, parseJson } from '#shared/json.ts'
import { textOf } from '#shared/neutral.ts'
import { FACES } from './faces.ts'
import { answer } from './script.ts'

/** Slow enough to watch a sentence arrive, while a probe's single word is over at once. */
const EVENT_PAUSE_MS = 25
const CHARACTERS_PER_TOKEN = 4
const PIECE = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]*\s+|[^\s\p{Script=Han}]+/gu

export interface Endpoint {
  origin: string
  close(): void
}

/** Listens on a free loopback port, and never keeps the process alive. */
export async function startEndpoint(): Promise<Endpoint> {
  const server = createServer((request, response) => void respond(request, response).catch(() => response.destroy()))
  server.on('connection', (socket) => socket.unref())
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { pathname } = new URL(request.url ?? '/', 'http://127.0.0.1')
  const face = FACES.find(({ path }) => path.test(pathname))
  if (!face) return sendJson(response, 404, { error: { message: 'Unknown path.' } })
  const sent = await text(request)
  const body = parseJson(sent)
  if (!isObject(body)) return sendJson(response, 400, { error: { message: 'The body is not a JSON object.' } })

  const speech = {
    pieces: textOf(answer(face.read(body))).match(PIECE) ?? [],
    input_tokens: Math.ceil(sent.length / CHARACTERS_PER_TOKEN),
  }
  const streams = body.stream === true || pathname.endsWith(':streamGenerateContent')
  return streams ? sendEvents(response, face.events(speech)) : sendJson(response, 200, face.whole(speech))
}

function sendJson(response: ServerResponse, status: number, body: JsonObject): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

async function sendEvents(response: ServerResponse, events: JsonObject[]): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of events) {
    if (response.destroyed) return
    const name = typeof event.type === 'string' ? `event: ${event.type}\n` : ''
    response.write(`${name}data: ${JSON.stringify(event)}\n\n`)
    await sleep(EVENT_PAUSE_MS)
  }
  response.end()
}
