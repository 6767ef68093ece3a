import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { gzipSync } from 'node:zlib'
import { afterAll, expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { Network } from '#main/net/network.ts'
import { fetchImage, readImageAddress } from './fetch-image.ts'

const GIF = Buffer.from('GIF89a and the rest')
const seen: { path: string; headers: IncomingHttpHeaders }[] = []
const server = createServer(({ url: path = '', headers }, response) => {
  seen.push({ path, headers })
  if (path === '/image') response.end(GIF)
  else if (path === '/page') response.writeHead(200, { 'content-type': 'image/png' }).end('<html>')
  else if (path === '/huge') response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(26e6)))
  else if (path === '/slow') response.write(GIF)
  else if (path === '/moved') response.writeHead(302, { location: '/image' }).end()
  else if (path === '/loop') response.writeHead(302, { location: '/loop' }).end()
  else if (path === '/away') response.writeHead(302, { location: `http://localhost:${port}/elsewhere` }).end()
  else response.writeHead(404).end()
})
await once(server.listen(0, '127.0.0.1'), 'listening')
const { port } = server.address() as AddressInfo
const origin = `http://127.0.0.1:${port}`
const core = await openTestApp()
afterAll(async () => {
  await core.close()
  server.close().closeAllConnections()
})

test('takes the type from the bytes, follows a redirect within the site, and sends no credentials', async () => {
  const { source } = await core.app.playground.fetchImage(`${origin}/moved`)
  expect(source).toEqual({ media_type: 'image/gif', data: GIF.toString('base64') })
  expect(Object.keys(seen.at(-1)!.headers).filter((name) => /auth|key|cookie/.test(name))).toEqual([])
})

test.each([
  ['/page', 'image_download_not_image'],
  ['/huge', 'image_download_too_large'],
  ['/missing', 'image_download_refused'],
  ['/loop', 'image_redirected'],
  ['/away', 'image_redirected'],
])('%s is refused as %s', async (path, reason) => {
  await expect(core.app.playground.fetchImage(origin + path)).rejects.toMatchObject({
    details: { field: 'url', reason },
  })
  expect(seen.at(-1)?.path).toBe(path)
})

test('gives up on a body that never ends', async () => {
  const network = new Network(core.app.platform, () => core.app.networkSettings.policy())
  const fetching = fetchImage(network, new URL('/slow', origin), new AbortController().signal, 100)
  await expect(fetching).rejects.toMatchObject({ details: { reason: 'image_download_slow' } })
  await network.close()
})

test.each([
  ['not an address', 'image_address_invalid'],
  ['file:///picture.png', 'image_address_invalid'],
  ['https://user:word@example.test/a.png', 'image_address_invalid'],
  ['http://169.254.1.1/a.png', 'image_address_link_local'],
  ['http://[fe80::1]/a.png', 'image_address_link_local'],
])('the address rule refuses %s', (address, reason) => {
  expect(() => readImageAddress(address)).toThrow(
    expect.objectContaining({ details: expect.objectContaining({ reason }) }),
  )
})
