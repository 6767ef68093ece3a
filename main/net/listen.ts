import { once } from 'node:events'
import { type AddressInfo, isIPv6, type Server } from 'node:net'
import { ModelbayError } from '#shared/errors.ts'

/** Gives the server's origin. Port 0 is any free one. */
export function listenOnLoopback(server: Server, port: number): Promise<string> {
  return listen(server, '127.0.0.1', port)
}

export async function listen(server: Server, address: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, address), 'listening')
  } catch (cause) {
    const isGone = /^(EADDRNOTAVAIL|EAFNOSUPPORT)$/.test((cause as NodeJS.ErrnoException).code ?? '')
    if (isGone) throw new ModelbayError('ADDRESS_UNAVAILABLE', { field: 'host', params: { address } }, { cause })
    throw new ModelbayError('PORT_UNAVAILABLE', { field: 'port' }, { cause })
  }
  return `http://${isIPv6(address) ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`
}
