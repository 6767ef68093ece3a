import type { Page } from '@playwright/test'
import { MODEL_ID } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, expectAccessible, field, finishWizard, row } from '#e2e/support/window/steps.ts'

const MINI = 'contract-model-mini'
const names = (ui: Page) => ui.getByRole('rowheader').getByRole('link')
const progress = (ui: Page) => ui.getByRole('region', { name: 'Progress' })

async function duplicate(ui: Page, name: string) {
  await chooseAction(ui, 'first', 'Duplicate')
  await field(ui, 'Name').fill(name)
  await button(ui, 'Save').click()
  await expect(row(ui, name)).toContainText('Unverified')
}

test.beforeEach(({ ui, server }) => finishWizard(ui, server, 'first'))

test('adds from the list, duplicates, finds, and acts on many with an account of refusals', async ({ ui }) => {
  await chooseAction(ui, 'first', 'Add more from this endpoint')
  await expect(ui.getByRole('checkbox', { name: `${MODEL_ID} Already added` })).toBeDisabled()
  await field(ui, "Search the endpoint's list").fill('MINI')
  await field(ui, 'Select all (1)').and(ui.getByRole('dialog').getByRole('checkbox')).check()
  await button(ui, 'Add 1 model').click()
  await expect(progress(ui)).toContainText('1 passed')
  await button(ui, 'Enable those that passed').click()
  await expect(row(ui, MINI)).toContainText('In service')
  await chooseAction(ui, MINI, 'Disable')
  await expect(row(ui, MINI)).toContainText('Disabled')
  await duplicate(ui, 'copy')

  await button(ui, 'Name').click()
  await expect(names(ui)).toHaveText([MINI, 'copy', 'first'])
  await field(ui, `Select ${MINI}`).press('Space')
  await field(ui, 'Select first').press('Shift+Space')
  await button(ui, 'Enable').click()
  await expect(progress(ui)).toContainText('2 enabled · 1 refused')
  await expect(progress(ui).getByRole('link')).toHaveText(['copy'])
  await expect(row(ui, MINI)).toContainText('In service')
  await expectAccessible(ui)

  // What a search or a filter hides is out of reach, though it was selected.
  await field(ui, 'Search models').fill('mini')
  await button(ui, 'Disable').click()
  await expect(progress(ui)).toContainText('1 disabled')
  await field(ui, 'Search models').clear()
  await field(ui, 'Filter by state').selectOption('out_of_service')
  await expect(names(ui)).toHaveText([MINI, 'copy'])
  await button(ui, 'Delete').click()
  await ui.getByRole('alertdialog', { name: 'Delete 2 models?' }).getByRole('button', { name: 'Delete' }).click()
  await button(ui, 'Clear search and filters').click()
  await expect(names(ui)).toHaveText(['first'])

  await names(ui).click()
  const history = ui.getByRole('region', { name: 'Test history' })
  await history.getByText('Passed').click()
  await expect(history.getByRole('listitem')).toHaveText([/req_\d/, /req_\d/, /req_\d/])
})

test('queued tests outlast a reload, and one button stops them all', async ({ ui, server }) => {
  await duplicate(ui, 'copy')
  server.respond(() => ({ chunks: [new Promise<void>(() => {})] }))
  await field(ui, 'Select first').click()
  await field(ui, 'Select copy').click({ modifiers: ['Shift'] })
  await button(ui, 'Test').click()
  await expect(progress(ui)).toContainText('Testing: 0 of 2')
  await expect(ui.getByRole('row').filter({ hasText: 'Queued' })).toHaveCount(1)
  await ui.reload()
  await button(ui, 'Stop').click()
  await expect(button(ui, 'Test copy')).toBeVisible()
  await expect(button(ui, 'Test first')).toBeVisible()
  await expect(row(ui, 'first')).toContainText('In service')
})

test('a duplicate is stored only when it is saved, and has the keys of its original', async ({ ui, modelbay }) => {
  await chooseAction(ui, 'first', 'Edit')
  await expect(field(ui, 'Name')).toHaveValue('first')
  // As the browser's history can, this goes from one form straight to the other.
  await ui.evaluate(() => (location.hash = location.hash.replace('edit', 'copy')))
  await expect(field(ui, 'Name')).toHaveValue('first-2')
  await button(ui, 'Cancel').click()
  expect(await modelbay('list')).toHaveLength(1)

  await chooseAction(ui, 'first', 'Duplicate')
  await field(ui, 'Model ID').fill(MINI)
  await button(ui, 'Save and test').click()
  await expect
    .poll(() => modelbay('list'))
    .toMatchObject([
      { name: MINI, model: MINI, trust_status: 'verified' },
      { name: 'first', model: MODEL_ID, is_default: true },
    ])
})

test('a bulk test says which model it made the default, and a missing default is pointed out', async ({
  ui,
  modelbay,
}) => {
  await modelbay('add-from', 'first', 'one', 'two')
  await modelbay('remove', 'first')
  await field(ui, 'Select all (2)').check()
  await button(ui, 'Test').click()
  await expect(ui.getByText('one is now the default model.')).toBeVisible()
  await button(ui, 'Enable those that passed').click()
  await button(ui, 'Got it').click()
  await expect(ui.getByText('one is now the default model.')).toBeHidden()

  await chooseAction(ui, 'one', 'Disable')
  await expect(field(ui, 'New default model').locator('option')).toHaveText(['two'])
  await expectAccessible(ui)
  await button(ui, 'Make default').click()
  await expect(row(ui, 'two')).toContainText('Default')
  await expect(ui.getByText('There is no default model.')).toBeHidden()
})
