// Both ends of a stream that never ends, in a process that does nothing else. It sends its endpoint's port, is told
// where the gateway is, and then answers each message with the longest gap since the one before.
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { encodeBody, encodeFrames } from '#e2e/support/contract-server/index.ts'
import { DELTA, WHOLE_REPLY } from './endpoint.ts'

const PROTOCOL = 'openai_chat_completions'
const PROMPT = 'Never stop'
const DELTA_EVERY_MS = 5

const server = createServer((asked, response) => {
  void text(asked).then((body) => {
    const stream = /"stream": ?true/.test(body)
    response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json')
    if (!stream) return void response.end(encodeBody(PROTOCOL, { text: WHOLE_REPLY }))
    const frames = encodeFrames(PROTOCOL, { text: [DELTA, DELTA] }, { stream_options: { include_usage: true } })
    if (!body.includes(PROMPT)) return void response.end(frames.join(''))
    const delta = frames.findLast((frame) => frame.includes(DELTA))
    setInterval(() => response.write(delta), DELTA_EVERY_MS)
  })
})
await once(server.listen(0, '127.0.0.1'), 'listening')
process.on('disconnect', () => process.exit())
process.send?.((server.address() as AddressInfo).port)

const [{ url, token }] = (await once(process, 'message')) as [{ url: string; token: string }]
let [last, longest] = [performance.now(), 0]
function noteGap(): void {
  longest = Math.max(longest, performance.now() - last)
  last = performance.now()
}
const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
request(`${url}/v1/chat/completions`, { method: 'POST', headers }, (response) => {
  response.on('data', noteGap).on('close', () => process.exit(1))
}).end(JSON.stringify({ model: 'default', stream: true, messages: [{ role: 'user', content: PROMPT }] }))

process.on('message', () => {
  noteGap()
  process.send?.(longest)
  longest = 0
})
