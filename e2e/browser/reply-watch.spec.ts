import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, field } from '#e2e/support/window/steps.ts'

test('a cut prompt gets a notice, and an alert that leads to an inspection', async ({ ui, server, seed }) => {
  await seed.model('small')
  await seed.open('playground')
  server.script({ answer: { text: 'At nine.', usage: { input: 2048, output: 3 } } })
  await field(ui, 'Message').fill('The ferry leaves the north quay at nine. '.repeat(1500))
  await field(ui, 'Message').press('Enter')

  await expect(ui.getByRole('article', { name: 'small' })).toContainText('read only part of the prompt')
  const alert = ui.getByRole('alert').filter({ hasText: 'small seems to have cut a long prompt to 2,048 tokens.' })
  await expect(alert).toContainText('Raise the server’s context length')
  await button(alert, 'Inspect').click()
  await expect(ui).toHaveURL(/#\/models\/inspect\/./)
})
