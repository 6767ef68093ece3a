import { MODEL_ID } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, expectAccessible, field, finishWizard, heading } from '#e2e/support/window/steps.ts'

const PROTOCOLS = { main: 'openai_chat_completions', spare: 'anthropic_messages' } as const

test('a route is built by keyboard, names who answered, and is asked again on a retry', async ({
  ui,
  server,
  modelbay,
}) => {
  for (const [name, protocol] of Object.entries(PROTOCOLS)) {
    await modelbay(
      'add',
      name,
      '--protocol',
      protocol,
      '--base-url',
      server.baseUrl(protocol),
      '--model',
      MODEL_ID,
      '--key-env',
      'TEST_KEY',
    )
    await modelbay('verify', name)
  }
  await modelbay('enable', 'spare')
  await ui.evaluate(() => (location.hash = '#/models/routes'))
  await button(ui, 'Add route').click()
  await field(ui, 'Name').fill('main')
  for (const query of ['spa', 'main']) {
    await field(ui, 'Add a member').fill(query)
    await ui.keyboard.press('Enter')
  }
  const members = ui.getByRole('dialog').getByRole('listitem')
  await button(ui, 'Move spare down').press('Enter')
  await expect(members).toHaveText([/^1mainSkipped/, /^2spareAnthropic/])
  await expect(button(ui, 'Move spare down')).toBeFocused()
  await button(ui, 'Save route').click()
  await expect(field(ui, 'Name')).toHaveAttribute('aria-invalid', 'true')
  await expectAccessible(ui)
  await field(ui, 'Name').fill('draft')
  await ui.keyboard.press('Enter')
  await button(ui, 'Edit draft').click()
  await field(ui, 'Name').fill('steady')
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('list', { name: 'Routes' })).toHaveText('steadymainSkippedspareIn service')

  await ui.getByRole('link', { name: 'Playground', exact: true }).click()
  await field(ui, 'Model').selectOption({ label: 'steady · Route' })
  await field(ui, 'Message').fill('Hello')
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('article', { name: 'spare' })).toContainText('Anthropic')
  await modelbay('enable', 'main')
  await ui.getByRole('article').getByRole('button', { name: /spare/ }).click()
  await expect(ui.getByRole('article', { name: 'main' })).toContainText('Complete')

  await ui.evaluate(() => (location.hash = '#/models/routes'))
  await button(ui, 'Delete steady').click()
  await button(ui, 'Delete route').click()
  await expect(heading(ui, 'No routes yet')).toBeVisible()
})

test('the route editor says which models it would skip, and offers them last', async ({ ui, server, modelbay }) => {
  await finishWizard(ui, server, 'main')
  await modelbay('duplicate', 'main', 'draft')
  await ui.getByRole('tab', { name: 'Routes' }).click()
  await button(ui, 'Add route').click()
  await field(ui, 'Add a member').click()
  await expect(ui.getByRole('option')).toHaveText(['main', 'draft · Unverified'])
  await ui.getByRole('option', { name: 'draft' }).click()
  await expect(ui.getByRole('dialog').getByRole('listitem')).toHaveText([/^1draftSkipped/])
})

test('deleting or ending the service of a model or route first names what depends on it', async ({
  ui,
  server,
  modelbay,
}) => {
  await finishWizard(ui, server, 'main')
  await modelbay('route', 'set', 'steady', 'main')
  await chooseAction(ui, 'main', 'Delete')
  await expect(ui.getByRole('alertdialog')).toContainText(/no default model.*calls to them fail: steady\./)
  await expectAccessible(ui)
  await button(ui, 'Cancel').click()

  await modelbay('token', 'create', 'editor', '--fallback', 'steady')
  await chooseAction(ui, 'main', 'Edit')
  await field(ui, 'API key').fill('another-key')
  await expect(ui.getByRole('dialog')).toContainText(/fail: steady\..*fail: editor\./)
  await button(ui, 'Cancel').click()

  await ui.getByRole('tab', { name: 'Routes' }).click()
  await button(ui, 'Delete steady').click()
  await expect(ui.getByRole('alertdialog')).toContainText(/no working fallback.*: editor\./)
})
