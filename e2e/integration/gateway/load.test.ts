// What one client holds of the gateway is bounded, and always comes back.
import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { afterEach, expect, test, vi } from 'vitest'
import { dataFrame } from '#e2e/support/contract-server/index.ts'
import { createApp } from '#main/app.ts'
import { activeTime } from '#main/events/clock.ts'
import { expectError, readUntil, useGateway, workspace } from './gateway.ts'
import { CHAT, question } from './wire.ts'

const gateway = await useGateway()
const { server, ask, send } = gateway
const MIB = 2 ** 20

afterEach(() => void vi.useRealTimers())

function open(token, body) {
  const headers = { authorization: `Bearer ${token}` }
  return request(`${gateway.url}/v1/chat/completions`, { method: 'POST', headers })
    .on('error', () => {})
    .end(JSON.stringify(body))
}

test.each([
  ['bytes', { prompt: 'a'.repeat(30 * MIB) }, false],
  ['compressed bytes', { prompt: 'a'.repeat(30 * MIB) }, true],
  ['values', { fields: { novel_field: Array(900_000).fill(0) } }, false],
])(
  'past the budget for %s a request gets 429, small ones still pass, and the room comes back',
  async (_, asked, gzip) => {
    const { path, body } = question(CHAT, CHAT, asked)
    const bytes = gzip ? gzipSync(JSON.stringify(body)) : Buffer.from(JSON.stringify(body))
    const post = () => send(path, bytes, gzip ? { 'content-encoding': 'gzip' } : {})
    const { promise: wait, resolve } = Promise.withResolvers()
    server.script({ wait }, { wait })
    const held = [post(), post()]
    await server.received(1)

    const refused = await post()
    expect(refused.headers.get('retry-after')).toBe('1')
    expect(await refused.clone().text()).toMatch(/too busy to take this call\. Other requests are using all the memory/)
    await expectError(refused, CHAT, 429)
    expect((await ask(CHAT, CHAT)).status).toBe(200)
    resolve(undefined)
    expect((await Promise.all(held)).map(({ status }) => status)).toEqual([200, 200])
    expect((await post()).status).toBe(200)
  },
)

test('a body that could never fit is too large, not a reason to try again', async () => {
  await expectError(await ask(CHAT, CHAT, { fields: { novel_field: Array(2_100_000).fill(0) } }), CHAT, 413)
})

test('a client that hangs up while its token is checked leaves nothing behind', async () => {
  const { promise: storeIsFree, resolve } = Promise.withResolvers<void>()
  const authenticate = vi.fn(() => storeIsFree.then(() => ({ name: 'slow', workspace, fallback: undefined })))
  const { startGateway } = await import('#main/gateway/server.ts')
  const own = await startGateway({ ...gateway.app, dispatcher: undefined!, endpoints: undefined!, authenticate }, 0)
  const sent = request(`${own.url}/v1/chat/completions`, { method: 'POST', headers: { authorization: 'Bearer x' } })
  sent.on('error', () => {}).end('{}')
  await expect.poll(() => authenticate.mock.calls.length).toBe(1)
  // Closing hangs up on every client, and then waits for each slot.
  const closed = own.close()
  await once(sent, 'error')
  // The server learns of it a turn of the event loop after the client.
  await sleep(20)
  resolve()
  await expect(closed).resolves.toBeUndefined()
})

test('revoking a token in another process cuts its stream, and no other', async () => {
  const token = await gateway.newToken('doomed')
  server.respond(() => ({ after: 'Hello', end: 'hang' }))
  const doomed = await readUntil(await ask(CHAT, CHAT, { stream: true }, { authorization: `Bearer ${token}` }), 'Hello')
  const spared = await readUntil(await ask(CHAT, CHAT, { stream: true }), 'Hello')
  const other = await createApp(gateway.app.platform)
  await other.tokens.revoke(workspace, 'doomed')
  await other.close()

  await server.requests[0]!.closed
  await expect(doomed.read()).rejects.toThrow('terminated')
  expect(await Promise.race([server.requests[1]!.closed.then(() => 'closed'), Promise.resolve('open')])).toBe('open')
  await spared.cancel()
})

test('a client that reads nothing for two minutes is cut off, with its upstream request', async () => {
  const frame = dataFrame({ choices: [{ index: 0, delta: { content: 'x'.repeat(64_000) } }] })
  server.script({ chunks: Array(800).fill(frame), stream: true })
  vi.useFakeTimers({ toFake: ['performance', 'setTimeout', 'clearTimeout'], shouldAdvanceTime: true })
  const [response] = await once(open(gateway.token, question(CHAT, CHAT, { stream: true }).body), 'response')
  ;(response as IncomingMessage).on('error', () => {})
  let isClosed = false
  void server.requests[0]!.closed.then(() => (isClosed = true))
  let seconds = 0
  for (; !isClosed && seconds < 600; seconds++) {
    // Read every second, the clock shows no sleep.
    activeTime()
    await vi.advanceTimersByTimeAsync(1000)
    await sleep(5)
  }
  expect([isClosed, seconds >= 115]).toEqual([true, true])
  await expect.poll(async () => (await gateway.logged())[0]?.outcome).toBe('cancelled')
})
