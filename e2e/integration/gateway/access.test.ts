import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { gzipSync, zstdCompressSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { GREETING, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, question } from './wire.ts'

const gateway = await useGateway()
const { server, app, ask, send } = gateway
const bearer = (token: string) => ({ authorization: `Bearer ${token}` })
const MAX_BODY = 32 * 1024 * 1024

test('it is off until turned on, and says so when its port is taken', async () => {
  await using other = await openTestApp()
  expect(await other.app.gateway.state()).toMatchObject({ enabled: false, url: null })
  const { hostname, port } = new URL(gateway.url)
  expect(hostname).toBe('127.0.0.1')
  await expect(other.app.gateway.listenOn(Number(port))).rejects.toThrow()
  expect(await other.app.gateway.state()).toMatchObject({ url: null, error: { code: 'PORT_UNAVAILABLE' } })
})

test('a token is stored only as a hash, and ends when revoked', async () => {
  const token = await gateway.newToken('brief')
  expect((await ask(CHAT, CHAT, {}, bearer(token))).status).toBe(200)
  for (const file of readdirSync(gateway.home, { withFileTypes: true }).filter((entry) => entry.isFile())) {
    expect(readFileSync(join(gateway.home, file.name)).includes(token)).toBe(false)
  }
  await app.tokens.revoke(workspace, 'brief')
  await expectError(await ask(CHAT, CHAT, {}, bearer(token)), CHAT, 401)
})

test('a token sees its own workspace alone, and nothing but model calls', async () => {
  const { name } = await app.workspaces.create('other')
  const headers = bearer(await gateway.newToken('outsider', undefined, name))
  await expectError(await ask(CHAT, CHAT, {}, headers), CHAT, 404)
  expect((await (await send('/v1/models', undefined, headers)).json()).data).toEqual([])
  for (const path of ['/', '/rpc/models/list', '/v1/files']) expect((await send(path, {})).status).toBe(404)
})

test('a fallback answers for unknown names, but never for a model out of service', async () => {
  const headers = bearer(await gateway.newToken('agent', MESSAGES))
  await app.models.create(workspace, modelAt(server, CHAT, { name: 'untested' }))
  const disabled = await gateway.add(CHAT)
  await app.models.disable(workspace, { name: disabled })
  for (const from of PROTOCOL_IDS) {
    for (const name of ['untested', disabled]) await expectError(await ask(from, name, {}, headers), from, 404)
    await expectError(await ask(from, 'helper-model'), from, 404)
    expect((await ask(from, 'helper-model', {}, headers)).status).toBe(200)
  }
  expect(server.requests.map(({ protocol }) => protocol)).toEqual(Array(4).fill(MESSAGES))
})

test('an edit that ends trust takes effect on the next request', async () => {
  const name = await gateway.add(GEMINI)
  await gateway.upstream(CHAT, name)
  await app.models.edit(workspace, { name }, { model: 'contract-model-mini' })
  await expectError(await ask(CHAT, name), CHAT, 404)
})

test('a foreign Host is forbidden', async () => {
  const { port } = new URL(gateway.url)
  const statusFor = async (host: string) => {
    const asked = request(`${gateway.url}/v1/models`, { headers: { host, ...bearer(gateway.token) } }).end()
    return (await once(asked, 'response'))[0].resume().statusCode
  }
  const hosts = [`localhost:${port}`, `site.example:${port}`, `localhost.site.example:${port}`]
  expect(await Promise.all(hosts.map(statusFor))).toEqual([200, 403, 403])
})

describe.each(PROTOCOL_IDS)('a client of %s', (from) => {
  const { path, body } = question(from, from)
  const other = from === CHAT ? MESSAGES : CHAT

  test.each(['x-api-key', 'x-goog-api-key'])('may send its token as %s, which goes no further', async (header) => {
    const headers = { [header]: gateway.token, 'content-type': 'application/json' }
    const response = await fetch(gateway.url + path, { method: 'POST', headers, body: JSON.stringify(body) })
    expect(await response.text()).toContain(GREETING)
    expect(JSON.stringify(server.requests)).not.toContain(gateway.token)
  })

  test('is turned away with a bad token, or with a web page’s Origin', async () => {
    for (const authorization of ['', 'Bearer', `Bearer ${gateway.token}x`]) {
      await expectError(await send(path, body, { authorization }), from, 401)
    }
    for (const origin of ['null', gateway.url]) await expectError(await send(path, body, { origin }), from, 403)
    expect(server.requests).toEqual([])
  })

  test.each([
    ['gzip', gzipSync],
    ['zstd', zstdCompressSync],
  ])('may compress with %s, within the limit once decoded', async (encoding, compress) => {
    const headers = { 'content-encoding': encoding }
    expect(await (await send(path, compress(JSON.stringify(body)), headers)).text()).toContain(GREETING)
    await expectError(await send(path, compress(Buffer.alloc(MAX_BODY + 1, ' ')), headers), from, 413)
    await expectError(await send(path, 'Not compressed', headers), from, 400)
  })

  test('is refused past 32 MiB, and served afterwards', async () => {
    await expectError(await send(path, Buffer.alloc(MAX_BODY + 1, ' ')), from, 413)
    await gateway.upstream(from, from)
  })

  test.each([from, other])('gets a 400 for a malformed body, on a model of %s', async (to) => {
    const asked = question(from, to)
    const turns = Object.keys(asked.body).find((key) => Array.isArray(asked.body[key]))!
    const deep = `${JSON.stringify(asked.body).slice(0, -1)},"novel_field":${'['.repeat(50_000)}${']'.repeat(50_000)}}`
    const shapes = [7, undefined, [null], [7]].map((value) => ({ ...asked.body, [turns]: value }))
    for (const bad of ['', '{"model":', '[]', 'null', deep, ...shapes]) {
      await expectError(await send(asked.path, bad), from, 400)
    }
    expect(server.requests.filter(({ refusal }) => !refusal)).toEqual([])
  })
})

test('a body of just 32 MiB is served', async () => {
  const { path, body } = question(CHAT, MESSAGES)
  expect((await send(path, JSON.stringify(body).padEnd(MAX_BODY))).status).toBe(200)
})

test('the 257th call at once is refused, and the 256 are served', async () => {
  const gate = Promise.withResolvers<void>()
  server.respond(() => ({ wait: gate.promise }))
  const held = Array.from({ length: 256 }, () => ask(CHAT, CHAT))
  try {
    await server.received(255)
    for (const from of PROTOCOL_IDS) await expectError(await ask(from, CHAT), from, 429)
  } finally {
    gate.resolve()
  }
  for (const response of await Promise.all(held)) expect(await response.text()).toContain(GREETING)
  await gateway.upstream(CHAT, CHAT)
})
