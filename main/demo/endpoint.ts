import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { objects } from '#main/protocols/loose.ts'
import { isObject, type JsonObject, parseJson } from '#shared/json.ts'
import { FACES } from './faces.ts'
import { readRequest, wordsIn } from './read-request.ts'
import { answer, embeddingOf, MODEL_IDS } from './script.ts'

/** Slow enough to watch a sentence arrive, while a probe's single word is over at once. */
const EVENT_PAUSE_MS = 15
const CHARACTERS_PER_TOKEN = 4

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
  if (pathname === '/v1/models') return sendJson(response, 200, { data: MODEL_IDS.map((id) => ({ id })) })
  if (pathname === '/v1beta/models') {
    return sendJson(response, 200, { models: MODEL_IDS.map((id) => ({ name: `models/${id}` })) })
  }
  const sent = await text(request)
  const body = parseJson(sent)
  if (!isObject(body)) return sendJson(response, 400, { error: { message: 'The body is not a JSON object.' } })
  const input_tokens = Math.ceil(sent.length / CHARACTERS_PER_TOKEN)

  if (pathname === '/v1/embeddings') {
    const data = [body.input].flat().map((input, index) => ({ index, embedding: embeddingOf(wordsIn(input)) }))
    return sendJson(response, 200, { data, usage: { prompt_tokens: input_tokens, total_tokens: input_tokens } })
  }
  if (pathname.endsWith(':batchEmbedContents')) {
    const embeddings = objects(body.requests).map((input) => ({ values: embeddingOf(wordsIn(input)) }))
    return sendJson(response, 200, { embeddings })
  }

  const face = FACES.find(({ path }) => path.test(pathname))
  if (!face) return sendJson(response, 404, { error: { message: 'Unknown path.' } })
  const speech = { blocks: answer(readRequest(body)), input_tokens }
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
