import { createServer } from 'node:http'
import { GREETING } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, turnGatewayOn } from '#e2e/support/window/steps.ts'
import { listenOnLoopback } from '#main/net/listen.ts'

test('a web page calls the gateway with a token that names it, and learns nothing without', async ({
  ui,
  seed,
  browser,
}) => {
  const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<title>Site</title>'))
  const origin = await listenOnLoopback(site.unref(), 0)
  await seed.model('main')
  const plain = await seed.token('plain')
  await seed.open('gateway')
  const gateway = await turnGatewayOn(ui)

  await button(ui, 'New access token').click()
  await field(ui, 'Name').fill('site')
  await ui.getByRole('dialog').getByText('Advanced', { exact: true }).click()
  await field(ui, 'Web origins').fill(`${origin}/chat`)
  await button(ui, 'Create access token').click()
  await expect(ui.getByRole('alert')).toContainText('no path or wildcard')
  await field(ui, 'Web origins').fill(`${origin}/, https://chat.example`)
  await button(ui, 'Create access token').click()
  const token = await ui.getByRole('group', { name: 'Access token for site' }).getByRole('code').innerText()
  await expect(ui.getByText(`Allowed web origins: ${origin}, https://chat.example`)).toBeVisible()

  await using page = await browser.newPage()
  const call = (path: string, init: RequestInit) =>
    page.evaluate(
      ([url, options]) => fetch(url, options).then(async (reply) => `${reply.status} ${await reply.text()}`, String),
      [gateway + path, init] as const,
    )
  const ask = (secret: string, model = 'main') =>
    call('/v1/responses', {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, 'content-type': 'application/json', 'x-stainless-os': 'Linux' },
      body: JSON.stringify({ model, input: 'Hi', stream: true }),
    })
  const withoutToken = () =>
    Promise.all([
      ask('wrong'),
      ask(plain),
      call('/v1/models', {}),
      call('/v1/models', { mode: 'no-cors' }),
      call('/v1/responses', { mode: 'no-cors', method: 'POST' }),
    ])
  const nothing = Array(5).fill('TypeError: Failed to fetch')

  await page.goto(origin)
  const streamed = await ask(token)
  expect(streamed).toMatch(/^200 event: response.created/)
  expect(streamed).toContain(GREETING)
  expect(await ask(token, 'unknown')).toMatch(/^404 .*model_not_found/)
  const stored = `/v1/responses/${/resp_\w+/.exec(streamed)?.[0]}`
  expect(await call(stored, { method: 'DELETE', headers: { authorization: `Bearer ${token}` } })).toMatch(/^200 /)
  expect(await withoutToken()).toEqual(nothing)

  await page.goto(origin.replace('127.0.0.1', 'localhost'))
  expect([await ask(token), ...(await withoutToken())]).toEqual([nothing[0], ...nothing])
  site.close().closeAllConnections()
})

test('the gateway listens on one more address by choice, and shows where containers find it', async ({ ui, seed }) => {
  test.skip(process.platform !== 'linux', 'Only Linux answers on all of 127.0.0.0/8.')
  await seed.open('gateway')
  const { port } = new URL(await turnGatewayOn(ui))
  await button(ui, 'Docker and WSL…').click()
  await expect(ui.getByText(`http://host.docker.internal:${port}`)).toBeVisible()
  await expect(ui.getByRole('dialog')).toContainText('plain HTTP')
  await field(ui, 'IP address').fill('docker0')
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('alert')).toContainText("one of this computer's IP addresses")
  await field(ui, 'IP address').fill('127.0.0.2')
  await ui.keyboard.press('Enter')
  const extra = `http://127.0.0.2:${port}`
  await expect(ui.getByText(extra)).toBeVisible()
  await expect(ui.getByText('Not encrypted')).toBeVisible()
  expect((await fetch(`${extra}/v1/models`)).status).toBe(401)
  await expectAccessible(ui)

  await button(ui, 'Docker and WSL…').click()
  await button(ui, 'Remove the extra address').click()
  await expect(ui.getByText(extra)).toBeHidden()
  await expect(fetch(`${extra}/v1/models`)).rejects.toThrow('fetch failed')
})
