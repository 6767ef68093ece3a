// The addresses and host names under which the gateway can be reached.
import { isIP, isIPv6 } from 'node:net'
import { networkInterfaces } from 'node:os'
import { isLinkLocal, isLoopback, ranges, withoutBrackets } from '#main/net/address.ts'
import { invalidInput } from '#shared/errors.ts'
import { CONTAINER_HOST, type LocalAddress } from '#shared/gateway.ts'

const LOOPBACK_NAMES = new Set(['127.0.0.1', 'localhost', '[::1]'])
/** Docker's and Podman's names for the computer that runs a container. No website can have a name in `.internal`. */
const CONTAINER_NAMES = new Set([CONTAINER_HOST, 'host.containers.internal'])

const isWildcard = ranges(['0.0.0.0', 32], ['::', 128])
const isMulticast = ranges(['224.0.0.0', 3], ['ff00::', 8])

/** Checks an address to listen on beside loopback, and gives its usual spelling. Loopback's own is null. */
export function extraAddressOf(text: string): string | null {
  const address = withoutBrackets(text.trim())
  if (isWildcard(address)) throw invalidInput('host', 'gateway_host_wildcard')
  if (!isIP(address) || address.includes('%') || isLinkLocal(address) || isMulticast(address)) {
    throw invalidInput('host', 'gateway_host_invalid')
  }
  return address === '127.0.0.1' ? null : withoutBrackets(new URL(`http://${hostnameOf(address)}`).hostname)
}

const hostnameOf = (address: string): string => (isIPv6(address) ? `[${address}]` : address)

/** Whether a Host header names this gateway. After DNS rebinding, a web page's request has its own site's name. */
export function isOwnHost(host: string, extra: string | null): boolean {
  const name = host.replace(/:\d+$/, '').toLowerCase()
  return LOOPBACK_NAMES.has(name) || CONTAINER_NAMES.has(name) || (extra !== null && name === hostnameOf(extra))
}

/** Whether a request to this host name, at the gateway's port, would reach the gateway. */
export function leadsToGateway(hostname: string, extra: string | null): boolean {
  return isLoopback(hostname) || (extra !== null && isOwnHost(hostname, extra))
}

/** The addresses to choose from. */
export function localAddresses(): LocalAddress[] {
  return Object.entries(networkInterfaces()).flatMap(([network, all = []]) =>
    all
      .filter(({ internal, address }) => !internal && !isLinkLocal(address))
      .map(({ address }) => ({ address, network })),
  )
}
