import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { GREETING } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, turnGatewayOn } from '#e2e/support/window/steps.ts'

const MINE = '{\n  "env": { "ANTHROPIC_AUTH_TOKEN": "my-old-secret" }\n}\n'

test('an agent is connected after a preview, mended, and disconnected', async ({ ui, seed, scratch, modelbay }) => {
  const path = join(scratch.env.HOME, '.claude/settings.json')
  await mkdir(join(path, '..'))
  await writeFile(path, '{}')
  await seed.model('work')
  await seed.open('gateway')
  await turnGatewayOn(ui)
  const toggle = ui.getByRole('switch', { name: 'Claude Code' })
  const dialog = ui.getByRole('dialog')

  await toggle.click()
  await expect(dialog).toContainText('+ env.ANTHROPIC_AUTH_TOKEN = [hidden]')
  await writeFile(path, MINE)
  await button(dialog, 'Connect').click()
  await expect(dialog.getByRole('alert')).toContainText('changed since the preview')
  await expect(dialog).toContainText('- env.ANTHROPIC_AUTH_TOKEN = [hidden]')
  await expectAccessible(ui)
  await button(dialog, 'Connect').click()
  await expect(toggle).toBeChecked()

  await modelbay('token', 'revoke', 'claude')
  await button(ui, 'Connect again').click()
  await expect(dialog).toContainText('Creates the access token claude.')
  await button(dialog, 'Connect').click()
  await expect(dialog).toBeHidden()
  await expect(button(ui, 'Connect again')).toBeHidden()
  const { env } = JSON.parse(await readFile(path, 'utf8'))
  const response = await fetch(`${env.ANTHROPIC_BASE_URL}/v1/messages`, {
    method: 'POST',
    headers: { authorization: `Bearer ${env.ANTHROPIC_AUTH_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'claude-haiku-4-5', max_tokens: 99, messages: [{ role: 'user', content: 'Hi' }] }),
  })
  expect(await response.text()).toContain(GREETING)

  await toggle.click()
  await expect(dialog).toContainText('Revokes the access token claude.')
  await button(dialog, 'Disconnect').click()
  await expect(toggle).not.toBeChecked()
  expect(await readFile(path, 'utf8')).toBe(MINE)
})
