import type { ServerResponse } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import type { JsonObject } from '#shared/json.ts'
import { type Answer, GREETING } from './answer.ts'
import { encodeBody, encodeError, encodeFrames, type ProtocolId } from './encode.ts'
import type { VendorError } from './vendor.ts'

/** Milliseconds to pause, or a promise to wait for. */
export type Hold = number | Promise<unknown>
export type Chunk = string | Uint8Array | Hold

/** One reply. With no `answer`, `error` or `chunks` it is what a healthy model would say. */
export interface Scripted {
  answer?: Answer
  /** Sent in the vendor's envelope. */
  error?: VendorError
  /** Raw bytes, with holds between them. */
  chunks?: Chunk[]
  status?: number
  headers?: Record<string, string>
  /** Overrides the form that the request asked for. */
  stream?: boolean
  /** Where `wait` and `end` strike: after this many chunks, or after the first that has this text. Unset is before any byte. */
  after?: number | string
  wait?: Hold
  /** `cut` ends the body in good order but early, `reset` breaks the connection, and `hang` falls silent. */
  end?: 'cut' | 'reset' | 'hang'
}

interface ClientRequest {
  protocol: ProtocolId
  body: JsonObject
  stream: boolean
}

export async function play(response: ServerResponse, reply: Scripted, asked: ClientRequest): Promise<void> {
  const stream = !reply.error && (reply.stream ?? asked.stream)
  const chunks = chunksOf(reply, { ...asked, stream })
  const split = splitPoint(chunks, reply.after)
  response.statusCode = reply.status ?? reply.error?.status ?? 200
  const headers = { 'content-type': stream ? 'text/event-stream' : 'application/json', ...reply.headers }
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value)

  if (reply.after !== undefined) response.flushHeaders()
  await send(response, chunks.slice(0, split))
  if (reply.wait !== undefined) await send(response, [reply.wait])
  if (reply.end === 'reset') response.socket?.resetAndDestroy()
  if (!reply.end) await send(response, chunks.slice(split))
  if (!reply.end || reply.end === 'cut') response.end()
}

function chunksOf({ chunks, error, answer }: Scripted, { protocol, body, stream }: ClientRequest): Chunk[] {
  if (chunks) return chunks
  if (error) return [encodeError(protocol, error)]
  const said = answer ?? { text: /\bjson\b/i.test(JSON.stringify(body)) ? '{"ok": true}' : GREETING }
  return stream ? encodeFrames(protocol, said, body) : [encodeBody(protocol, said, body)]
}

function splitPoint(chunks: Chunk[], after: number | string = 0): number {
  if (typeof after === 'number') return after
  const found = chunks.findIndex((chunk) => typeof chunk === 'string' && chunk.includes(after))
  if (found === -1) throw new Error(`No chunk of the scripted reply holds "${after}".`)
  return found + 1
}

async function send(response: ServerResponse, chunks: Chunk[]): Promise<void> {
  for (const chunk of chunks) {
    if (response.destroyed) return
    if (typeof chunk === 'number') await sleep(chunk, undefined, { ref: false })
    else if (chunk instanceof Promise) await chunk
    else await new Promise((written) => response.write(chunk, written))
  }
}
