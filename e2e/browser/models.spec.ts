import { MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, field, probes, row } from '#e2e/support/window/steps.ts'

test.beforeEach(async ({ seed }) => {
  await seed.model('first')
  await seed.open()
})

test('a failed test leaves the model out of every picker', async ({ ui, server, seed }) => {
  await seed.model('broken', { protocol: 'anthropic_messages', state: 'untested' })
  server.script({}, {}, { answer: { text: 'I would rather not.' } })
  await row(ui, 'broken').getByRole('link').click()
  await button(ui, 'Test').click()
  await expect(probes(ui)).toHaveText([/Passed/, /Passed/, /Failed.*MODEL_INVALID_JSON/])
  await expect(button(ui, 'Enable')).toBeDisabled()
  await button(ui, 'Close').click()
  await expect(row(ui, 'broken')).toContainText(/Unverified.*Disabled/)

  await button(ui, 'Actions for broken').click()
  for (const name of ['Enable', 'Make default', 'Try in Playground'])
    await expect(ui.getByRole('menuitem', { name })).toBeDisabled()
  await ui.keyboard.press('Escape')

  await button(ui, 'Open Playground').click()
  await expect(field(ui, 'Model').locator('option')).toHaveText([/^first.*Chat Completions/])
})

test('a row says why when every probe failed for one cause', async ({ ui, server }) => {
  server.respond(() => ({ error: { status: 401 } }))
  await button(ui, 'Test first').click()
  await expect(row(ui, 'first').getByText('The endpoint needs a valid API key.')).toBeVisible()
})

test('a security edit warns first, then takes the model out of service until it passes again', async ({
  ui,
  modelbay,
}) => {
  await chooseAction(ui, 'first', 'Edit')
  await field(ui, 'Model ID').fill('contract-model-mini')
  await expect(ui.getByText('Saving takes first out of service.')).toBeVisible()
  await button(ui, 'Save').click()

  await expect(row(ui, 'first')).toContainText(/Unverified.*Disabled.*Untested/)
  await expect(button(ui, 'Open Playground')).toBeDisabled()
  expect(await modelbay('show', 'first')).toMatchObject({ enabled: false, is_default: false, security_revision: 2 })

  await button(ui, 'Test first').click()
  await expect(row(ui, 'first')).toContainText('Verified')
})

test('a new name keeps the model in service, and the editor never holds its key', async ({ ui }) => {
  await chooseAction(ui, 'first', 'Edit')
  await expect(field(ui, 'API key')).toHaveValue('')
  expect(await ui.content()).not.toContain(TEST_KEY)
  await field(ui, 'Name').fill('<i>renamed</i>')
  await button(ui, 'Save').click()
  await expect(row(ui, '<i>renamed</i>')).toContainText(/Default.*Verified.*In service/)
})

test('shows what the command line changes, without a reload', async ({ ui, server, modelbay }) => {
  const endpoint = ['--protocol', 'openai_responses', '--base-url', server.baseUrl('openai_responses')]
  await modelbay('add', 'second', ...endpoint, '--model', MODEL_ID, '--key-env', 'TEST_KEY')
  await expect(row(ui, 'second')).toContainText('Unverified')
  await modelbay('disable', 'first')
  await expect(row(ui, 'first')).toContainText('Disabled')
})

test('Escape closes the model list and leaves the editor open', async ({ ui }) => {
  await chooseAction(ui, 'first', 'Edit')
  await field(ui, 'Model ID').click()
  await expect(ui.getByRole('listbox').getByRole('option')).toHaveText([MODEL_ID, 'contract-model-mini'])
  await ui.keyboard.press('Escape')
  await expect(ui.getByRole('listbox')).toBeHidden()
  await expect(field(ui, 'Model ID')).toBeFocused()
})
