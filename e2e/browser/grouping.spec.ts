import type { Page } from '@playwright/test'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, chooseAction, expectAccessible, field, heading, row } from '#e2e/support/window/steps.ts'
import { callOf } from '#e2e/support/window/traffic.ts'

/** The headings and the models, from top to bottom. */
const outline = (ui: Page) => ui.getByRole('table').locator('h2, th[scope=row] a')
const group = (ui: Page, name: string) => ui.getByRole('row').filter({ has: heading(ui, name) })
const selection = (ui: Page) => ui.getByRole('region', { name: 'Selected models' })

test.beforeEach(async ({ seed }) => {
  await seed.provider('zeta', ['large'])
  await seed.model('best')
  await seed.provider('acme', ['one', 'two'], { state: 'untested', keys: ['another-key'] })
  await seed.open()
})

test('models stand under their providers, in any order and through a search', async ({ ui, server }) => {
  await expect(outline(ui)).toHaveText(['acme', 'acme/one', 'acme/two', 'zeta', 'best', 'zeta/large'])
  await expect(group(ui, 'zeta')).toContainText(`${new URL(server.origin).host}2 models · 2 in service`)
  await expect(ui.getByRole('table')).toHaveAttribute('aria-rowcount', '7')
  await expect(row(ui, 'best')).toHaveAttribute('aria-rowindex', '6')
  await expectAccessible(ui)

  await button(ui, 'Name').click()
  await button(ui, 'Name').click()
  await expect(outline(ui)).toHaveText(['zeta', 'zeta/large', 'best', 'acme', 'acme/two', 'acme/one'])
  await button(ui, 'zeta').press('Enter')
  await expect(outline(ui)).toHaveText(['zeta', 'acme', 'acme/two', 'acme/one'])
  await expect(button(ui, 'zeta')).toBeFocused()

  await field(ui, 'Search models').fill('zeta best')
  await expect(outline(ui)).toHaveText(['zeta', 'best'])
  await expect(group(ui, 'zeta')).toContainText('1 of 2 models')
  await field(ui, 'Search models').clear()
  await expect(button(ui, 'zeta')).toHaveAttribute('aria-expanded', 'false')
  await button(ui, 'Group by provider').click()
  await expect(outline(ui)).toHaveText(['zeta/large', 'best', 'acme/two', 'acme/one'])
})

test('a heading selects its models, collapsed or not, but none that a search hides', async ({ ui }) => {
  await field(ui, 'Select acme/two').click()
  await field(ui, 'Select best').click({ modifiers: ['Shift'] })
  await expect(selection(ui)).toContainText('2 selected')
  await expect(field(ui, 'Select the models of zeta')).toBeChecked({ indeterminate: true })
  await button(ui, 'zeta').click()
  await field(ui, 'Select the models of zeta').click()
  await expect(selection(ui)).toContainText('3 selected')

  await button(ui, 'Clear selection').click()
  await field(ui, 'Search models').fill('large')
  await field(ui, 'Select the models of zeta').check()
  await field(ui, 'Search models').clear()
  await button(ui, 'Disable').click()
  await expect(group(ui, 'zeta')).toContainText('2 models · 1 in service')
})

test('pickers name the provider, but never twice', async ({ ui, seed, scratch }) => {
  const offered = [/^zeta\/large · OpenAI/, /^best · zeta · OpenAI/]
  await seed.open('playground')
  await expect(field(ui, 'Model').locator('option')).toHaveText(offered)
  await seed.open('gateway')
  await expect(field(ui, 'Model or route').locator('option')).toHaveText([/^default/, ...offered])

  await withApp(scratch, ({ callLog }) => callLog.record(callOf({ model_name: 'deleted' })))
  await seed.open('activity')
  await expect(field(ui, 'Model').locator('option')).toHaveText([/^All/, 'best · zeta', 'deleted', 'zeta/large'])
})

test("a heading, a model's detail and its menu lead to the provider", async ({ ui, seed }) => {
  await ui.getByRole('link', { name: 'Open the provider zeta' }).click()
  await expect(ui.getByRole('region', { name: 'zeta' })).toBeVisible()
  await ui.goBack()
  await row(ui, 'best').getByRole('link').click()
  await expect(ui.getByRole('list', { name: 'API keys' })).toHaveText('••••6789Ready')
  await ui.getByRole('dialog').getByRole('link', { name: 'zeta' }).click()
  await expect(ui.getByRole('region', { name: 'zeta' })).toBeVisible()
  await seed.open()
  await chooseAction(ui, 'best', 'Add more from this provider')
  await expect(ui.getByRole('dialog')).toContainText('contract-model-mini')
})
