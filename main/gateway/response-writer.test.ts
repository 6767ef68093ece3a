import { once } from 'node:events'
import { createServer, get, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import { HttpWriter } from './response-writer.ts'

test('headers that must leave before a route has settled name no model, and a trailer names it', async () => {
  const call = (name: string) => ({ id: 'call-1', model: { name } as ModelSnapshot, mayFailOver: name === 'first' })
  const server = createServer((_, response) => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    const writer = new HttpWriter(response)
    writer.call = call('first')
    writer.accepted({ keepAlive: () => '\n', fail: () => '' })
    vi.advanceTimersByTime(5000)
    writer.call = call('second')
    writer.end('data: {}\n\n')
    vi.useRealTimers()
  })
  onTestFinished(() => server.close().closeAllConnections())
  const [reply] = (await once(get(await listenOnLoopback(server, 0)), 'response')) as [IncomingMessage]
  await text(reply)
  expect(reply.headers['x-modelbay-call-id']).toBe('call-1')
  expect([reply.headers['x-modelbay-model'], reply.trailers['x-modelbay-model']]).toEqual([undefined, 'second'])
})
