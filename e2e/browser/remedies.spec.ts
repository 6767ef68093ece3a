import { MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import type { Responder } from '#e2e/support/contract-server/server.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import {
  addAndTest,
  button,
  choose,
  connect,
  expectAccessible,
  field,
  heading,
  hold,
  listOf,
  probes,
  row,
  saveAndTest,
} from '#e2e/support/window/steps.ts'

const refusesMaxTokens: Responder = ({ body }) => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
  return 'max_tokens' in body ? { error: { status: 400, message } } : undefined
}

test('a missing /v1 is mended with one click', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first', baseUrl: server.origin })
  await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(`Change the Base URL to ${server.origin}/v1`)
  await expectAccessible(ui)
  await button(ui, 'Apply and test').click()
  await addAndTest(ui)
  await expect(heading(ui, `first/${MODEL_ID} is ready`)).toBeVisible()
  expect(await modelbay('list')).toMatchObject([{ base_url: `${server.origin}/v1`, in_service: true }])
})

test('one click mends a provider’s URL, and another an option of all its models', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  server.respond(refusesMaxTokens)
  await seed.provider('relay', ['one', 'two'], {
    base_urls: { openai_chat_completions: server.origin },
    state: 'untested',
  })
  await seed.open('providers')
  await button(ui, 'Test and enable').click()
  for (const fix of [/Change the Base URL/, /max_completion_tokens/]) {
    await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(fix)
    await button(ui, 'Apply and test').click()
  }
  await expect(ui.getByText('2 passed')).toBeVisible()
  expect(await modelbay('provider', 'list')).toMatchObject([
    { name: 'relay', models: [{ in_service: true }, { in_service: true }] },
  ])
})

test('a mistyped model id is not offered for mending until it is known whether its name follows', async ({
  ui,
  server,
}) => {
  server.respond(({ body }) => (body.model === 'contract-modle' ? { error: { status: 404 } } : undefined))
  const release = await hold(ui, 'fleet/history')
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui, 'contract-modle')
  await expect(button(ui, `Use ${MODEL_ID}`)).toBeDisabled()
  release()
  await button(ui, `Use ${MODEL_ID}`).click()
  await expect(heading(ui, `first/${MODEL_ID} is ready`)).toBeVisible()
})

for (const message of ['The model `contract-modle` does not exist', 'Not found']) {
  test(`an unknown model is mended with one click after "${message}"`, async ({ ui, server, modelbay }) => {
    server.respond(({ body }) => (body.model === 'contract-modle' ? { error: { status: 404, message } } : undefined))
    await choose(ui, 'Custom endpoint')
    await connect(ui, server, { name: 'first' })
    await addAndTest(ui, 'contract-modle')
    await button(ui, `Use ${MODEL_ID}`).click()
    await expect(heading(ui, `first/${MODEL_ID} is ready`)).toBeVisible()
    expect(await modelbay('list')).toMatchObject([{ model: MODEL_ID, in_service: true }])
  })
}

test('a name follows a corrected id only if it was automatic and the model never passed', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.model(MODEL_ID)
  await seed.open()
  server.respond(({ body }) => (body.model === 'contract-modle' ? { error: { status: 404 } } : undefined))
  await modelbay('add-from', MODEL_ID, 'contract-modle')
  await button(ui, 'Test contract-modle').click()
  await row(ui, 'contract-modle').getByRole('link').click()
  await button(ui, `Use ${MODEL_ID}`).click()
  await expect(heading(ui, `${MODEL_ID}-2`)).toBeVisible()
  await expect(probes(ui)).toHaveText([/Passed/, /Passed/, /Passed/])

  await modelbay('edit', `${MODEL_ID}-2`, '--option', 'stream_only=true')
  await expect(probes(ui)).toHaveText([/Untested/, /Untested/, /Untested/])
  await button(ui, 'Edit').click()
  await field(ui, 'Model ID').pressSequentially('-mini')
  await expect(field(ui, 'Name')).toHaveValue(`${MODEL_ID}-2`)
})

test('a fix that was found by another process is offered too', async ({ ui, server, seed, modelbay }) => {
  await seed.model('first')
  await seed.open()
  server.respond(refusesMaxTokens)
  await expect(modelbay('verify', 'first')).rejects.toThrow()
  await row(ui, 'first').getByRole('link').click()
  await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(/max_completion_tokens/)
})

