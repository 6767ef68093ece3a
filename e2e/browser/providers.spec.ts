import type { Locator, Page } from '@playwright/test'
import { type ContractServer, MODEL_ID, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { expect, test as base } from '#e2e/support/window/fixture.ts'
import {
  addAndTest,
  button,
  choose,
  chooseAction,
  connect,
  expectAccessible,
  field,
  heading,
  hold,
  listOf,
} from '#e2e/support/window/steps.ts'

const CHAT = 'openai_chat_completions'
const CHAT_URL = 'Base URL for OpenAI Chat Completions'
const REFUSED = { error: { status: 401, message: 'Incorrect API key provided' } }

const keyEnding = (hint: string) => `pool-test-key-0123456789-${hint}`
const items = (ui: Page, name: string) => ui.getByRole('list', { name, exact: true }).getByRole('listitem')
const keys = (ui: Page) => items(ui, 'API keys')
const models = (ui: Page) => items(ui, 'Models')
const keysSent = ({ requests }: ContractServer) =>
  new Set(requests.map(({ headers }) => headers.authorization?.slice(-4)))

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

async function replaceKey(ui: Page, hint: string) {
  await button(ui, 'Replace key 1').click()
  await field(ui, 'New API key').fill(keyEnding(hint))
  await ui.keyboard.press('Enter')
}

test('30 models go into service with no id typed, and their key is replaced under an unbroken stream', async ({
  ui,
  server,
  modelbay,
}) => {
  server.script(listOf(Array.from({ length: 30 }, (_, index) => `model-${index}`)))
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'relay', key: keyEnding('aaaa') })
  await field(ui, 'Select all (30)').check()
  await expect(ui.getByText('Sends about 90 small requests.')).toBeVisible()
  await button(ui, 'Add and test 30 models').click()
  await expect(ui.getByText('29 more models are in service.')).toBeVisible({ timeout: 60_000 })
  await expect(ui.getByText('Complete', { exact: true })).toBeVisible()
  // The list, the tests and the first reply.
  expect(server.requests).toHaveLength(1 + 90 + 1)

  const rest = Promise.withResolvers<void>()
  server.script({ answer: { text: 'Ahoy from the old key' }, after: 'Ahoy', wait: rest.promise })
  await button(ui, 'Open Playground').click()
  await expect(field(ui, 'Model')).toBeVisible()
  await field(ui, 'Message').fill('Hello')
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('article')).toContainText('Ahoy')
  const conversation = await ui.evaluate(() => location.hash)

  server.clear()
  await ui.getByRole('link', { name: 'Providers' }).click()
  await replaceKey(ui, 'bbbb')
  await expect(keys(ui)).toHaveText([/bbbb.*Ready/], { timeout: 60_000 })
  await expect(ui.getByRole('region', { name: 'relay' })).toContainText(
    /30 passed.*The change is saved.*30 of 30 in service/,
  )
  expect(server.requests).toHaveLength(30)

  await ui.evaluate((hash) => (location.hash = hash), conversation)
  await expect(ui.getByRole('article')).not.toContainText('old key')
  rest.resolve()
  await expect(ui.getByRole('article')).toContainText('Ahoy from the old key')
  await modelbay('ask', 'Hello', '--model', 'relay/model-17')
  // The question, and the title that the playground gives its conversation.
  await expect.poll(() => server.requests.length).toBe(30 + 2)
  expect(keysSent(server)).toEqual(new Set(['bbbb']))
})

