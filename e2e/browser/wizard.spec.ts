import { join } from 'node:path'
import { GREETING, MODEL_ID, PROTOCOL_IDS, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { giveFile } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, choose, field, heading, probes, reply, row, saveAndTest } from '#e2e/support/window/steps.ts'

const ALL_PASSED = [/Text.*Passed/, /Stream.*Passed/, /JSON.*Passed/]

for (const protocol of PROTOCOL_IDS) {
  test(`leads from an empty store to a streamed reply on ${protocol}`, async ({ ui, server }) => {
    const rest = Promise.withResolvers<void>()
    server.script({}, {}, {}, { answer: { text: 'Ahoy <b>there</b>' }, after: 'Ahoy', wait: rest.promise })
    await choose(ui, 'Custom endpoint')
    await saveAndTest(ui, server, { name: 'first', protocol })

    await expect(heading(ui, 'first is ready')).toBeVisible()
    await expect(probes(ui)).toHaveText(ALL_PASSED)
    await expect(reply(ui)).toContainText(/Ahoy$/)
    rest.resolve()
    await expect(reply(ui)).toContainText('Ahoy <b>there</b>')
    await expect(ui.getByText('Tokens: 11 in · 7 out')).toBeVisible()
    expect(server.requests).toMatchObject(Array(4).fill({ protocol, refusal: undefined }))

    await button(ui, 'Go to Models').click()
    await expect(row(ui, 'first')).toContainText(/Default.*Verified.*In service/)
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

test('keeps the form after a failed test, points at the key, and passes once it is mended', async ({
  ui,
  server,
  modelbay,
}) => {
  await choose(ui, 'Custom endpoint')
  await saveAndTest(ui, server, { name: 'first', key: 'wrong-key-9876543210' })
  await expect(probes(ui)).toHaveText([/Failed/, /Failed/, /Failed/])
  await expect(field(ui, 'API key')).toHaveAccessibleDescription(/The endpoint wants a valid key/)
  await expect(field(ui, 'Base URL')).toHaveValue(server.baseUrl('openai_chat_completions'))
  await expect(ui.locator('body')).not.toContainText('wrong-key')

  await field(ui, 'API key').fill(TEST_KEY)
  await button(ui, 'Save and test').click()
  await expect(reply(ui)).toContainText(GREETING)
  expect(await modelbay('list')).toMatchObject([{ name: 'first', in_service: true }])
})

test('refuses an invalid Base URL at its field, and saves nothing', async ({ ui, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await field(ui, 'Base URL').fill('ftp://127.0.0.1/v1')
  await field(ui, 'API key').fill(TEST_KEY)
  await field(ui, 'Model ID').fill(MODEL_ID)
  await button(ui, 'Save and test').click()
  await expect(field(ui, 'Base URL')).toHaveAttribute('aria-invalid', 'true')
  await expect(field(ui, 'Base URL')).toBeFocused()
  await expect(field(ui, 'API key')).toHaveValue(TEST_KEY)
  expect(await modelbay('list')).toEqual([])
})

test('loses nothing to a reload during a test or a reply', async ({ ui, server }) => {
  const [probe, rest] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  server.script({}, { wait: probe.promise }, {}, { after: 'Hello', wait: rest.promise })
  await choose(ui, 'Custom endpoint')
  await saveAndTest(ui, server, { name: 'first' })
  const midway = [/Passed/, /Testing/, /Waiting/]
  await expect(probes(ui)).toHaveText(midway)

  await ui.reload()
  await expect(probes(ui)).toHaveText(midway)
  await expect(field(ui, 'Name')).toHaveValue('first')
  probe.resolve()
  await expect(reply(ui)).toContainText(/Hello$/)

  await ui.reload()
  await expect(reply(ui)).toContainText(/Hello$/)
  rest.resolve()
  await expect(reply(ui)).toContainText(GREETING)
  expect(server.requests).toHaveLength(4)
})

test('closes the connection when a test is stopped', async ({ ui, server, modelbay }) => {
  server.script({ end: 'hang' })
  await choose(ui, 'Custom endpoint')
  await saveAndTest(ui, server, { name: 'first' })
  const request = await server.received(0)
  await button(ui, 'Stop test').click()
  await request.closed
  await expect(button(ui, 'Save and test')).toBeEnabled()
  expect(await modelbay('show', 'first')).toMatchObject({
    trust_status: 'unverified',
    verification_attempt_status: 'failed',
    verification_attempt_error_code: 'MODEL_CANCELLED',
  })
  expect(server.requests).toHaveLength(1)
})

test('the first screen restores a backup, and then shows its models', async ({ ui, server, scratch, modelbay }) => {
  const file = join(scratch.home, 'earlier.db')
  const endpoint = ['--protocol', 'chat', '--base-url', server.baseUrl('openai_chat_completions')]
  await expect(heading(ui, 'Add your first model')).toBeVisible()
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
