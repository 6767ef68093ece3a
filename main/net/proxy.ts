import { unescape } from 'node:querystring'
import { isLinkLocal, withoutBrackets } from './address.ts'

export interface ProxyCredentials {
  username: string
  password: string
}

export interface ProxyServer {
  protocol: 'http:' | 'https:' | 'socks5:'
  hostname: string
  port: number
  credentials?: ProxyCredentials
}

const SOCKS5 = { protocol: 'socks5:', port: 1080 } as const

const SCHEMES: Record<string, Pick<ProxyServer, 'protocol' | 'port'>> = {
  'http:': { protocol: 'http:', port: 80 },
  'https:': { protocol: 'https:', port: 443 },
  'socks:': SOCKS5,
  'socks5:': SOCKS5,
  'socks5h:': SOCKS5,
}

/** Nothing where `text` is not a usable proxy's address. Without a scheme it is HTTP. */
export function parseProxy(text: string): ProxyServer | undefined {
  const url = URL.parse(text.includes('://') ? text : `http://${text}`)
  const scheme = url && SCHEMES[url.protocol]
  // Only http and https URLs have their hosts normalised.
  const hostname = url && URL.parse(`http://${url.hostname}`)?.hostname
  if (!scheme || !hostname || isLinkLocal(hostname) || url.pathname.length > 1 || url.search || url.hash)
    return undefined
  const { username, password } = url
  return {
    protocol: scheme.protocol,
    hostname: withoutBrackets(hostname),
    port: url.port ? Number(url.port) : scheme.port,
    credentials: username || password ? { username: unescape(username), password: unescape(password) } : undefined,
  }
}

/** The address of the first choice in an answer such as `PROXY host:8080; DIRECT`, or nothing if that is direct. */
export function parsePacResult(result: string): string | undefined {
  const [, kind, address] = /^\s*(\w+) +([^\s;]+)/.exec(result.toLowerCase()) ?? []
  return address && `${kind === 'proxy' ? 'http' : kind}://${address}`
}

export function proxyHeaders({ credentials }: ProxyServer): Record<string, string> {
  if (!credentials) return {}
  const token = Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64')
  return { 'proxy-authorization': `Basic ${token}` }
}
