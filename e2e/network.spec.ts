import { CA_FILE, PROXY_LOGIN } from '#e2e/network/servers.ts'
import { expect, test } from '#e2e/window/fixture.ts'
import { button, field } from '#e2e/window/steps.ts'

test('network settings are checked, saved, and never show their credentials again', async ({ ui }) => {
  await button(ui, 'Skip setup').click()
  await ui.getByRole('link', { name: 'Settings' }).click()
  await field(ui, 'Proxy').selectOption('manual')
  await field(ui, 'Proxy address').fill('ftp://127.0.0.1:1080')
  await field(ui, 'User name').fill(PROXY_LOGIN.username)
  await field(ui, 'Password').fill(PROXY_LOGIN.password)
  await field(ui, 'Extra CA file').fill(CA_FILE)
  await button(ui, 'Save').click()
  await expect(field(ui, 'Proxy address')).toHaveAccessibleDescription(/Enter an http, https or socks5 address/)
  await expect(field(ui, 'Proxy address')).toBeFocused()

  await field(ui, 'Proxy address').fill('socks5://127.0.0.1:1080')
  await button(ui, 'Save').click()
  await expect(ui.getByText('It applies from the next request.')).toBeVisible()
  await ui.reload()
  await expect(field(ui, 'Proxy address')).toHaveValue('socks5://127.0.0.1:1080')
  await expect(field(ui, 'Extra CA file')).toHaveAccessibleDescription(/trusted from it: 1/)
  await expect(field(ui, 'Password')).toHaveValue('')

  await field(ui, 'Remove the saved credentials').check()
  await button(ui, 'Save').click()
  await expect(field(ui, 'Password')).toHaveAttribute('placeholder', 'Optional')
})
