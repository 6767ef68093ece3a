import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, field, sendMessage } from '#e2e/support/window/steps.ts'

test('each answer keeps its cost, and says when that is an estimate or unknown', async ({ ui, server, seed }) => {
  await seed.model('priced', { user_facts: { price: { input: 100, output: 1000 } } })
  await seed.model('relayed', { model: 'gpt-4o' })
  await seed.model('unpriced')
  await seed.open('playground')
  const ask = async (name: string) => {
    await field(ui, 'Model').selectOption(name)
    await sendMessage(ui, 'Hello')
    return ui.getByRole('article', { name, exact: true }).last()
  }

  await expect(await ask('priced')).toContainText('Cost: $0.0081')
  await expect(await ask('relayed')).toContainText('Cost: <$0.0001 (estimated at list price)')
  await expect(await ask('unpriced')).toContainText('Cost unknown')
  server.script({ answer: { text: ['Halfway', 'there'] }, after: 'Halfway', end: 'hang' })
  const stopped = await ask('priced')
  await expect(stopped).toContainText('Halfway')
  await button(ui, 'Stop').click()
  await expect(stopped).toContainText(/Cost: \$0\.\d+ \(estimated\)/)

  await ui.reload()
  await expect(ui.getByRole('article').first()).toContainText('Cost: $0.0081')
})
