import type { Page } from '@playwright/test'
import { MODEL_ID } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, expectAccessible, field, row } from '#e2e/support/window/steps.ts'

const MINI = 'contract-model-mini'
const names = (ui: Page) => ui.getByRole('rowheader').getByRole('link')
const progress = (ui: Page) => ui.getByRole('region', { name: 'Progress', exact: true })
const changes = (ui: Page) => ui.getByRole('region', { name: 'Changes' })

test.beforeEach(async ({ seed }) => {
  await seed.model('first')
  await seed.open()
})

test('finds, and acts on many with an account of refusals', async ({ ui, seed }) => {
  await seed.model(MINI, { model: MINI, state: 'tested' })
  await seed.model('copy', { state: 'untested' })
  await seed.open()
  await button(ui, 'Name').click()
  await expect(names(ui)).toHaveText([MINI, 'copy', 'first'])
  await field(ui, `Select ${MINI}`).press('Space')
  await field(ui, 'Select first').press('Shift+Space')
  await button(ui, 'Enable').click()
  await expect(changes(ui)).toContainText('2 enabled · 1 refused')
  await expect(changes(ui).getByRole('link')).toHaveText(['copy'])
  await expect(row(ui, MINI)).toContainText('In service')
  await expectAccessible(ui)

  // What a search or a filter hides is out of reach, though it was selected.
  await field(ui, 'Search models').fill('mini')
  await button(ui, 'Disable').click()
  await expect(changes(ui)).toContainText('1 disabled')
  await field(ui, 'Search models').clear()
  await field(ui, 'Filter by status').selectOption('out_of_service')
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

test('a queue outlasts a reload, and Stop ends only its own job', async ({ ui, server, seed }) => {
  for (const name of ['second', 'third', 'alone']) await seed.model(name, { state: 'untested' })
  await seed.open()
  const { promise: held, resolve: release } = Promise.withResolvers<void>()
  server.respond(() => ({ wait: held }))
  await button(ui, 'Test alone').click()
  await field(ui, 'Select first').check()
  await button(ui, 'Test').click()
  await expect(progress(ui)).toContainText('Testing: 0 of 1')
  await field(ui, 'Select first').uncheck()
  await field(ui, 'Select second').click()
  await field(ui, 'Select third').click({ modifiers: ['Shift'] })
  await button(ui, 'Test').click()
  const later = ui.getByRole('region', { name: 'Progress of test 2' })
  await expect(later).toContainText('Testing: 0 of 2')
  await expect(button(ui, 'Test')).toBeDisabled()
  await expectAccessible(ui)

  await ui.reload()
  const queued = ui.getByRole('row').filter({ hasText: 'Queued' })
  await expect(queued.getByRole('link')).toHaveText(['second', 'third'])
  await later.getByRole('button', { name: 'Stop' }).click()
  await expect(later).toContainText('0 passed · 2 not finished')
  await expect(queued).toHaveCount(0)
  release()
  await expect(progress(ui)).toContainText('1 passed')
  await expect(row(ui, 'alone')).toContainText('Verified')
  await expect(row(ui, 'second')).toContainText('Unverified')
})

test('each model that passes is enabled, and the summary stays until it is dismissed', async ({ ui, seed }) => {
  await seed.model('good', { state: 'untested' })
  await seed.model('bad', { state: 'untested', keys: ['a-key-that-is-wrong'] })
  await seed.open()
  await field(ui, 'Select all (3)').check()
  await field(ui, 'Enable models as they pass').check()
  await button(ui, 'Test').click()
  await expect(row(ui, 'good')).toContainText('In service')
  await ui.getByRole('link', { name: 'Settings' }).click()
  await seed.open()
  await expect(progress(ui).getByRole('status')).toHaveText('2 passed · 1 failed')
  await expect(progress(ui).getByRole('listitem')).toHaveText([/needs a valid API key.*With key 1 \(…rong\):bad$/])
  await expect(row(ui, 'bad')).toContainText('Disabled')

  await field(ui, 'Select good').check()
  await button(ui, 'Test').click()
  await expect(progress(ui).getByRole('status')).toHaveText('1 passed')
  await button(ui, 'Dismiss').click()
  await expect(progress(ui)).toBeHidden()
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
  seed,
  modelbay,
}) => {
  for (const name of ['one', 'two']) await seed.model(name, { state: 'untested' })
  await modelbay('remove', 'first')
  await expect(names(ui)).toHaveText(['one', 'two'])
  await field(ui, 'Select all (2)').check()
  await button(ui, 'Test').click()
  await expect(ui.getByText('one is now the default model.')).toBeVisible()
  await button(ui, 'Enable those that passed').click()
  await expect(changes(ui)).toContainText('1 enabled')

  await chooseAction(ui, 'one', 'Disable')
  await expect(ui.getByText('one is now the default model.')).toBeHidden()
  await expect(field(ui, 'New default').locator('option')).toHaveText([/^two · /])
  await expectAccessible(ui)
  await button(ui, 'Make default').click()
  await expect(row(ui, 'two')).toContainText('Default')
  await expect(ui.getByText('There is no default model.')).toBeHidden()
})
