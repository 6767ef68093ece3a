import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { type IncomingMessage, request } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'

async function serve(args = ['serve']) {
  const scratch = await makeScratch()
  onTestFinished(() => scratch.remove())
  const cli = startCli([...args, '--json'], scratch.env)
  const ready = JSON.parse(await cli.firstLine)
  const { port, origin, searchParams } = new URL(ready.admin_url)
  const authorization = `Bearer ${searchParams.get('secret')}`

  async function send(path: string, headers = {}) {
    const method = path.startsWith('/rpc/') ? 'POST' : 'GET'
    const sent = request({ host: '127.0.0.1', port, path, method, headers, agent: false }).end()
    const [response] = (await once(sent, 'response')) as [IncomingMessage]
    return response.resume()
  }
  const status = async (path: string, headers = {}) => (await send(path, headers)).statusCode
  return { ...cli, env: scratch.env, ready, port, origin, authorization, send, status }
}

test('prints a loopback link, serves the page under its policy, and stops cleanly during an open call', async () => {
  const { ready, send, status, authorization, child, ended } = await serve()
  expect(ready).toEqual({
    admin_url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/\?secret=[\w-]{43}$/),
    gateway_url: null,
  })
  const { headers } = await send('/')
  expect(headers['content-type']).toContain('text/html')
  expect(headers['content-security-policy']).toContain("default-src 'none'; script-src 'self';")
  expect(headers['set-cookie']).toBeUndefined()
  expect(await status('/rpc/events', { authorization })).toBe(200)
  child.kill('SIGTERM')
  expect(await ended).toMatchObject({ status: 0, stderr: '' })
})

test("a call needs this launch's secret, a loopback Host and the page's own Origin", async () => {
  const [{ status, authorization, origin, port }, other] = await Promise.all([serve(), serve()])
  expect(await status('/rpc/about', { authorization, origin })).toBe(200)
  expect(await status('/rpc/about')).toBe(401)
  expect(await status('/rpc/about', { authorization: other.authorization })).toBe(401)
  expect(await status('/rpc/about', { authorization, origin: other.origin })).toBe(403)
  expect(await status('/rpc/about', { authorization, origin: 'null' })).toBe(403)
  expect(await status('/rpc/about', { authorization, host: `127.0.0.1.example.invalid:${port}` })).toBe(403)
  expect(await status('/', { host: 'example.invalid' })).toBe(403)
})

test('serves no file outside the page, and survives odd paths', async () => {
  const { status, authorization } = await serve()
  for (const path of ['/../main/cli.js', '/..%2Fmain%2Fcli.js', '/%', '/%00', '/rpc/none']) {
    expect([path, await status(path, { authorization })]).toEqual([path, 404])
  }
  expect(await status('/')).toBe(200)
})

test('a taken port is a clear error', async () => {
  const { port, env } = await serve()
  const second = await runBuiltCli(['serve', '--port', port, '--json'], env)
  expect([second.status, second.json()]).toMatchObject([1, { error: { code: 'PORT_UNAVAILABLE', field: 'port' } }])
})

test.runIf(process.platform === 'linux')('with no command and no display, says so and serves', async () => {
  const { status, child, ended } = await serve([])
  expect(await status('/')).toBe(200)
  child.kill('SIGINT')
  expect((await ended).stderr).toBe('There is no display, so Modelbay opens in a browser instead.\n')
})

async function openFolder({ origin, authorization }: Awaited<ReturnType<typeof serve>>) {
  const sent = request(`${origin}/files`, { method: 'POST', headers: { authorization }, agent: false }).end()
  const [response] = (await once(sent, 'response')) as [IncomingMessage]
  const [line] = await once(
    response.on('error', () => {}),
    'data',
  )
  return { ...JSON.parse(String(line)), release: () => sent.destroy() }
}

test('a file passes through a private folder, under the same guard, and goes when the page lets go', async () => {
  const host = await serve()
  const { origin, authorization } = host
  const { url, path, release } = await openFolder(host)
  const send = (method: string, to: string, headers: Record<string, string> = { authorization }) =>
    fetch(origin + to, { method, headers, ...(method === 'PUT' && { body: 'contents' }) })

  expect((await send('PUT', `${url}a.db`)).status).toBe(204)
  expect(await (await send('GET', `${url}a.db`)).text()).toBe('contents')
  if (process.platform !== 'win32')
    expect([path, `${path}a.db`].map((one) => statSync(one).mode & 0o77)).toEqual([0, 0])
  for (const [method, to] of [
    ['POST', '/files'],
    ['PUT', `${url}b.db`],
    ['GET', `${url}a.db`],
  ] as const) {
    expect((await send(method, to, {})).status).toBe(401)
    expect((await send(method, to, { authorization, origin: 'null' })).status).toBe(403)
  }
  for (const to of [`${url}../../modelbay.db`, `${url}..%2F..%2Fmodelbay.db`, '/files/../modelbay.db'])
    expect(await host.status(to, { authorization })).toBe(404)

  release()
  await expect.poll(() => existsSync(path)).toBe(false)
})

test("the next command sweeps a killed host's files, and spares a running one's", async () => {
  const host = await serve()
  const { path } = await openFolder(host)
  await runBuiltCli(['list'], host.env)
  expect(existsSync(path)).toBe(true)
  host.child.kill('SIGKILL')
  await host.ended
  await runBuiltCli(['list'], host.env)
  expect(existsSync(path)).toBe(false)
})
