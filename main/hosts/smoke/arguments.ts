import { isIPv4 } from 'node:net'
import { parseArgs } from 'node:util'

const USAGE = 'Usage: --protocol-smoke PROTOCOL --base-url URL [--report FILE]. It takes nothing else, and no key.'
const TEXT = { type: 'string' } as const

export interface SmokeArguments {
  protocol: string
  url: URL
  report: string | undefined
}

/** Its message repeats no argument, since one might be a key. */
export class SmokeRefusal extends Error {}

function readFlags(args: string[]): Partial<Record<'protocol-smoke' | 'base-url' | 'report', string>> {
  try {
    return parseArgs({ args, options: { 'protocol-smoke': TEXT, 'base-url': TEXT, report: TEXT } }).values
  } catch {
    throw new SmokeRefusal(USAGE)
  }
}

/** Addresses alone count, because a name leads wherever the resolver says. */
function isLoopbackAddress(hostname: string): boolean {
  return hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'))
}

export function readSmokeArguments(argv: readonly string[]): SmokeArguments {
  const { 'protocol-smoke': protocol, 'base-url': address, report } = readFlags([...argv])
  if (!protocol || !address) throw new SmokeRefusal(USAGE)
  const url = URL.parse(address)
  if (url?.protocol !== 'http:' || !isLoopbackAddress(url.hostname)) {
    throw new SmokeRefusal('The smoke takes only a loopback URL, such as http://127.0.0.1:8080.')
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new SmokeRefusal('The smoke takes no key, so its URL has no user, password, query or fragment.')
  }
  return { protocol, url, report }
}
