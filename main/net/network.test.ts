import { once } from 'node:events'
import type { RequestListener } from 'node:http'
import { createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { CA_FILE, listen, PROXY_LOGIN, startProxy, webServer } from '#e2e/support/network/servers.ts'
import { refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import type { Platform } from '#main/platform.ts'
import { NetworkSettings } from '#main/settings/network-settings.ts'
import { ModelbayError } from '#shared/errors.ts'
import { Network } from './network.ts'

const echo: RequestListener = (request, response) =>
  response.end(`${request.url} ${request.headers['proxy-authorization'] ?? 'no login'}`)
const ECHOED = '/v1?a=1 no login'

async function setUp(platform: Partial<Platform> = {}) {
  const { home, store, vault, changes } = await scratchStore()
  const settings = new NetworkSettings(store, vault, changes)
  const network = new Network({ version: '0', home, env: {}, ...platform }, () => settings.policy())
  onTestFinished(() => network.close())
  async function post(origin: string, { connect_ms = 10_000, signal = new AbortController().signal } = {}) {
    const url = new URL('/v1?a=1', origin)
    return text((await network.send({ url, headers: {}, body: '{}', connect_ms, signal })).body)
  }
  const reasonAt = async (...request: Parameters<typeof post>) => (await refusalOf(() => post(...request)))?.reason
  const useProxy = (proxy_url: string, proxy_credentials: object | null = PROXY_LOGIN) =>
    settings.update({ proxy_mode: 'manual', proxy_url, proxy_credentials, ca_file: CA_FILE })
  return { settings, post, reasonAt, useProxy }
}

async function closedPort() {
  using server = await listen(createServer())
  return server.port
}

describe.each(['http', 'https', 'socks5'])('a proxy that speaks %s', (kind) => {
  test.each(['http', 'https'])('carries %s, given the right login, which the endpoint never sees', async (scheme) => {
    using proxy = await startProxy(kind)
    using server = await listen(webServer(scheme, echo))
    const { post, reasonAt, useProxy } = await setUp()
    const origin = `${scheme}://models.test:${server.port}`
    for (const login of [null, { ...PROXY_LOGIN, password: 'wrong' }]) {
      await useProxy(proxy.url, login)
      expect(await reasonAt(origin)).toBe('proxy')
    }
    await useProxy(proxy.url)
    expect(await post(origin)).toBe(ECHOED)
    expect(await post(`${scheme}://127.0.0.1:${server.port}`)).toBe(ECHOED)
    expect(proxy.asked).toEqual(['models.test'])
  })

  test("leaves the endpoint's certificate to be checked against its name", async () => {
    using proxy = await startProxy(kind)
    using server = await listen(webServer('https', echo))
    const { reasonAt, useProxy } = await setUp()
    await useProxy(proxy.url)
    expect(await reasonAt(`https://other.test:${server.port}`)).toBe('tls')
  })

  test('is blamed when it is down or silent', async () => {
    using silent = await listen(createServer())
    const { reasonAt, useProxy } = await setUp()
    for (const port of [await closedPort(), silent.port]) {
      await useProxy(`${kind}://127.0.0.1:${port}`)
      expect(await reasonAt('https://models.test', { connect_ms: 100 })).toBe('proxy')
    }
  })
})

test("the environment's proxy and the system's are used", async () => {
  using proxy = await startProxy('http')
  using server = await listen(webServer('http', echo))
  const login = `${PROXY_LOGIN.username}:${encodeURIComponent(PROXY_LOGIN.password)}`
  const fromEnvironment = await setUp({ env: { HTTP_PROXY: `http://${login}@127.0.0.1:${proxy.port}` } })
  expect(await fromEnvironment.post(`http://models.test:${server.port}`)).toBe(ECHOED)
  const fromSystem = await setUp({ resolveProxy: async () => `PROXY 127.0.0.1:${server.port}` })
  expect(await fromSystem.post('http://models.test')).toBe(`http://models.test${ECHOED}`)
})

test('only the CA file makes an unknown certificate trusted, and only while it is set', async () => {
  vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0')
  onTestFinished(() => void vi.unstubAllEnvs())
  using server = await listen(webServer('https', echo))
  const origin = `https://127.0.0.1:${server.port}`
  const { settings, post, reasonAt } = await setUp()
  expect(await reasonAt(origin)).toBe('tls')
  await settings.update({ ca_file: CA_FILE })
  expect(await post(origin)).toBe(ECHOED)
  await settings.update({ ca_file: '' })
  expect(await reasonAt(origin)).toBe('tls')
})

test('a name is resolved and reached directly', async () => {
  using server = await listen(webServer('http', echo))
  const { post } = await setUp()
  expect(await post(`http://localhost:${server.port}`)).toBe(ECHOED)
})

test('a closed port and a server without TLS each say so', async () => {
  using server = await listen(webServer('http', echo))
  const { reasonAt } = await setUp()
  expect(await reasonAt(`http://127.0.0.1:${await closedPort()}`)).toBe('refused')
  expect(await reasonAt(`https://127.0.0.1:${server.port}`)).toBe('tls')
})

test('cancelling does not wait for a connection that is being made', async () => {
  const server = createServer()
  using silent = await listen(server)
  const { post, useProxy } = await setUp()
  await useProxy(`http://127.0.0.1:${silent.port}`)
  const stop = new AbortController()
  const outcome = refusalOf(() => post('https://models.test', { connect_ms: 600_000, signal: stop.signal }))
  await once(server, 'connection')
  stop.abort(new ModelbayError('MODEL_CANCELLED'))
  expect(await outcome).toMatchObject({ code: 'MODEL_CANCELLED' })
})

describe.each([
  ['http', '127.0.0.1'],
  ['https', 'models.test'],
])('a connection that closes, at %s://%s,', (scheme, host) => {
  test.each([
    ['is replaced if it was reused and silent', ['answer', 'drop', 'answer'], true],
    ['is replaced only once', ['answer', 'drop', 'drop'], false],
    ['fails if it was new', ['drop'], false],
    ['fails if its reply had begun', ['answer', 'begin'], false],
  ])('%s', async (_, script, succeeds) => {
    let requests = 0
    using proxy = await startProxy('http')
    using server = await listen(
      webServer(scheme, (request, response) => {
        const step = script[requests++] ?? 'answer'
        if (step === 'answer') response.end()
        else request.socket.end(step === 'begin' ? 'HTTP/1.1 2' : '')
      }),
    )
    const { post, useProxy } = await setUp()
    await useProxy(proxy.url)
    const origin = `${scheme}://${host}:${server.port}`
    if (script[0] === 'answer') await post(origin)
    // The pool takes a connection back a turn after its reply.
    await new Promise(setImmediate)
    expect((await refusalOf(() => post(origin)))?.code).toBe(succeeds ? undefined : 'MODEL_CONNECTION_FAILED')
    expect(requests).toBe(script.length)
  })
})
