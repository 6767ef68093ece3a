// A scripted endpoint in a process of its own, so that its work is not counted as a contender's.
// The model id says what to answer: `deltas-500` streams 500 deltas at once, and `wait-300` answers after 300 ms.
// `pause-5` holds back what follows the first delta for 5 ms.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { encodeBody, encodeFrames, type ProtocolId } from '#e2e/support/contract-server/index.ts'
import { DELTA, LAST_REQUEST_PATH, WHOLE_REPLY } from './endpoint.ts'

const PATHS: [RegExp, ProtocolId][] = [
  [/chat\/completions/, 'openai_chat_completions'],
  [/responses/, 'openai_responses'],
  [/messages/, 'anthropic_messages'],
]
const replies = new Map<string, Buffer>()
let lastRequest = ''

function replyTo(protocol: ProtocolId, stream: boolean, deltas: number): Buffer {
  const key = `${protocol} ${stream} ${deltas}`
  let reply = replies.get(key)
  if (!reply) {
    const answer = { text: deltas > 0 ? Array<string>(deltas).fill(DELTA) : WHOLE_REPLY }
    const frames = encodeFrames(protocol, answer, { stream_options: { include_usage: true } })
    replies.set(key, (reply = Buffer.from(stream ? frames.join('') : encodeBody(protocol, answer))))
  }
  return reply
}

const server = createServer((request, response) => {
  if (request.url === LAST_REQUEST_PATH) return void response.end(lastRequest)
  void text(request).then(async (body) => {
    lastRequest = body
    const asked = `${request.url} ${body}`
    const protocol = PATHS.find(([pattern]) => pattern.test(request.url ?? ''))?.[1] ?? 'gemini_generate_content'
    const stream = /streamGenerateContent|"stream": ?true/.test(asked)
    const wait = /wait-(\d+)/.exec(asked)?.[1]
    if (wait) await sleep(Number(wait))
    response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json')
    const reply = replyTo(protocol, stream, stream ? Number(/deltas-(\d+)/.exec(asked)?.[1] ?? 0) : 0)
    const pause = stream && /pause-(\d+)/.exec(asked)?.[1]
    if (!pause) return void response.end(reply)
    const afterFirstDelta = reply.indexOf('\n\n', reply.indexOf(DELTA)) + 2
    response.write(reply.subarray(0, afterFirstDelta))
    await sleep(Number(pause))
    response.end(reply.subarray(afterFirstDelta))
  })
})
server.keepAliveTimeout = 60_000
await once(server.listen(0, '127.0.0.1'), 'listening')
process.send?.((server.address() as AddressInfo).port)
process.on('disconnect', () => process.exit())