test('a provider is added on its page, with a pool, kinds and a typed id, and what failed is deleted', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.open('providers')
  await expectAccessible(ui)
  await button(ui, 'Add provider').click()
  await choose(ui, 'Custom endpoint')
  await field(ui, 'Base URL').fill(server.baseUrl(CHAT))
  await pasteKeys(field(ui, 'API key'), '123456789'.split(''))
  await expect(field(ui, 'API key')).toHaveAccessibleDescription(/at most 8 API keys/)
  await pasteKeys(field(ui, 'API key'), ['aaaa', 'bbbb'])
  server.script(listOf(['chat', 'text-embedding', 'bge', 'speech']))
  server.respond(({ body }) => (body.model === 'speech' ? { error: { status: 400 } } : undefined))
  await button(ui, 'Show models').click()

  await field(ui, 'Select all (4)').check()
  await expect(field(ui, 'Kind of text-embedding')).toHaveValue('embedding')
  await field(ui, 'Kind of bge').selectOption('embedding')
  await ui.getByRole('searchbox').fill('unlisted')
  await ui.keyboard.press('Enter')
  await expectAccessible(ui)
  expect(await modelbay('provider', 'list')).toEqual([])
  await button(ui, 'Add and test 5 models').dblclick()

  await expect(ui.getByText('4 passed · 1 failed')).toBeVisible()
  await expect(keys(ui)).toHaveText([/aaaa.*Ready/, /bbbb.*Ready/])
  await expect(models(ui).filter({ hasText: 'speech' })).toContainText('Failed')
  await expectAccessible(ui)
  await button(ui, 'Delete the one that did not pass').click()
  await button(ui, 'Delete').click()
  await expect(models(ui)).toHaveCount(4)
  await expect(models(ui).filter({ hasText: 'In service' })).toHaveCount(4)
  await expect(models(ui).filter({ has: ui.getByText('Embedding', { exact: true }) })).toHaveCount(2)
  expect(await modelbay('provider', 'list')).toMatchObject([{ name: '127.0.0.1' }])
})

test('a model is said to be the default only while it is', async ({ ui, server, seed, modelbay }) => {
  await seed.open('providers')
  await button(ui, 'Add provider').click()
  await choose(ui, 'Custom endpoint')
  server.script(listOf(['one']))
  await connect(ui, server, { name: 'relay' })
  await addAndTest(ui, 'one')
  await expect(ui.getByText('relay/one is now the default.')).toBeVisible()

  await modelbay('route', 'set', 'fast', 'relay/one')
  await modelbay('default', 'fast')
  await expect(ui.getByText('is now the default')).toBeHidden()
})

test('a second setup at the same host leads to the provider, whose list marks what it has', async ({
  ui,
  server,
  seed,
}) => {
  await seed.provider('relay')
  await seed.open('providers/new/custom')
  await connect(ui, server, { name: 'relay' })
  await expect(field(ui, 'Name')).toHaveAccessibleDescription(/Another provider has this name/)
  await ui.getByRole('link', { name: 'Add models to it instead' }).click()
  await expect(field(ui, MODEL_ID)).toBeDisabled()
  await addAndTest(ui, 'contract-model-mini')
  await expect(models(ui)).toHaveText([/In service/, /In service/])
})

test('ids that were typed outlast another try at the list', async ({ ui, server, seed }) => {
  await seed.provider('relay')
  await seed.open('providers')
  server.script(REFUSED)
  await button(ui, 'Add models').click()
  await field(ui, 'Type a model ID').fill('unlisted')
  await ui.keyboard.press('Enter')
  await button(ui, 'Try again').click()
  await expect(field(ui, 'contract-model-mini')).toBeVisible()
  await expect(field(ui, 'unlisted')).toBeChecked()
})

test('a pool is grown, watched, trimmed and replaced without leaving service', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.provider('relay', ['one'], { keys: [keyEnding('aaaa')] })
  await seed.open('providers')
  await expect(button(ui, 'Remove key 1')).toBeDisabled()
  await button(ui, 'Add API key').click()
  await field(ui, 'New API key').fill(keyEnding('aaaa'))
  await button(ui, 'Test and add').click()
  await expect(field(ui, 'New API key')).toHaveAccessibleDescription(/already saved, as key 1/)
  await expectAccessible(ui)
  await field(ui, 'New API key').fill(keyEnding('bbbb'))
  await button(ui, 'Test and add').click()
  await expect(keys(ui)).toHaveText([/aaaa.*Ready/, /bbbb.*Ready/])

  server.respond(({ headers }) => (headers.authorization?.endsWith('aaaa') ? REFUSED : undefined))
  await ui.getByRole('link', { name: 'Playground' }).click()
  await field(ui, 'Message').fill('Hello')
  await ui.keyboard.press('Enter')
  await expect(ui).toHaveURL(/#\/playground\/./)
  await ui.getByRole('link', { name: 'Providers' }).click()
  await expect(keys(ui)).toHaveText([/aaaa.*Refused/, /bbbb.*Ready/])
  await expect(ui.getByRole('navigation', { name: 'Providers' })).toContainText('1 API key refused')

  await button(ui, 'Replace all').click()
  await pasteKeys(field(ui, 'API key'), ['cccc', 'dddd'])
  await button(ui, 'Test and replace').click()
  await expect(keys(ui)).toHaveText([/cccc.*Ready/, /dddd.*Ready/])
  await button(ui, 'Remove key 1').click()
  await button(ui, 'Remove key').click()
  await expect(keys(ui)).toHaveText([/dddd/])
  expect(await modelbay('show', 'relay/one')).toMatchObject({ in_service: true, is_default: true })
})