test('a server that wants a key leads to the key, before and after it is saved', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Local server')
  await field(ui, 'Base URL').fill(server.baseUrl('openai_chat_completions'))
  await button(ui, 'Show models').click()
  await button(ui, 'Enter an API key').click()
  await ui.keyboard.insertText(`Bearer ${TEST_KEY}`)
  await ui.keyboard.press('Enter')
  await addAndTest(ui)
  await button(ui, 'Go to Models').click()

  await modelbay('provider', 'edit', '127.0.0.1', '--no-key')
  await ui.getByRole('link', { name: 'Providers' }).click()
  await button(ui, 'Test and enable').click()
  await button(ui, 'Enter an API key').click()
  await expect(field(ui, 'API key')).toBeFocused()
  await ui.keyboard.insertText(`API_KEY="${TEST_KEY}"`)
  await ui.keyboard.press('Enter')
  await expect.poll(() => modelbay('list')).toMatchObject([{ key_count: 1, trust_status: 'verified' }])
})

test('a refused token field is mended from the editor, which keeps what was typed', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  server.respond(refusesMaxTokens)
  await seed.open('models/new/custom')
  await saveAndTest(ui, server, { name: 'first' })
  await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(
    'Send the token limit as max_completion_tokens',
  )
  await button(ui, 'Edit').click()
  await field(ui, 'Name').fill('renamed')
  await button(ui, 'Apply and test').click()
  await expect(probes(ui)).toHaveText([/Passed/, /Passed/, /Passed/])
  await expect
    .poll(() => modelbay('list'))
    .toMatchObject([
      { name: 'renamed', trust_status: 'verified', protocol_options: { token_field: 'max_completion_tokens' } },
    ])
})

test('the detail panel applies a suggestion without ending service', async ({ ui, server, seed, modelbay }) => {
  await seed.model('first')
  await seed.open()
  server.respond(refusesMaxTokens)
  await row(ui, 'first').getByRole('link').click()
  await button(ui, 'Test').click()
  await expect(button(ui, 'Apply and test')).toBeVisible()
  await expectAccessible(ui)
  await button(ui, 'Apply and test').click()
  await expect
    .poll(() => modelbay('list'))
    .toMatchObject([{ is_default: true, protocol_options: { token_field: 'max_completion_tokens' } }])
})

test('the endpoint’s words show only on request, as text and without the key', async ({ ui, server }) => {
  server.script(listOf([MODEL_ID]), { error: { status: 400, message: `<b>Teapot</b> for ${TEST_KEY}` } })
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui)
  const fold = ui.getByText('The endpoint’s response')
  await expect(fold).toBeVisible()
  expect(await ui.content()).not.toContain('Teapot')
  await fold.click()
  await expect(ui.getByText('<b>Teapot</b>')).toBeVisible()
  expect(await ui.content()).not.toContain(TEST_KEY)
  await expectAccessible(ui)
})

test('an editor that is open when a test fails points at the field, without taking the focus', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  const { id } = await seed.model('first', { model: 'contract-modle', state: 'untested' })
  await seed.open(`models/edit/${id}`)
  await field(ui, 'Name').fill('second')
  server.respond(({ method }) => (method === 'POST' ? { error: { status: 404, message: 'Not found' } } : undefined))
  await expect(modelbay('verify', 'first')).rejects.toThrow()
  await expect(field(ui, 'Model ID')).toHaveAttribute('aria-invalid', 'true')
  await expect(field(ui, 'Name')).toBeFocused()
})

test('the editor points at the model ID, and not the URL, where the list lacks the ID', async ({
  ui,
  server,
  seed,
}) => {
  server.respond(({ method }) => (method === 'POST' ? { error: { status: 404, message: 'Not found' } } : undefined))
  await seed.open('models/new/custom')
  await saveAndTest(ui, server, { name: 'first', model: 'contract-modle' })
  await expect(probes(ui)).toHaveText([/Failed/, /Failed/, /Failed/])
  await button(ui, 'Edit').click()
  await expect(field(ui, 'Model ID')).toHaveAttribute('aria-invalid', 'true')
  await expect(field(ui, 'Base URL')).not.toHaveAttribute('aria-invalid', 'true')
})

test('a page without the secret says to open the printed link', async ({ host }) => {
  test.skip(process.env.MODELBAY_E2E === 'electron', 'The desktop has no link.')
  await host.load()
  await expect(heading(host.page, 'Add your first provider')).toBeVisible()
  await host.page.evaluate(() => localStorage.clear())
  await host.page.reload()
  await expect(host.page.getByRole('main')).toContainText('Open the link that Modelbay printed')
})
