import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, row } from '#e2e/support/window/steps.ts'
import { userMessage } from '#shared/neutral.ts'

test('kept mends appear as another process finds them, and can be cleared or made permanent', async ({
  ui,
  server,
  seed,
  scratch,
}) => {
  await ui.setViewportSize({ width: 900, height: 600 })
  await seed.model('picky')
  await seed.open()
  await row(ui, 'picky').getByText('picky', { exact: true }).click()
  const mends = ui.getByRole('region', { name: 'Automatic fixes' })
  await expect(ui.getByRole('region', { name: 'Details' })).toBeVisible()
  await expect(mends).toBeHidden()

  const refusals = {
    stop: 'Argument not supported on this model: stop',
    temperature: 'Only a temperature of 1 is allowed',
    max_tokens: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
  }
  server.respond(({ body }) => {
    const message = Object.entries(refusals).find(([field]) => field in body)?.[1]
    return message ? { error: { status: 400, message } } : undefined
  })
  const request = { messages: [userMessage('Hi')], stop: ['END'], temperature: 0.2, max_output_tokens: 99 }
  await withApp(scratch, ({ client }) => client.generateText({ workspace: 'default' }, request))
  const items = mends.getByRole('listitem')
  await expect(items).toHaveText([/Leave “stop” out/, /“temperature”.*requests like/, /max_completion_tokens/])
  await expectAccessible(ui)

  await items.first().getByRole('button', { name: 'Clear' }).click()
  await expect(items).toHaveCount(2)
  await items.last().getByRole('button', { name: 'Make permanent' }).click()
  await expect(mends).toBeHidden()
  await expect(ui.getByText('"max_completion_tokens"')).toBeVisible()
  await expect(button(ui, 'Disable')).toBeVisible()

  await seed.open('activity')
  await ui.getByRole('table', { name: 'Log' }).getByRole('row').filter({ hasText: 'Command line' }).first().click()
  await expect(ui.getByRole('list', { name: 'Changes to the request' }).last().getByRole('listitem')).toHaveText([
    'Stop sequences were applied by Modelbay, not the endpoint',
    'The output limit was sent under another field name',
    'Left out or changed: temperature',
  ])
})
