import type { Page } from '@playwright/test'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, choose, chooseAction, field, finishWizard, probes, saveAndTest } from '#e2e/support/window/steps.ts'

test('switching protocol keeps the typed URL, and previews where requests will go', async ({ ui, server }) => {
  const typed = `${server.origin}/relay`
  await choose(ui, 'Custom endpoint')
  await field(ui, 'Base URL').fill(typed)
  await field(ui, 'Model ID').fill('m')
  for (const [protocol, path] of [
    ['anthropic_messages', '/v1/messages'],
    ['gemini_generate_content', '/v1beta/models/m:generateContent'],
    ['openai_responses', '/responses'],
    ['openai_chat_completions', '/chat/completions'],
  ] as const) {
    await field(ui, 'API protocol').selectOption(protocol)
    await expect(field(ui, 'Base URL')).toHaveAccessibleDescription(`Requests go to ${typed}${path}`)
    await expect(field(ui, 'Base URL')).toHaveValue(typed)
  }
})

/** Every label and every choice in the form, for each protocol. */
async function choicesOn(ui: Page) {
  await expect(field(ui, 'API protocol').locator('option')).toHaveCount(PROTOCOL_IDS.length)
  const choices = []
  for (const protocol of PROTOCOL_IDS) {
    await field(ui, 'API protocol').selectOption(protocol)
    await expect(ui.locator(`[name="options.${protocol}.auth_header"]`)).toBeAttached()
    const texts = await ui.locator('form').locator('label, option').allTextContents()
    // The kind is chosen once, when a model is added.
    choices.push(texts.filter((text) => !['Kind', 'Chat', 'Embedding'].includes(text)))
  }
  return choices
}

test('the wizard and the editor offer the same choices', async ({ ui, server }) => {
  await choose(ui, 'Custom endpoint')
  const inWizard = await choicesOn(ui)
  expect(new Set(inWizard.map(String)).size).toBe(PROTOCOL_IDS.length)
  await saveAndTest(ui, server, { name: 'first' })
  await button(ui, 'Go to Models').click()

  await chooseAction(ui, 'first', 'Edit')
  expect(await choicesOn(ui)).toEqual(inWizard)
})

test('Test and replace changes nothing until the draft passes', async ({ ui, server, modelbay }) => {
  const draftProbes = ui.getByRole('list', { name: 'Test of the change' }).getByRole('listitem')
  await finishWizard(ui, server, 'first')
  await chooseAction(ui, 'first', 'Edit')
  await field(ui, 'Model ID').fill('contract-model-mini')
  await field(ui, 'Name').fill('renamed')
  await expect(ui.getByText('Saving takes first out of service.')).toBeVisible()

  server.respond(({ stream }) => (stream ? { chunks: [new Promise<void>(() => {})] } : undefined))
  await button(ui, 'Test and replace').click()
  await expect(draftProbes).toHaveText([/Passed/, /Testing/, /Waiting/])
  await button(ui, 'Stop test').click()
  await expect(ui.getByText('Stopped. Nothing changed, and first still serves.')).toBeVisible()

  const message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
  server.respond(({ body }) => ('max_tokens' in body ? { error: { status: 400, message } } : undefined))
  await button(ui, 'Test and replace').click()
  await expect(ui.getByText('The test failed. Nothing changed, and first still serves.')).toBeVisible()
  expect(await modelbay('show', 'first')).toMatchObject({ config_revision: 1, in_service: true })

  await button(ui, 'Apply and test').click()
  await expect(probes(ui)).toHaveText([/Passed/, /Passed/, /Passed/])
  expect(await modelbay('show', 'renamed')).toMatchObject({
    model: 'contract-model-mini',
    protocol_options: { token_field: 'max_completion_tokens' },
    in_service: true,
    is_default: true,
  })
})
