import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { expectAccessible, sendMessage } from '#e2e/support/window/steps.ts'

test('the playground says that a route failed over, and links a failure to its call', async ({ ui, server, seed }) => {
  await seed.model('first')
  await seed.model('second')
  await seed.route('sturdy', ['first', 'second'], { is_default: true })
  await seed.open('playground')
  server.script({ error: { status: 500 } })
  await sendMessage(ui, 'Hi')
  await expect(ui.getByRole('article', { name: 'second' })).toContainText('The route failed over from first.')
  await expectAccessible(ui)

  server.respond(() => ({ error: { status: 400, message: 'The quay is closed' } }))
  await sendMessage(ui, 'Again')
  await expect(ui.getByRole('link', { name: 'See the call' })).toHaveCount(2)
  await ui.getByRole('link', { name: 'See the call' }).last().click()
  await expect(ui).toHaveURL(/#\/activity\/calls\/call/)
})

test('a token whose calls are refused is not shown as connected', async ({ ui, scratch, seed }) => {
  await seed.model('real')
  const headers = { authorization: `Bearer ${await seed.token('editor')}` }
  const ask = (model: string) =>
    withApp(scratch, async ({ gateway }) => {
      await gateway.listenOn(0)
      const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hi' }] })
      await (
        await fetch(`${(await gateway.state()).url}/v1/chat/completions`, { method: 'POST', headers, body })
      ).text()
    })
  await ask('gpt-4o')
  await seed.open('gateway')
  const why = ui.getByRole('link', { name: 'See why in Activity' })
  await expect(why).toHaveAttribute('href', /editor.*failed/)
  await expect(ui.getByRole('listitem')).toContainText('Its calls are failing')

  await ask('real')
  await expect(why).toBeHidden()
})
