// One `response.create` message on a socket of its own, answered by the events of an HTTP stream, one to a message.
import { once } from 'node:events'
import { PassThrough, pipeline } from 'node:stream'
import { createWebSocketStream, WebSocket } from 'ws'
import type { HttpHeaders } from '#main/net/network.ts'
import { ModelbayError } from '#shared/errors.ts'
import { MAX_REPLY_BYTES } from '../reading/body-parser.ts'
import { parseBounded } from '../reading/bounded-json.ts'
import { statusIn } from '../reading/classify.ts'
import { object, string } from '../reading/loose.ts'
import type { SocketTransport } from '../sending/request-format.ts'

/** Events that carry no output. They are held back, so that HTTP can still start afresh. */
const PRELUDE = /^response\.(created|queued|in_progress|\w+\.added)$/
const MAX_PRELUDE_EVENTS = 8

const LAST_EVENT = /"type"\s*:\s*"response\.(completed|incomplete|done|failed)"/

interface Start {
  held: string[]
  status: number
}

export const transport: SocketTransport = async (network, request, body) => {
  const connection = await network.connect(request).catch(() => undefined)
  if (!connection) return undefined
  try {
    const socket = new WebSocket(request.url, {
      createConnection: () => connection,
      headers: { 'user-agent': network.userAgent, ...request.headers },
      handshakeTimeout: request.connect_ms,
      maxPayload: MAX_REPLY_BYTES,
      perMessageDeflate: false,
    })
    let headers: HttpHeaders = {}
    socket.once('upgrade', (response) => (headers = response.headers))
    const messages = messagesOf(socket)
    await once(socket, 'open')
    socket.send(JSON.stringify({ ...body, type: 'response.create', stream: undefined }))
    const start = await readStart(messages)
    if (start) {
      const events = new PassThrough({ signal: request.signal }).once('close', () => {
        socket.close(1000)
        connection.destroy()
      })
      pipeline(asEventStream(start, messages), events, () => {})
      return { status: start.status, headers, body: events }
    }
  } catch (error) {
    if (error instanceof ModelbayError) {
      connection.destroy()
      throw error
    }
  }
  connection.destroy()
  return undefined
}

/** Listens at once, since a message can arrive together with the handshake. */
function messagesOf(socket: WebSocket): AsyncIterator<string, void> {
  const stream = createWebSocketStream(socket, { readableObjectMode: true, readableHighWaterMark: 1 })
  stream.on('error', () => {})
  return (async function* () {
    try {
      for await (const message of stream) yield String(message)
    } catch (error) {
      if (object(error).code !== 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH') throw error
      throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'reply_too_large' })
    }
  })()
}

/**
 * Reads up to the first output or error event. Returns undefined if the socket closes first, or WebSocket is refused.
 */
async function readStart(messages: AsyncIterator<string, void>): Promise<Start | undefined> {
  const held: string[] = []
  for (let size = 0, next = await messages.next(); !next.done; next = await messages.next()) {
    held.push(next.value)
    size += next.value.length
    const event = object(parseBounded(next.value))
    if (event.type === 'error') {
      return /websocket/i.test(next.value) ? undefined : { held: [next.value], status: statusIn(event) ?? 200 }
    }
    const waits = PRELUDE.test(string(event.type)) && held.length < MAX_PRELUDE_EVENTS && size < MAX_REPLY_BYTES
    if (!waits) return { held, status: 200 }
  }
  return undefined
}

async function* asEventStream({ held, status }: Start, messages: AsyncIterator<string, void>): AsyncGenerator<string> {
  for (;;) {
    const message = held.shift() ?? (await messages.next()).value
    if (message === undefined) return
    yield `data: ${message.replaceAll(/[\r\n]/g, ' ')}\n\n`
    if (LAST_EVENT.test(message) || status !== 200) return
  }
}
