import { capable } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import {
  addAndTest,
  button,
  choose,
  chooseAction,
  connect,
  expectAccessible,
  field,
  heading,
  probes,
  reply,
  row,
  saveAndTest,
} from '#e2e/support/window/steps.ts'

test.beforeEach(({ ui }) => ui.setViewportSize({ width: 900, height: 600 }))

test('an embedding model has one probe, no tuning, and no place in a chat', async ({ ui, server, seed }) => {
  await seed.open('models/new/custom')
  await field(ui, 'API protocol').selectOption('anthropic_messages')
  await expect(field(ui, 'Kind')).toBeHidden()
  await field(ui, 'API protocol').selectOption('openai_chat_completions')
  await ui.getByText('Advanced').click()
  await expect(field(ui, 'Temperature')).toBeVisible()
  await field(ui, 'Kind').selectOption('embedding')
  await expect(field(ui, 'Temperature')).toBeHidden()
  await expectAccessible(ui)

  await saveAndTest(ui, server, { name: 'vectors', kind: 'embedding' })
  await expect(probes(ui)).toHaveText([/Embedding.*Passed/])
  await button(ui, 'Close').click()
  await expect(row(ui, 'vectors')).toContainText(/Embedding.*Verified.*Passed/)
  await expect(button(ui, 'Open Playground')).toBeDisabled()
  await expectAccessible(ui)

  await button(ui, 'Actions for vectors').click()
  await expect(ui.getByRole('menuitem')).toHaveText(['Edit', /^(Enable|Disable)$/, 'Duplicate', /^Add more/, 'Delete'])
  await ui.getByRole('menuitem', { name: 'Edit' }).click()
  await expect(field(ui, 'Name')).toHaveValue('vectors')
  await expect(field(ui, 'Kind')).toBeHidden()
})

test('the optional probes run on request, and missing them never reads as a failed test', async ({
  ui,
  server,
  seed,
}) => {
  await seed.model('first')
  await seed.open()
  server.script(
    {},
    {},
    {},
    { answer: { text: 'I see nothing.' } },
    { answer: { text: 'No PDF.' } },
    { answer: { text: 'I have no tools.' } },
  )
  await chooseAction(ui, 'first', 'Test with image, PDF and tools')
  await expect(row(ui, 'first')).toContainText(/Verified.*In service(.*Passed){3}(.*Not confirmed){3}/)
  await expect(button(ui, 'Actions for first')).toBeInViewport({ ratio: 1 })
  await expectAccessible(ui)

  await row(ui, 'first').getByRole('link').click()
  const optional = ui.getByRole('list', { name: 'Optional capabilities' }).getByRole('listitem')
  await expect(optional).toHaveText([/Image.*Not confirmed/, /PDF.*Not confirmed/, /Tools.*Not confirmed/])
  await expect(ui.getByText('stays verified even if it fails them')).toBeVisible()
  await expectAccessible(ui)

  server.respond(capable)
  await button(ui, 'Test with image, PDF and tools').click()
  await expect(optional).toHaveText([/Image.*Passed/, /PDF.*Passed/, /Tools.*Passed/])
})

test('the wizard ends in the Playground, with its model chosen', async ({ ui, server }) => {
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui)
  await button(ui, 'Open Playground').click()
  await expect(field(ui, 'Model').locator('option:checked')).toHaveText(/^first/)
})

test('the wizard asks no reply of an embedding model', async ({ ui, server }) => {
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui, 'text-embedding')
  await expect(heading(ui, 'first/text-embedding is ready')).toBeVisible()
  await expect(probes(ui)).toHaveText([/Embedding.*Passed/])
  await expect(reply(ui)).toBeHidden()
})