test('a failure names the model and the key, and changes nothing until the user goes on', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.provider('relay', ['one', 'two'])
  await seed.route('fast', ['relay/two'])
  await seed.open('providers')
  server.respond(({ body }) => (body.model === 'two' ? REFUSED : undefined))
  await replaceKey(ui, 'eeee')
  await expect(ui.getByRole('dialog').getByRole('list', { name: 'Failures' })).toContainText(/eeee.*relay\/two/)
  await expect(ui.getByRole('dialog')).toContainText(/Nothing changed.*calls to them fail: fast/)
  await expectAccessible(ui)
  const untouched = { key_hints: ['6789'], in_service: true }
  expect(await modelbay('list')).toMatchObject([untouched, untouched])

  await ui.reload()
  await button(ui, 'Save and take 1 model out of service').click()
  await expect(ui.getByText('1 model was taken out of service: relay/two')).toBeVisible()
  await expect(models(ui)).toHaveText([/one.*In service/, /two.*Unverified/])
  await expect(keys(ui)).toHaveText([/eeee/])
})

test('an edit that every model fails changes nothing, and saving it untested calls to these models fail', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.provider('relay', ['one', 'two'])
  await seed.open('providers')
  const before = await modelbay('list')
  await button(ui, 'Edit').click()
  await field(ui, 'Name').fill('renamed')
  await expect(button(ui, 'Test and replace')).toBeHidden()
  await field(ui, CHAT_URL).fill(`${server.origin}/wrong`)
  await button(ui, 'Test and replace').click()
  await expect(ui.getByRole('dialog')).toContainText(/0 passed · 2 failed.*Nothing changed/)
  await expect(ui.getByText('out of service')).toBeHidden()
  expect(await modelbay('list')).toEqual(before)

  await button(ui, 'Save without testing').click()
  await expect(ui.getByRole('alertdialog')).toContainText(/calls to these models fail.*no default/)
  await button(ui, 'Save anyway').click()
  await expect(heading(ui, 'renamed')).toBeVisible()
  await expect(models(ui)).toHaveText([/Unverified/, /Unverified/])
  await expect(ui.getByText('Nothing changed')).toBeHidden()
})

test('an editor that a link opens has what changed while another page was showing', async ({ ui, seed, modelbay }) => {
  const { id } = await seed.provider('relay')
  await seed.open('settings')
  const readAgain = ui.waitForResponse(
    async (response) => response.url().endsWith('/providers/list') && (await response.text()).includes('renamed'),
  )
  await modelbay('provider', 'edit', 'relay', '--name', 'renamed')
  await readAgain
  await hold(ui, 'providers/list')
  await ui.evaluate((hash) => (location.hash = hash), `#/providers/edit/${id}`)
  await expect(field(ui, 'Name')).toHaveValue('renamed')
})

