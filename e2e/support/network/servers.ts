// Real servers and proxies on loopback. The proxies know only `.test` names, and take each for loopback.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import * as http from 'node:http'
import * as https from 'node:https'
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import type { Duplex } from 'node:stream'

export const CA_FILE = join(import.meta.dirname, 'test-only-ca.pem')
export const PROXY_LOGIN = { username: 'proxy-user', password: 'p@ss:wörd-0123' }

const pem = readFileSync(join(import.meta.dirname, 'test-only-server.pem'))
const BASIC = `Basic ${Buffer.from(`${PROXY_LOGIN.username}:${PROXY_LOGIN.password}`).toString('base64')}`

export interface Listening extends Disposable {
  port: number
}

export interface TestProxy extends Listening {
  url: string
  /** The host names that it was asked for, with the right login. */
  asked: string[]
}

export async function listen(server: Server): Promise<Listening> {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]() {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}

export function webServer(scheme: string, handle: http.RequestListener): http.Server {
  return scheme === 'https' ? https.createServer({ key: pem, cert: pem }, handle) : http.createServer(handle)
}

function splice(client: Duplex, port: number, greeting: string | Buffer): void {
  const upstream = connect(port, '127.0.0.1', () => {
    client.write(greeting)
    client.pipe(upstream).pipe(client)
  })
  upstream.on('error', () => client.destroy())
  client.on('error', () => {}).on('close', () => upstream.destroy())
}

function httpProxy(scheme: string, admit: (hostname: string) => boolean): Server {
  return webServer(scheme, (request, response) => {
    const { 'proxy-authorization': login, ...headers } = request.headers
    const { hostname, port, pathname, search } = new URL(request.url!)
    if (login !== BASIC) return void response.writeHead(407).end()
    if (!admit(hostname)) return void response.writeHead(502).end()
    const options = { host: '127.0.0.1', port, path: pathname + search, method: request.method, headers, agent: false }
    const onward = http.request(options, (reply) => reply.pipe(response.writeHead(reply.statusCode!, reply.headers)))
    request.pipe(onward.on('error', () => response.destroy()))
  }).on('connect', (request, client) => {
    const [hostname, port] = request.url!.split(':')
    if (request.headers['proxy-authorization'] !== BASIC) client.end('HTTP/1.1 407 Login Required\r\n\r\n')
    else if (!admit(hostname!)) client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')
    else splice(client, Number(port), 'HTTP/1.1 200 OK\r\n\r\n')
  })
}

function socksProxy(admit: (hostname: string) => boolean): Server {
  const counted = (text: string): Buffer => Buffer.concat([Buffer.of(Buffer.byteLength(text)), Buffer.from(text)])
  const login = Buffer.concat([Buffer.of(1), counted(PROXY_LOGIN.username), counted(PROXY_LOGIN.password)])
  const answer = (status: number): Buffer => Buffer.of(5, status, 0, 1, 0, 0, 0, 0, 0, 0)
  async function serve(client: Socket): Promise<unknown> {
    const next = async (): Promise<Buffer> => (await once(client, 'data'))[0]
    if (!(await next()).subarray(2).includes(2)) return client.end(Buffer.of(5, 255))
    client.write(Buffer.of(5, 2))
    if (!(await next()).equals(login)) return client.end(Buffer.of(1, 1))
    client.write(Buffer.of(1, 0))
    const request = await next()
    if (!admit(request.subarray(5, -2).toString())) return client.end(answer(4))
    return splice(client, request.readUInt16BE(request.length - 2), answer(0))
  }
  return createServer((client) => void serve(client).catch(() => client.destroy()))
}

/** It demands `PROXY_LOGIN`. */
export async function startProxy(scheme: string): Promise<TestProxy> {
  const asked: string[] = []
  function admit(hostname: string): boolean {
    asked.push(hostname)
    return hostname.endsWith('.test')
  }
  const listening = await listen(scheme === 'socks5' ? socksProxy(admit) : httpProxy(scheme, admit))
  return { ...listening, url: `${scheme}://127.0.0.1:${listening.port}`, asked }
}
