import { expect, test } from '#e2e/support/window/fixture.ts'
import {
  button,
  choose,
  chooseAction,
  connect,
  expectAccessible,
  field,
  heading,
  row,
} from '#e2e/support/window/steps.ts'

test('axe finds nothing in the wizard', async ({ ui, server }) => {
  await expect(heading(ui, 'Add your first provider')).toBeVisible()
  await expectAccessible(ui)

  await choose(ui, 'Custom endpoint')
  await ui.getByText('Advanced').click()
  await expectAccessible(ui)

  await connect(ui, server, { name: 'first' })
  await field(ui, 'contract-model').check()
  await expectAccessible(ui)

  server.script({}, { error: { status: 401 } })
  await button(ui, 'Add and test 1 model').click()
  await expect(button(ui, 'Test again')).toBeVisible()
  await expectAccessible(ui)

  await button(ui, 'Test again').click()
  await expect(ui.getByText('Complete', { exact: true })).toBeVisible()
  await expectAccessible(ui)
})

test('axe finds nothing on the Models page or over it', async ({ ui, seed }) => {
  await seed.model('first')
  await seed.open()
  await expectAccessible(ui)

  await button(ui, 'Actions for first').click()
  await expect(ui.getByRole('menu')).toBeVisible()
  await expectAccessible(ui)
  await ui.keyboard.press('Escape')

  const dialogs = {
    first: () => row(ui, 'first').getByRole('link').click(),
    'Edit first': () => chooseAction(ui, 'first', 'Edit'),
    'Delete first?': () => chooseAction(ui, 'first', 'Delete'),
  }
  for (const [title, open] of Object.entries(dialogs)) {
    await open()
    await expect(heading(ui, title)).toBeVisible()
    await expectAccessible(ui)
    await button(ui, 'Close').or(button(ui, 'Cancel')).first().click()
  }
})

test('axe finds nothing with no models, or in Settings in either language', async ({ ui }) => {
  await button(ui, 'Skip setup').click()
  await expect(ui.getByText('No models yet')).toBeVisible()
  await expectAccessible(ui)

  await ui.getByRole('link', { name: 'Settings' }).click()
  await expect(ui.getByText('Data folder', { exact: true })).toBeVisible()
  await expectAccessible(ui)

  await field(ui, 'Language').selectOption('zh-CN')
  await expect(heading(ui, '设置')).toBeVisible()
  await expectAccessible(ui)
})
