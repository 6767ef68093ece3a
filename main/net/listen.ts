import { once } from 'node:events'
import type { AddressInfo, Server } from 'node:net'
import { ModelbayError } from '#shared/errors.ts'

const LOOPBACK = '127.0.0.1'

/** Gives the server's origin. Port 0 is any free one. */
export async function listenOnLoopback(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening')
  } catch (cause) {
    throw new ModelbayError('PORT_UNAVAILABLE', { field: 'port' }, { cause })
  }
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`
}
