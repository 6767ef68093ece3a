import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { promisify } from 'node:util'
import { GREETING } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, heading } from '#e2e/support/window/steps.ts'

const NAME = `it's "$(echo 模型)"`

test('a tool is connected with a snippet, and its token is shown once and revoked', async ({ ui, server, seed }) => {
  await seed.open('gateway')
  await expect(heading(ui, 'No chat model is in service')).toBeVisible()
  await seed.model(NAME)

  const squatter = createServer().listen(0, '127.0.0.1').unref()
  await once(squatter, 'listening')
  const port = String((squatter.address() as AddressInfo).port)
  await field(ui, 'Port').fill(port)
  await ui.getByRole('switch', { name: 'Local gateway' }).press('Space')
  await expect(ui.getByRole('alert')).toContainText('The port is already in use')
  await once(squatter.close(), 'close')
  await button(ui, 'Try again').click()
  await expect(ui.getByText(`http://127.0.0.1:${port}`, { exact: true })).toBeVisible()

  await button(ui, 'New access token').press('Enter')
  await field(ui, 'Name').fill('script')
  await ui.keyboard.press('Enter')
  const token = await ui.getByRole('group', { name: 'Access token for script' }).getByRole('code').innerText()
  await ui.getByRole('tab', { name: 'curl' }).click()
  await field(ui, 'Model or route').selectOption(NAME)
  await expect(ui.getByRole('listitem')).toContainText('Waiting for its first call')
  const snippet = await ui.locator('pre').innerText()
  const runSnippet = async () =>
    (await promisify(execFile)('sh', ['-c', snippet], { env: { PATH: process.env.PATH } })).stdout
  expect(await runSnippet()).toContain(GREETING)
  await expect(ui.getByRole('listitem')).toContainText('Connected')
  await expectAccessible(ui)

  await ui.getByRole('switch', { name: 'Local gateway' }).click()
  await expect(ui.getByRole('listitem')).toContainText('The gateway is not running')
  await expect(ui.getByText('Off', { exact: true })).toBeVisible()
  await ui.getByRole('switch', { name: 'Local gateway' }).click()
  await expect(ui.getByRole('listitem')).toContainText('Connected')
  await expect(ui.getByText('Running', { exact: true })).toBeVisible()
  await field(ui, 'Port').fill('8e3')
  await button(ui, 'Change port').click()
  await expect(field(ui, 'Port')).toHaveAttribute('aria-invalid', 'true')
  const fullWidth = new URL(server.origin).port.replaceAll(/\d/g, (digit) =>
    '０１２３４５６７８９'.charAt(Number(digit)),
  )
  await field(ui, 'Port').fill(fullWidth)
  await button(ui, 'Change port').click()
  await expect(ui.getByRole('alert')).toContainText('The port is already in use')
  expect(await runSnippet()).toContain(GREETING)

  await ui.reload()
  await expect(ui.locator('pre').last()).toContainText('YOUR_TOKEN')
  await expect(ui.getByRole('main')).not.toContainText(token)
  await button(ui, 'Revoke script').click()
  await button(ui, 'Revoke access token').click()
  await expect(ui.getByText('Give each app its own')).toBeVisible()
  await expect(button(ui, 'New access token')).toBeFocused()
  expect(await runSnippet()).toContain('not a valid Modelbay access token')
})
