import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { GREETING, MODEL_ID, PROTOCOL_IDS, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { giveFile } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import {
  addAndTest,
  button,
  choose,
  connect,
  field,
  heading,
  listOf,
  probes,
  reply,
  row,
} from '#e2e/support/window/steps.ts'

const FIRST = `first/${MODEL_ID}`
const REFUSED = { error: { status: 401 } }
const tasks = (ui: Page) => ui.getByRole('group', { name: 'Models in this test' }).getByRole('listitem')
const progress = (ui: Page) => ui.getByRole('region', { name: 'Progress' })
const ALL_PASSED = [/Text.*Passed/, /Stream.*Passed/, /JSON.*Passed/]

for (const protocol of PROTOCOL_IDS) {
  test(`leads from an empty store to a streamed reply on ${protocol}`, async ({ ui, server }) => {
    const rest = Promise.withResolvers<void>()
    await choose(ui, 'Custom endpoint')
    await connect(ui, server, { name: 'first', protocol })
    await field(ui, MODEL_ID).check()
    server.script({}, {}, {}, { answer: { text: 'Ahoy <b>there</b>' }, after: 'Ahoy', wait: rest.promise })
    await button(ui, 'Add and test 1 model').click()

    await expect(heading(ui, `${FIRST} is ready`)).toBeVisible()
    await expect(probes(ui)).toHaveText(ALL_PASSED)
    await expect(reply(ui)).toContainText(/Ahoy$/)
    rest.resolve()
    await expect(reply(ui)).toContainText('Ahoy <b>there</b>')
    await expect(ui.getByText('Tokens: 11 in · 7 out')).toBeVisible()
    expect(server.requests.slice(1)).toMatchObject(Array(4).fill({ protocol, refusal: undefined }))

    await button(ui, 'Go to Models').click()
    await expect(row(ui, FIRST)).toContainText(/Default.*Verified.*In service/)
  })

  test(`runs the demo on ${protocol} with no key`, async ({ ui, modelbay }) => {
    await field(ui, 'Demo protocol').selectOption(protocol)
    await choose(ui, 'Try without an account')
    await expect(reply(ui)).toContainText(/scripted demo.*real model\./)
    await expect(ui.getByText('This is a demo.')).toBeVisible()

    expect(await modelbay('list')).toMatchObject([{ api_protocol: protocol, key_status: 'none', is_default: true }])
    expect(await modelbay('ask', 'Hello')).toMatchObject({ text: expect.stringContaining('scripted demo') })
  })
}

test('points at a wrong key, and saves nothing until models are chosen', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first', key: 'wrong-key-9876543210' })
  await expect(field(ui, 'API key')).toHaveAccessibleDescription(/The endpoint needs a valid API key/)
  await expect(ui.locator('body')).not.toContainText('wrong-key')

  await field(ui, 'API key').fill(`-H "Authorization: Bearer ${TEST_KEY}"`)
  await button(ui, 'Show models').click()
  await field(ui, MODEL_ID).check()
  await button(ui, 'Back').click()
  await expect(field(ui, 'Base URL')).toHaveValue(server.baseUrl('openai_chat_completions'))
  expect(await modelbay('provider', 'list')).toEqual([])

  await button(ui, 'Show models').click()
  await addAndTest(ui)
  await expect(reply(ui)).toContainText(GREETING)
  expect(await modelbay('provider', 'list')).toMatchObject([{ name: 'first', models: [{ in_service: true }] }])
})

test('mends a wrong key that only the test reveals, in the same provider', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first', key: 'wrong-key-9876543210' })
  await button(ui, 'Type model IDs instead').click()
  await addAndTest(ui)
  await expect(progress(ui)).toContainText(/1 failed.*needs a valid API key/)
  await expect(button(ui, 'Continue')).toBeDisabled()

  await button(ui, 'Change URL or API key').click()
  await field(ui, 'API key').fill(TEST_KEY)
  await button(ui, 'Save and test').click()
  await expect(reply(ui)).toContainText(GREETING)
  expect(await modelbay('provider', 'list')).toMatchObject([{ name: 'first', models: [{ in_service: true }] }])
})

