import { copyFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { CA_FILE, PROXY_LOGIN } from '#e2e/support/network/servers.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, field } from '#e2e/support/window/steps.ts'
import { withApp } from '#e2e/support/window/seed.ts'

test('network settings are checked, saved, and never show their credentials again', async ({ ui, seed }) => {
  await seed.open('settings')
  await field(ui, 'Proxy').selectOption('manual')
  await field(ui, 'Proxy address').fill('ftp://127.0.0.1:1080')
  await field(ui, 'User name').fill(PROXY_LOGIN.username)
  await field(ui, 'Password').fill(PROXY_LOGIN.password)
  await field(ui, 'Extra CA certificate file').fill(CA_FILE)
  await button(ui, 'Save').click()
  await expect(field(ui, 'Proxy address')).toHaveAccessibleDescription(/Enter an http, https or socks5 address/)
  await expect(field(ui, 'Proxy address')).toBeFocused()

  await field(ui, 'Proxy address').fill('socks5://127.0.0.1:1080')
  await button(ui, 'Save').click()
  await expect(ui.getByText('It applies from the next request.')).toBeVisible()
  await ui.reload()
  await expect(field(ui, 'Proxy address')).toHaveValue('socks5://127.0.0.1:1080')
  await expect(field(ui, 'Extra CA certificate file')).toHaveAccessibleDescription(/trusted from this file: 1/)
  await expect(field(ui, 'Password')).toHaveValue('')

  await field(ui, 'Remove the saved credentials').check()
  await button(ui, 'Save').click()
  await expect(field(ui, 'Password')).toHaveAttribute('placeholder', 'Optional')
})

test('a new user name keeps the password, though the CA file has moved', async ({ ui, scratch, seed }) => {
  const ca_file = join(scratch.home, 'ca.pem')
  await copyFile(CA_FILE, ca_file)
  const proxy = { proxy_mode: 'manual', proxy_url: '127.0.0.1:1080', proxy_credentials: PROXY_LOGIN }
  await withApp(scratch, ({ networkSettings }) => networkSettings.update({ ...proxy, ca_file }))
  await rm(ca_file)
  await seed.open('settings')
  await field(ui, 'User name').fill('renamed')
  await button(ui, 'Save').click()
  await expect(ui.getByText('It applies from the next request.')).toBeVisible()
  await expect(ui.getByText('This file has moved')).toBeVisible()
  await withApp(scratch, async ({ networkSettings }) => {
    const policy = await networkSettings.policy()
    expect(await policy.openCredentials()).toEqual({ ...PROXY_LOGIN, username: 'renamed' })
    expect(policy.certificates).toHaveLength(1)
  })
})
