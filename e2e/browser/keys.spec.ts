import type { Locator, Page } from '@playwright/test'
import { MODEL_ID, startContractServer } from '#e2e/support/contract-server/index.ts'
import { expect, test as base } from '#e2e/support/window/fixture.ts'
import { button, choose, chooseAction, expectAccessible, field, row } from '#e2e/support/window/steps.ts'

const keyEnding = (hint: string) => `pool-test-key-0123456789-${hint}`
const keys = (ui: Page) => ui.getByRole('list', { name: 'API keys' }).getByRole('listitem')
const REFUSED = { error: { status: 401, message: 'Incorrect API key provided' } }

/** Its server takes any key, so that a test decides which are good. */
const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async server({}, provide) {
    await using server = await startContractServer({ key: null })
    await provide(server)
  },
})

function pasteKeys(input: Locator, hints: string[]) {
  const lines = `${hints.map(keyEnding).join('\r\n')}\r\n`
  return input.evaluate((element, text) => {
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', text)
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
  }, lines)
}

test('a pool is pasted, grown, watched and trimmed without leaving service', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await field(ui, 'Model ID').fill(MODEL_ID)
  await field(ui, 'Name').fill('pool')
  await field(ui, 'Base URL').fill(server.baseUrl('openai_chat_completions'))
  await pasteKeys(field(ui, 'API key'), '123456789'.split(''))
  await expect(field(ui, 'API key')).toHaveAccessibleDescription(/at most 8 keys/)
  await pasteKeys(field(ui, 'API key'), ['aaaa', 'bbbb'])
  await field(ui, 'At random').check()
  await button(ui, 'Save and test').click()
  await expect(ui.getByText('Complete', { exact: true })).toBeVisible()
  await button(ui, 'Go to Models').click()

  await chooseAction(ui, 'pool', 'Edit')
  await button(ui, 'Add another key').click()
  await expect(field(ui, 'Key 3')).toBeFocused()
  await ui.keyboard.insertText(keyEnding('cccc'))
  await ui.keyboard.press('Enter')
  await expect(keys(ui)).toHaveText([/aaaa.*Ready.*Passed/, /bbbb.*Ready.*Passed/, /cccc.*Ready.*Passed/])

  await button(ui, 'Add key').click()
  await field(ui, 'New key').fill(keyEnding('dddd'))
  await button(ui, 'Test and add').click()
  await button(ui, 'Done').click()
  await button(ui, 'Remove key 2').click()
  await button(ui, 'Remove key').click()
  await expect(keys(ui)).toHaveText([/aaaa.*Passed/, /cccc.*Passed/, /dddd.*Passed/])
  expect(await modelbay('show', 'pool')).toMatchObject({ key_order: 'random', in_service: true, is_default: true })
})

test('a shared key is replaced in every model that passes with the new one', async ({ ui, server, modelbay }) => {
  const endpoint = ['--protocol', 'openai_chat_completions', '--base-url', server.baseUrl('openai_chat_completions')]
  for (const name of ['one', 'two']) await modelbay('add', name, ...endpoint, '--model', name, '--key-env', 'TEST_KEY')
  await modelbay('verify', 'one', '--activate')
  await ui.evaluate(() => (location.hash = '#/models'))
  await row(ui, 'one').getByRole('link').click()
  await expect(keys(ui)).toHaveText([/6789.*Shared by 2 models/])
  await expect(button(ui, 'Remove key 1')).toBeDisabled()

  server.respond(({ body }) => (body.model === 'two' ? REFUSED : undefined))
  await button(ui, 'Replace key 1').click()
  await field(ui, 'New key').fill(keyEnding('eeee'))
  await ui.keyboard.press('Enter')
  const outcomes = ui.getByRole('list', { name: 'Models that take the key' }).getByRole('status')
  await expect(outcomes).toHaveText(['Replaced', 'Failed, nothing changed'])
  await expectAccessible(ui)
  expect(await modelbay('list')).toMatchObject([{ key_hints: ['eeee'], in_service: true }, { key_hints: ['6789'] }])

  server.clear()
  await button(ui, 'Test and replace').click()
  await expect(outcomes).toHaveText(['Replaced', 'Replaced'])
  expect(new Set(server.requests.map(({ body }) => body.model))).toEqual(new Set(['two']))
  await button(ui, 'Done').click()
  await expect(keys(ui)).toHaveText([/eeee.*Shared by 2 models/])
})