test('a replacement outlives the page, and its Stop ends no other work', async ({ ui, server, seed }) => {
  await using elsewhere = await startContractServer()
  await seed.provider('relay')
  await seed.provider('second', ['other'], { base_urls: { [CHAT]: elsewhere.baseUrl(CHAT) }, state: 'untested' })
  await seed.open('providers')
  const held = Promise.withResolvers<void>()
  server.script({ end: 'hang' })
  elsewhere.script({ wait: held.promise })
  await replaceKey(ui, 'eeee')
  await button(ui, 'Continue in background').click()
  await ui.getByRole('link', { name: /^second/ }).click()
  await button(ui, 'Test and enable').click()
  await elsewhere.received(0)

  await ui.reload()
  await ui.getByRole('link', { name: /^relay.*Testing a change/ }).click()
  await expect(button(ui, 'Edit')).toBeDisabled()
  await button(ui, 'Stop').click()
  await expect(ui.getByText('Nothing changed.')).toBeVisible()
  await expect(keys(ui)).toHaveText([/6789/])
  held.resolve()
  await expect(ui.getByRole('link', { name: /^second/ })).toContainText('1 of 1 in service')
})

test('a new origin says what must be typed again, and gets nothing that was stored', async ({ ui, server, seed }) => {
  await using moved = await startContractServer({ key: null })
  const base_urls = { [CHAT]: server.baseUrl(CHAT), anthropic_messages: server.origin }
  await seed.provider('relay', ['one'], {
    base_urls,
    keys: [TEST_KEY, keyEnding('bbbb')],
    headers: { 'x-team': 'old' },
  })
  await seed.open('providers')
  await expect(ui.getByRole('definition')).toHaveText([...Object.values(base_urls), 'x-team'])
  await button(ui, 'Edit').click()
  await field(ui, CHAT_URL).fill(moved.baseUrl(CHAT))
  await expect(field(ui, 'Base URL for Anthropic Messages')).toHaveValue(moved.origin)
  await expect(ui.getByText('Enter them again (keys: 2, headers: 1).')).toBeVisible()
  await button(ui, 'Test and replace').click()
  await expect(field(ui, 'API key')).toHaveAttribute('aria-invalid', 'true')
  await expectAccessible(ui)
  expect(moved.requests).toEqual([])

  await field(ui, 'API key').fill(keyEnding('cccc'))
  await field(ui, 'Header value').fill('new')
  await button(ui, 'Test and replace').click()
  await expect(keys(ui)).toHaveText([/cccc.*Ready/])
  expect(keysSent(moved)).toEqual(new Set(['cccc']))
  expect(moved.requests[0]?.headers['x-team']).toBe('new')
})

test('deleting a provider names its models and what depends on them', async ({ ui, seed, modelbay }) => {
  await seed.provider('relay', ['one', 'two'])
  await seed.route('fast', ['relay/two'])
  await seed.token('editor', 'relay/two')
  await seed.open('providers')
  await button(ui, 'Delete provider').click()
  await expect(ui.getByRole('alertdialog')).toContainText(/2 models.*relay\/one, relay\/two.*no default.*fast.*editor/)
  await expectAccessible(ui)
  await button(ui, 'Delete').click()
  await expect(heading(ui, 'No providers yet')).toBeVisible()
  expect(await modelbay('list')).toEqual([])
})

test('the model editor moves a model to another provider with no URL or key, or links to its own', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.provider('relay', ['one', 'two'])
  await seed.provider('second', [], { protocol: 'anthropic_messages', keys: [keyEnding('bbbb')] })
  await seed.open()
  await chooseAction(ui, 'relay/one', 'Edit')
  await expect(field(ui, 'Provider')).toHaveAccessibleDescription(/this model leaves/)
  await ui.getByRole('link', { name: 'Edit the provider to change all 2 models' }).click()
  await expect(heading(ui, 'Edit relay')).toBeVisible()

  await ui.goBack()
  await field(ui, 'Provider').selectOption('second')
  await expect(field(ui, 'API key')).toBeHidden()
  await expect(field(ui, 'API protocol')).toHaveValue('anthropic_messages')
  await expectAccessible(ui)
  server.clear()
  await button(ui, 'Test and replace').click()
  await expect(heading(ui, 'relay/one')).toBeVisible()
  expect(await modelbay('show', 'relay/one')).toMatchObject({
    provider: 'second',
    key_hints: ['bbbb'],
    in_service: true,
  })
  expect(await modelbay('show', 'relay/two')).toMatchObject({ provider: 'relay', in_service: true })
})
