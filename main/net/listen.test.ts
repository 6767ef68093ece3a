import { createServer } from 'node:net'
import { expect, test, vi } from 'vitest'
import { listen } from './listen.ts'

test('an address that is gone is not reported as a port that is taken', async () => {
  const server = createServer()
  vi.spyOn(server, 'listen').mockImplementation(() => {
    queueMicrotask(() => server.emit('error', Object.assign(new Error('listen'), { code: 'EADDRNOTAVAIL' })))
    return server
  })
  await expect(listen(server, '127.0.0.2', 7787)).rejects.toMatchObject({ code: 'ADDRESS_UNAVAILABLE' })
})
