import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, expectAccessible, field, heading, row } from '#e2e/support/window/steps.ts'

test('a route is built by keyboard, names who answered, and is asked again on a retry', async ({
  ui,
  seed,
  modelbay,
}) => {
  await seed.provider('acme', [])
  await seed.model('main', { state: 'tested' })
  await seed.model('spare', { protocol: 'anthropic_messages' })
  await seed.open('models/routes')
  await button(ui, 'Add route').click()
  await field(ui, 'Name').fill('main')
  for (const query of ['spa', 'main']) {
    await field(ui, 'Add a member').fill(query)
    await ui.keyboard.press('Enter')
  }
  const members = ui.getByRole('dialog').getByRole('listitem')
  await button(ui, 'Move spare down').press('Enter')
  await expect(members).toHaveText([/^1mainSkipped/, /^2spare.+ · Anthropic/])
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

test('the route editor says which models it would skip, and offers them last', async ({ ui, seed }) => {
  await seed.provider('acme', [])
  await seed.model('main')
  await seed.model('draft', { state: 'untested' })
  await seed.open('models/routes')
  await button(ui, 'Add route').click()
  await field(ui, 'Add a member').click()
  await expect(ui.getByRole('option')).toHaveText(['main · acme', 'draft · acme · Unverified'])
  await ui.getByRole('option', { name: 'draft' }).click()
  await expect(ui.getByRole('dialog').getByRole('listitem')).toHaveText([/^1draftSkipped/])
})

test('deleting or ending the service of a model or route first names what depends on it', async ({ ui, seed }) => {
  await seed.model('main')
  await seed.route('steady', ['main'])
  await seed.open()
  await chooseAction(ui, 'main', 'Delete')
  await expect(ui.getByRole('alertdialog')).toContainText(/no default model.*calls to them fail: steady\./)
  await expectAccessible(ui)
  await button(ui, 'Cancel').click()

  await seed.token('editor', 'steady')
  await chooseAction(ui, 'main', 'Edit')
  await field(ui, 'Model ID').fill('another-model')
  await ui.keyboard.press('Tab')
  await expect(ui.getByRole('dialog')).toContainText(/fail: steady\..*fail: editor\./)
  await button(ui, 'Cancel').click()

  await ui.getByRole('tab', { name: 'Routes' }).click()
  await button(ui, 'Delete steady').click()
  await expect(ui.getByRole('alertdialog')).toContainText(/a model mapping that stops working.*: editor\./)
})

test('every screen agrees on a route that is the default, until it is emptied and deleted', async ({ ui, seed }) => {
  const visit = (name: string) => ui.getByRole('navigation').getByRole('link', { name, exact: true }).click()
  const routes = ui.getByRole('list', { name: 'Routes' })
  await seed.model('main')
  await seed.model('spare')
  await seed.route('steady', ['spare'])
  await seed.open('models/routes')
  await button(ui, 'Make steady the default').click()
  await expect(routes).toContainText('steadyDefault')
  await expectAccessible(ui)

  await visit('Playground')
  await expect(field(ui, 'Model')).toHaveValue('steady')
  await visit('Gateway')
  await expect(field(ui, 'Model or route').locator('option:checked')).toHaveText(/^default · .*steady$/)
  await visit('Models')
  await expect(ui.getByText('Calls that name no model go to the route steady.')).toBeVisible()
  await expect(row(ui, 'main')).not.toContainText('Default')
  await expect(ui.getByText('There is no default model.')).toBeHidden()

  await chooseAction(ui, 'spare', 'Delete')
  await expect(ui.getByRole('alertdialog')).toContainText('Without steady there is no default')
  await ui.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click()
  await expect(ui.getByText('The default route, steady, has no member in service.')).toBeVisible()
  await visit('Gateway')
  await expect(field(ui, 'Model or route').locator('option')).toHaveText([/^main/])

  await seed.route('other', ['main'])
  await seed.open('models/routes')
  await button(ui, 'Delete steady').click()
  await button(ui, 'Delete route').click()
  await expect(ui.getByText('There is no default model.')).toBeVisible()
  await field(ui, 'New default').selectOption({ label: 'other · Route' })
  await button(ui, 'Make default').click()
  await expect(routes).toContainText('otherDefault')
})
