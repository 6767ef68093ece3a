import { MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import type { Responder } from '#e2e/support/contract-server/server.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import {
  button,
  choose,
  chooseAction,
  expectAccessible,
  field,
  finishWizard,
  heading,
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
  await saveAndTest(ui, server, { name: 'first', baseUrl: server.origin })
  await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(`Change the Base URL to ${server.origin}/v1`)
  await expectAccessible(ui)
  await button(ui, 'Apply and test').click()
  await expect(heading(ui, 'first is ready')).toBeVisible()
  expect(await modelbay('list')).toMatchObject([{ base_url: `${server.origin}/v1`, in_service: true }])
})

for (const message of ['The model `contract-modle` does not exist', 'Not found']) {
  test(`an unknown model is mended with one click after "${message}"`, async ({ ui, server, modelbay }) => {
    server.respond(({ body }) => (body.model === 'contract-modle' ? { error: { status: 404, message } } : undefined))
    await choose(ui, 'Custom endpoint')
    await saveAndTest(ui, server, { name: 'contract-modle', model: 'contract-modle' })
    await expect(field(ui, 'Model ID')).toHaveAttribute('aria-invalid', 'true')
    await expect(field(ui, 'Base URL')).not.toHaveAttribute('aria-invalid', 'true')
    await button(ui, `Use ${MODEL_ID}`).click()
    await expect(heading(ui, `${MODEL_ID} is ready`)).toBeVisible()
    expect(await modelbay('list')).toMatchObject([{ model: MODEL_ID, in_service: true }])
  })
}

test('a name follows a corrected id only if it was automatic and the model never passed', async ({
  ui,
  server,
  modelbay,
}) => {
  await finishWizard(ui, server, MODEL_ID)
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

test('a fix that was found by another process is offered too', async ({ ui, server, modelbay }) => {
  await finishWizard(ui, server, 'first')
  server.respond(refusesMaxTokens)
  await expect(modelbay('verify', 'first')).rejects.toThrow()
  await row(ui, 'first').getByRole('link').click()
  await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(/max_completion_tokens/)
})

test('a server that wants a key leads to the key, in the form and in the details', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Local server')
  await field(ui, 'Model ID').fill(MODEL_ID)
  await field(ui, 'Base URL').fill(server.baseUrl('openai_chat_completions'))
  await button(ui, 'Save and test').click()
  await button(ui, 'Enter a key').click()
  await ui.keyboard.insertText(`Bearer ${TEST_KEY}`)
  await ui.keyboard.press('Enter')
  await button(ui, 'Go to Models').click()

  await modelbay('edit', MODEL_ID, '--no-key')
  await expect(modelbay('verify', MODEL_ID)).rejects.toThrow()
  await row(ui, MODEL_ID).getByRole('link').click()
  await button(ui, 'Enter a key').click()
  await ui.getByRole('dialog').locator('[type=password]').fill(`API_KEY="${TEST_KEY}"`)
  await ui.keyboard.press('Enter')
  await expect.poll(() => modelbay('list')).toMatchObject([{ key_count: 1, trust_status: 'verified' }])
})

test('a refused token field is mended from the editor, which keeps what was typed', async ({
  ui,
  server,
  modelbay,
}) => {
  server.respond(refusesMaxTokens)
  await choose(ui, 'Custom endpoint')
  await saveAndTest(ui, server, { name: 'first' })
  await expect(button(ui, 'Apply and test')).toHaveAccessibleDescription(
    'Send the token limit as max_completion_tokens',
  )
  await button(ui, 'Skip setup').click()
  await chooseAction(ui, 'first', 'Edit')
  await field(ui, 'Name').fill('renamed')
  await button(ui, 'Apply and test').click()
  await expect(probes(ui)).toHaveText([/Passed/, /Passed/, /Passed/])
  await expect
    .poll(() => modelbay('list'))
    .toMatchObject([
      { name: 'renamed', trust_status: 'verified', protocol_options: { token_field: 'max_completion_tokens' } },
    ])
})

test('the detail panel applies a suggestion without ending service', async ({ ui, server, modelbay }) => {
  await finishWizard(ui, server, 'first')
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
  server.script({ error: { status: 400, message: `<b>Teapot</b> for ${TEST_KEY}` } })
  await choose(ui, 'Custom endpoint')
  await saveAndTest(ui, server, { name: 'first' })
  const fold = ui.getByText('What the endpoint said')
  await expect(fold).toBeVisible()
  expect(await ui.content()).not.toContain('Teapot')
  await fold.click()
  await expect(ui.getByText('<b>Teapot</b>')).toBeVisible()
  expect(await ui.content()).not.toContain(TEST_KEY)
  await expectAccessible(ui)
})

test('going back after a failed test leaves no second model', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await saveAndTest(ui, server, { name: 'first', key: 'wrong-key-9876543210' })
  await expect(probes(ui)).toHaveText([/Failed/, /Failed/, /Failed/])
  await button(ui, 'Back').click()
  await choose(ui, 'Custom endpoint')
  await expect(field(ui, 'Name')).toHaveValue('first')

  await button(ui, 'Back').click()
  await ui.reload()
  await expect(ui.getByText('Choosing something else deletes it.')).toBeVisible()
  await choose(ui, 'Try without an account')
  await expect(button(ui, 'Go to Models')).toBeVisible()
  expect(await modelbay('list')).toMatchObject([{ key_status: 'none', in_service: true }])
})

test('a page without the secret says to open the printed link', async ({ host }) => {
  test.skip(process.env.MODELBAY_E2E === 'electron', 'The desktop has no link.')
  await host.load()
  await expect(heading(host.page, 'Add your first model')).toBeVisible()
  await host.page.evaluate(() => localStorage.clear())
  await host.page.reload()
  await expect(host.page.getByRole('main')).toContainText('Open the link that Modelbay printed')
})
