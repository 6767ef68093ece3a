import { GREETING } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, field } from '#e2e/support/window/steps.ts'

const PROMPT = 'Fix <b>the build</b>'

test('a captured call is read, compared, copied, sent to another model and deleted', async ({
  ui,
  scratch,
  seed,
  modelbay,
}) => {
  await seed.model('work')
  await seed.model('other', { protocol: 'anthropic_messages' })
  const token = await seed.token('agent')
  await seed.open('activity')
  await button(ui, 'Capture').click()
  await ui.getByRole('switch').click()
  await expect(ui.getByRole('switch')).toBeChecked()
  await ui.keyboard.press('Escape')
  await expect(ui.getByRole('region', { name: 'Capture', exact: true })).toContainText('all access tokens until')

  const call_id = await withApp(scratch, async ({ gateway }) => {
    await gateway.listenOn(0)
    const send = async (system: string) => {
      const response = await fetch(`${(await gateway.state()).url}/v1/messages`, {
        method: 'POST',
        headers: { 'x-api-key': token, 'content-type': 'application/json' },
        body: JSON.stringify({ model: 'work', max_tokens: 99, system, messages: [{ role: 'user', content: PROMPT }] }),
      })
      await response.text()
      return response.headers.get('x-modelbay-call-id')
    }
    await send('You are an agent. It is 14:02.')
    return send('You are an agent. It is 14:07.')
  })
  expect(await modelbay('capture', 'curl', call_id!)).toMatchObject({ command: expect.stringContaining(PROMPT) })
  await seed.open(`activity/calls/call=${call_id}`)
  const captured = ui.getByRole('region', { name: 'Prompt and reply' })
  await expect(captured.getByRole('region', { name: 'Conversation' })).toContainText(`${PROMPT}Reply${GREETING}`)
  await expect(captured.getByRole('region', { name: 'Raw' })).toContainText('"max_tokens": 99')
  await expect(captured.locator('mark')).toHaveText(['2.', '7.'])
  await field(ui, 'Body to show').selectOption('Request 1 to the endpoint')
  await expect(captured.getByRole('region', { name: 'Raw' })).toContainText('contract-model')
  await expectAccessible(ui)

  await button(ui, 'Copy as curl').click()
  await expect(ui.getByRole('dialog', { name: 'Copy as curl' })).toContainText('x-api-key: $MODELBAY_TOKEN')
  await ui.keyboard.press('Escape')
  await button(ui, 'Open in the playground').click()
  await expect(ui.getByRole('dialog', { name: 'Open in the playground' })).toContainText('max_output_tokens')
  await field(ui, 'Model or route').selectOption('other')
  await button(ui, 'Send').click()
  await expect(ui.getByRole('article', { name: 'other', exact: true })).toContainText(GREETING)

  await button(ui, 'Stop capturing').click()
  await expect(button(ui, 'Stop capturing')).toBeHidden()
  await seed.open('activity')
  await button(ui, 'Capture').click()
  await button(ui, 'Delete captured calls').click()
  await expect(ui.getByText('0 calls captured.').first()).toBeVisible()
})

test('the sign follows the command line, and goes when capture ends by itself', async ({ ui, seed, modelbay }) => {
  await seed.token('agent')
  await seed.open('gateway')
  await expect(modelbay('capture', 'on', '--for', '2d')).rejects.toMatchObject({
    stdout: expect.stringContaining('24 hours'),
  })
  expect(await modelbay('capture', 'on', '--token', 'agent')).toMatchObject({ on: true, token: 'agent' })
  const sign = ui.getByRole('region', { name: 'Capture', exact: true })
  await expect(sign).toContainText('replies of agent until')
  await modelbay('capture', 'on', '--for', '1s')
  await expect(sign).toBeHidden()
  expect(await modelbay('capture')).toEqual({ on: false, until: null, token: null, calls: 0 })
})
