import { once } from 'node:events'
import { request } from 'node:http'
import { createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, MESSAGES } from './wire.ts'

const gateway = await useGateway()
const { app, ask } = gateway
const SITE = 'https://chat.example'
const allowed = (response: Response) => response.headers.get('access-control-allow-origin')

async function raw(url: string, headers: Record<string, string>, method = 'GET') {
  const [response] = await once(request(url, { method, headers, agent: false }).end(), 'response')
  return { status: response.statusCode, headers: { ...response.headers, date: undefined }, body: await text(response) }
}

const preflight = (origin: string) =>
  raw(
    `${gateway.url}/v1/messages`,
    { origin, 'access-control-request-method': 'POST', 'access-control-request-headers': 'authorization,x-novel' },
    'OPTIONS',
  )

test.each(['app://obsidian.md', 'chrome-extension://abcdef', 'file://'])(
  '%s is let in with any token',
  async (origin) => {
    expect(await preflight(origin)).toMatchObject({
      status: 204,
      headers: {
        'access-control-allow-origin': origin,
        'access-control-allow-headers': 'authorization,x-novel',
        'access-control-allow-private-network': 'true',
        vary: expect.stringContaining('origin'),
      },
    })
    const replies = [
      await ask(CHAT, MESSAGES, { stream: true }, { origin }),
      await ask(CHAT, 'unknown', {}, { origin }),
      await ask(CHAT, CHAT, {}, { origin, authorization: 'Bearer wrong' }),
    ]
    expect(replies.map((reply) => [reply.status, allowed(reply), reply.headers.get('vary')])).toEqual(
      [200, 404, 401].map((status) => [status, origin, 'origin']),
    )
  },
)

test('a web origin needs the token that names it, until that is revoked', async () => {
  const named = await app.tokens.create(workspace, { name: 'site', origins: ['HTTPS://Chat.Example/', SITE] })
  expect((await app.tokens.list(workspace)).find(({ name }) => name === 'site')?.origins).toEqual([SITE])
  const authorization = `Bearer ${named.token}`
  expect((await preflight(SITE)).status).toBe(204)
  expect(allowed(await ask(CHAT, CHAT, {}, { origin: SITE, authorization }))).toBe(SITE)
  expect((await ask(CHAT, CHAT, {}, { authorization })).status).toBe(200)

  const others = ['http://chat.example', `${SITE}:8443`, `${SITE}.other.example`, 'null']
  const refused: Record<string, string>[] = [{ origin: SITE }, ...others.map((origin) => ({ origin, authorization }))]
  for (const headers of refused) {
    const reply = await ask(CHAT, CHAT, {}, headers)
    expect(allowed(reply)).toBeNull()
    expect(await expectError(reply, CHAT, 403)).toContain('--origin')
  }
  await app.tokens.revoke(workspace, 'site')
  expect((await preflight(SITE)).status).toBe(403)
})

test('without a token, every web page gets the same empty answer', async () => {
  await app.tokens.create(workspace, { name: 'page', origins: [SITE] })
  const answer = await preflight('https://other.example')
  expect(answer).toMatchObject({ status: 403, body: '' })
  expect(JSON.stringify(answer)).not.toContain('access-control')
  const pages: Record<string, string>[] = [
    { origin: SITE },
    { origin: SITE, 'x-api-key': 'wrong' },
    { origin: 'null' },
    { host: 'rebound.example' },
  ]
  for (const headers of pages) {
    for (const path of ['/v1/models', '/nothing']) expect(await raw(gateway.url + path, headers)).toEqual(answer)
  }
})

// Only Linux answers on all of 127.0.0.0/8.
test.runIf(process.platform === 'linux')(
  'one more address comes and goes, and loopback serves throughout',
  async () => {
    const { port } = new URL(gateway.url)
    const extra = `http://127.0.0.2:${port}`
    const headers = { authorization: `Bearer ${gateway.token}` }
    const statusAt = async (url: string, more = {}) => (await raw(`${url}/v1/models`, { ...headers, ...more })).status
    expect(await statusAt(gateway.url, { host: `host.docker.internal:${port}` })).toBe(200)
    await expect(statusAt(extra)).rejects.toThrow('ECONNREFUSED')

    const squatter = createServer().listen(Number(port), '127.0.0.2')
    await once(squatter, 'listening')
    expect(await app.gateway.configure({ host: '127.0.0.2' })).toMatchObject({
      url: gateway.url,
      error: null,
      host_url: null,
      host_error: { code: 'PORT_UNAVAILABLE' },
    })
    await once(squatter.close(), 'close')

    const gate = Promise.withResolvers<void>()
    gateway.server.script({ wait: gate.promise })
    const running = ask(CHAT, CHAT)
    await gateway.server.received(0)
    expect(await app.gateway.configure({ host: '127.0.0.2' })).toMatchObject({ host_url: extra, host_error: null })
    expect([await statusAt(extra), await statusAt(extra, { authorization: '' })]).toEqual([200, 401])
    expect(await app.gateway.isAt(new URL(`http://host.docker.internal:${port}`))).toBe(true)

    const own = await app.gateway.openFor({ name: 'run', workspace, model: CHAT })
    await expect(statusAt(own.url.replace('127.0.0.1', '127.0.0.2'))).rejects.toThrow('ECONNREFUSED')
    await own.close()

    await app.settings.update({ gateway_host: '0.0.0.0' })
    expect(await app.gateway.state()).toMatchObject({ host_error: { reason: 'gateway_host_wildcard' } })
    expect(await app.gateway.configure({ host: null })).toMatchObject({ host_url: null, host_error: null })
    await expect(statusAt(extra)).rejects.toThrow('ECONNREFUSED')
    gate.resolve()
    expect((await running).status).toBe(200)
  },
)
