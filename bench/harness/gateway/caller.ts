import assert from 'node:assert/strict'
import { createParser } from 'eventsource-parser'
import { Pool, request } from 'undici'
import { LAST_REQUEST_PATH } from '../endpoint.ts'
import { SCALE } from '../measure.ts'
import type { Address } from './contenders.ts'
import { type Conversation, ROUND_MARK, textsOf } from './conversations.ts'
import type { Wire } from './wires.ts'
import type { Workload } from './workloads.ts'

/** Larger requests come fewer at a time, or they would pass the gateway's budget for bodies. */
export const CONNECTIONS = Math.ceil(32 / SCALE)

export interface Caller extends AsyncDisposable {
  /** Sends the next body, checks the reply, and gives the time to its first token. */
  call: () => Promise<number>
  /** Checks that the endpoint gets the whole conversation, since dropping some of it would be cheap. */
  checkDelivery: (endpoint: string) => Promise<void>
}

/** Over all callers, since several may call one gateway. */
let rounds = 0

export function openCaller(
  name: string,
  wire: Wire,
  { origin, model, headers }: Address,
  { stream, reply }: Workload,
  conversations: Conversation[],
): Caller {
  const pool = new Pool(origin, { connections: CONNECTIONS, headersTimeout: 30_000, bodyTimeout: 30_000 })
  const bodies = conversations.map((conversation) =>
    Buffer.from(JSON.stringify({ model, stream, max_tokens: 4096, ...wire.body(conversation) })),
  )
  const marks = bodies.map((body) =>
    [...body.toString('latin1').matchAll(new RegExp(ROUND_MARK, 'g'))].map(({ index }) => index),
  )
  let sent = 0

  function nextBody(): Buffer {
    const at = sent++ % bodies.length
    if (at === 0) rounds++
    const body = Buffer.from(bodies[at] ?? '')
    const mark = ROUND_MARK.replace(/0+/, (zeros) => String(rounds).padStart(zeros.length, '0'))
    for (const position of marks[at] ?? []) body.write(mark, position, 'latin1')
    return body
  }

  async function send(body: Buffer | undefined): Promise<number> {
    const start = performance.now()
    const response = await pool.request({
      method: 'POST',
      path: wire.path,
      headers: { ...headers, 'content-type': 'application/json' },
      body,
    })
    if (response.statusCode !== 200) assert.fail(`${name} gave ${response.statusCode}: ${await response.body.text()}`)
    const got = { text: '', stopped: false }
    let firstTokenAt = Number.NaN
    const take = (data: string): void => {
      const { text, stopped } = wire.read(data)
      if (text && !got.text) firstTokenAt = performance.now()
      got.text += text ?? ''
      got.stopped ||= stopped
    }
    if (stream) {
      const parser = createParser({ onEvent: ({ data }) => take(data) })
      const decoder = new TextDecoder()
      for await (const chunk of response.body) parser.feed(decoder.decode(chunk as Buffer, { stream: true }))
    } else take(await response.body.text())
    if (got.text !== reply || !got.stopped) assert.fail(`${name} gave a wrong reply: ${JSON.stringify(got)}`)
    return firstTokenAt - start
  }

  async function checkDelivery(endpoint: string): Promise<void> {
    for (const [at, conversation] of conversations.entries()) {
      await send(bodies[at])
      const delivered = JSON.stringify(await (await request(endpoint + LAST_REQUEST_PATH)).body.json())
      const lost = textsOf(conversation).filter((text) => !delivered.includes(JSON.stringify(text).slice(1, -1)))
      assert.equal(lost.length, 0, `${name} lost ${lost.length} texts of a request.`)
    }
  }

  return {
    call: () => send(nextBody()),
    checkDelivery,
    [Symbol.asyncDispose]: () => pool.destroy(),
  }
}
