import type { Socket } from 'node:net'
import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls'
import { SocksClient } from 'socks'
import { buildConnector, Client } from 'undici'
import { portOf } from './address.ts'
import { proxyError } from './connection-error.ts'
import { guardedLookup } from './lookup.ts'
import { proxyHeaders, type ProxyServer } from './proxy.ts'

type Target = buildConnector.Options
type Dial = (target: Target) => Promise<Socket>

export interface ConnectorOptions {
  proxy: ProxyServer | undefined
  connectMs: number
  trust: () => SecureContext
}

/** Reading the system's store is slow, so it waits for the first secure connection. */
export function lazyTrust(extraCertificates: string[]): () => SecureContext {
  let context: SecureContext | undefined
  return () =>
    (context ??= createSecureContext({
      ca: [...new Set([...getCACertificates('default'), ...getCACertificates('system'), ...extraCertificates])],
    }))
}

/** HTTP proxies are handed plain requests whole, because many allow tunnels to port 443 alone. */
export function forwards(proxy: ProxyServer, protocol: string): boolean {
  return protocol === 'http:' && proxy.protocol !== 'socks5:'
}

export function createConnector({ proxy, connectMs, trust }: ConnectorOptions): buildConnector.connector {
  const dial = dialler(connectMs, trust)
  async function open(target: Target): Promise<Socket> {
    if (!proxy) return dial(target)
    const socket = await throughProxy(proxy, target, dial, connectMs).catch((cause: unknown) => {
      throw proxyError(cause)
    })
    return target.protocol === 'https:' ? dial({ ...target, httpSocket: socket }) : socket
  }
  return (target, callback) =>
    void open(target).then(
      (socket) => callback(null, socket),
      (error: Error) => callback(error, null),
    )
}

function dialler(connectMs: number, trust: () => SecureContext): Dial {
  const options = {
    timeout: connectMs,
    lookup: guardedLookup,
    autoSelectFamily: true,
    // The default, 250 ms for each address, fails healthy endpoints.
    autoSelectFamilyAttemptTimeout: Math.ceil(connectMs / 2),
    // One request per connection, so that cancelling closes a socket.
    allowH2: false,
    // Left unsaid, NODE_TLS_REJECT_UNAUTHORIZED would decide.
    rejectUnauthorized: true,
  }
  const plain = buildConnector(options)
  let secure: buildConnector.connector | undefined
  return (target) =>
    new Promise((resolve, reject) => {
      const connect =
        target.protocol === 'https:' ? (secure ??= buildConnector({ ...options, secureContext: trust() })) : plain
      connect(target, (error, socket) => (error ? reject(error) : resolve(socket)))
    })
}

async function throughProxy(proxy: ProxyServer, target: Target, dial: Dial, connectMs: number): Promise<Socket> {
  const { hostname, protocol, port } = proxy
  const socket = await dial({
    hostname,
    host: hostname.includes(':') ? `[${hostname}]` : hostname,
    protocol,
    port: String(port),
  })
  if (forwards(proxy, target.protocol)) return socket
  try {
    return await (protocol === 'socks5:' ? socksTunnel : httpTunnel)(socket, proxy, target, connectMs)
  } catch (error) {
    socket.destroy()
    throw error
  }
}

async function httpTunnel(socket: Socket, proxy: ProxyServer, target: Target, connectMs: number): Promise<Socket> {
  const origin = new URL(`https://${target.host}`)
  const authority = `${origin.hostname}:${portOf(target)}`
  const client = new Client('http://proxy.invalid', {
    connect: (_, callback) => queueMicrotask(() => callback(null, socket)),
  })
  try {
    const { statusCode } = await client.connect({
      path: authority,
      headers: { host: authority, ...proxyHeaders(proxy) },
      signal: AbortSignal.timeout(connectMs),
    })
    if (statusCode >= 300) throw new Error(`The proxy answered CONNECT with status ${statusCode}`)
    return socket
  } finally {
    await client.destroy()
  }
}

/** The proxy resolves the name, since the local resolver often cannot where a proxy is needed. */
async function socksTunnel(socket: Socket, proxy: ProxyServer, target: Target, connectMs: number): Promise<Socket> {
  const { hostname, port, credentials } = proxy
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: { type: 5, host: hostname, port, userId: credentials?.username, password: credentials?.password },
    destination: { host: target.hostname, port: portOf(target) },
    timeout: connectMs,
  }).catch(({ message }: Error) => {
    // The library's own error carries its options, password included.
    throw new Error(message)
  })
  return socket
}
