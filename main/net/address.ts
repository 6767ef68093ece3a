import { BlockList, isIP } from 'node:net'

export function ranges(...subnets: [address: string, prefix: number][]): (hostname: string) => boolean {
  // Made on first use, since Node's pattern for IPv6 takes milliseconds to compile.
  let list: BlockList | undefined
  return (hostname) => {
    if (!list) {
      list = new BlockList()
      for (const [address, prefix] of subnets) list.addSubnet(address, prefix, familyOf(address))
    }
    const address = withoutBrackets(hostname).replace(/%.*/, '')
    return isIP(address) !== 0 && list.check(address, familyOf(address))
  }
}

export function withoutBrackets(hostname: string): string {
  return hostname.replace(/^\[(.*)]$/, '$1')
}

export function portOf({ port, protocol }: { port: string; protocol: string }): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80)
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4'
}

// The unspecified addresses reach this machine too, and local servers print them as their URL.
const isLoopbackAddress = ranges(['127.0.0.0', 8], ['0.0.0.0', 32], ['::', 127])

export function isLoopback(hostname: string): boolean {
  return /(^|\.)localhost\.?$/i.test(hostname) || isLoopbackAddress(hostname)
}

/** Cloud machines serve their own credentials on these addresses. */
export const isLinkLocal: (hostname: string) => boolean = ranges(['169.254.0.0', 16], ['fe80::', 10])

export const isPrivate: (hostname: string) => boolean = ranges(
  ['10.0.0.0', 8],
  ['172.16.0.0', 12],
  ['192.168.0.0', 16],
  ['fc00::', 7],
)
