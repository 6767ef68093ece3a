import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, field, heading, probes, saveAndTest } from '#e2e/support/window/steps.ts'

test('switching protocol keeps the typed URL, and previews where requests will go', async ({ ui, server, seed }) => {
  const typed = `${server.origin}/relay`
  await seed.open('models/new/custom')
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

test('Test and replace changes nothing until the draft passes', async ({ ui, server, seed, modelbay }) => {
  const draftProbes = ui.getByRole('list', { name: 'Test of the change' }).getByRole('listitem')
  await seed.model('first')
  await seed.open()
  await chooseAction(ui, 'first', 'Edit')
  await field(ui, 'Model ID').fill('contract-model-mini')
  await field(ui, 'Name').fill('renamed')
  await expect(ui.getByText('Saving takes first out of service.')).toBeVisible()

  server.respond(({ stream }) => (stream ? { chunks: [new Promise<void>(() => {})] } : undefined))
  await button(ui, 'Test and replace').click()
  await expect(draftProbes).toHaveText([/Passed/, /Testing/, /Waiting/])
  await button(ui, 'Stop test').click()
  await expect(ui.getByText('Stopped. Nothing changed, and first is still in service.')).toBeVisible()

  const message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
  server.respond(({ body }) => ('max_tokens' in body ? { error: { status: 400, message } } : undefined))
  await button(ui, 'Test and replace').click()
  await expect(ui.getByText('The test failed. Nothing changed, and first is still in service.')).toBeVisible()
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

test('a new model joins a provider with no URL or key, and one with its own takes a pool', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  await seed.provider('relay', [])
  await seed.open('models/new/custom')
  await field(ui, 'Provider').selectOption('relay')
  await field(ui, 'Model ID').click()
  await ui.getByRole('option', { name: 'contract-model-mini' }).click()
  await button(ui, 'Save and test').click()
  await expect(probes(ui)).toHaveText([/Passed/, /Passed/, /Passed/])

  await seed.open('models/new/custom')
  await button(ui, 'Add another API key').click()
  await field(ui, 'Key 2').fill('second-key-0123456789')
  await field(ui, 'At random').check()
  await saveAndTest(ui, server, { name: 'pool' })
  await expect(heading(ui, 'pool')).toBeVisible()
  expect(await modelbay('list')).toMatchObject([
    { provider: 'relay', in_service: true },
    { key_count: 2, key_order: 'random' },
  ])
})