test('goes on with the models that passed', async ({ ui, server }) => {
  server.respond(({ body }) => (body.model === MODEL_ID ? REFUSED : undefined))
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await field(ui, MODEL_ID).check()
  await field(ui, 'contract-model-mini').check()
  await button(ui, 'Add and test 2 models').click()
  await expect(progress(ui)).toContainText('1 passed · 1 failed')
  await button(ui, 'Continue').click()
  await expect(heading(ui, 'first/contract-model-mini is ready')).toBeVisible()
})

test('refuses an invalid Base URL at its field', async ({ ui, server }) => {
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first', baseUrl: 'ftp://127.0.0.1/v1' })
  await expect(field(ui, 'Base URL')).toHaveAttribute('aria-invalid', 'true')
  await expect(field(ui, 'Base URL')).toBeFocused()
  await expect(field(ui, 'API key')).toHaveValue(TEST_KEY)
  await expect(button(ui, 'Type model IDs instead')).toBeHidden()
})

test('loses nothing to a reload during a test or a reply', async ({ ui, server }) => {
  const [probe, rest] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  server.script(listOf([MODEL_ID]), {}, { wait: probe.promise }, {}, { after: 'Hello', wait: rest.promise })
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui)
  await expect(tasks(ui)).toHaveText([/Testing/])

  await ui.reload()
  await expect(tasks(ui)).toHaveText([/Testing/])
  probe.resolve()
  await expect(reply(ui)).toContainText(/Hello$/)

  await ui.reload()
  await expect(reply(ui)).toContainText(/Hello$/)
  rest.resolve()
  await expect(reply(ui)).toContainText(GREETING)
  expect(server.requests).toHaveLength(5)
})

test('closes the connection when a test is stopped, and can test again', async ({ ui, server }) => {
  server.script(listOf([MODEL_ID]), { end: 'hang' })
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui)
  const request = await server.received(1)
  await button(ui, 'Stop').click()
  await request.closed
  await expect(progress(ui)).toContainText('1 not finished')
  expect(server.requests).toHaveLength(2)
  await button(ui, 'Test again').click()
  await expect(reply(ui)).toContainText(GREETING)
})

test('going back after a failed test leaves no second provider', async ({ ui, server, modelbay }) => {
  server.respond(({ method }) => (method === 'POST' ? REFUSED : undefined))
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui)
  await expect(button(ui, 'Test again')).toBeVisible()
  await button(ui, 'Back').click()
  await choose(ui, 'Custom endpoint')
  await expect(heading(ui, 'Test the models of first')).toBeVisible()

  await button(ui, 'Back').click()
  await ui.reload()
  await expect(ui.getByText('If you choose another provider')).toBeVisible()
  await choose(ui, 'Try without an account')
  await expect(button(ui, 'Go to Models')).toBeVisible()
  expect(await modelbay('provider', 'list')).toMatchObject([{ key_status: 'none', models: [{ in_service: true }] }])
})

test('the first screen restores a backup, and then shows its models', async ({ ui, server, scratch, modelbay }) => {
  const file = join(scratch.home, 'earlier.db')
  const endpoint = ['--protocol', 'chat', '--base-url', server.baseUrl('openai_chat_completions')]
  await expect(heading(ui, 'Add your first provider')).toBeVisible()
  await modelbay('add', 'earlier', ...endpoint, '--model', MODEL_ID, '--no-key')
  await modelbay('backup', file)
  await modelbay('remove', 'earlier')

  await button(ui, 'Restore a backup…').click()
  await giveFile(ui, 'Backup file', file)
  await button(ui, 'Continue').click()
  await button(ui, 'Replace and restore').click()
  await expect(heading(ui, 'Backup restored')).toBeVisible()
  await ui.keyboard.press('Escape')
  await expect(row(ui, 'earlier')).toBeVisible()
})
