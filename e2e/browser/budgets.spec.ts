import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, field } from '#e2e/support/window/steps.ts'

test('a token gets limits, shows its spend as another process uses it, and is edited', async ({
  ui,
  seed,
  scratch,
}) => {
  await seed.model('priced', { user_facts: { price: { input: 0, output: 100_000 }, context_window: 64_000 } })
  await seed.model('other')
  await seed.open('gateway')
  await expect(ui.locator('pre').last()).toContainText("CLAUDE_CODE_MAX_CONTEXT_TOKENS='64000'")

  await button(ui, 'New access token').click()
  await field(ui, 'Name').fill('agent')
  const budget = field(ui, 'Budget in US dollars')
  await expect(budget).toBeHidden()
  await ui.getByText('Limits:').click()
  await budget.fill('-1')
  await field(ui, 'Expires').fill('30d')
  await field(ui, 'Allow only some models').check()
  await field(ui, 'Allowed models and routes').pressSequentially('pri')
  await ui.keyboard.press('Enter')
  await expect(button(ui, 'Remove priced')).toBeVisible()
  await ui.getByText('Limits:').click()
  await button(ui, 'Create access token').click()
  await expect(ui.getByRole('alert')).toContainText('US dollars above 0')
  await expect(budget).toBeFocused()
  await expectAccessible(ui)
  await budget.fill('1')
  await ui.keyboard.press('Enter')
  const token = await ui.getByRole('group', { name: 'Access token for agent' }).getByRole('code').innerText()
  const row = ui.getByRole('listitem')
  await expect(row).toContainText(/\$0\.00 of \$1\.00 today.*Models: priced.*Expires/)

  await withApp(scratch, async ({ gateway }) => {
    await gateway.listenOn(0)
    const { url } = await gateway.state()
    for (const spent of ['$0.70', '$1.40']) {
      await fetch(`${url}/v1/chat/completions`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: JSON.stringify({ model: 'priced', messages: [{ role: 'user', content: 'Hi' }] }),
      })
      await expect(row).toContainText(`${spent} of $1.00 today`)
    }
  })
  await expect(row).toContainText('Budget spent')
  await expect(ui.getByText('agent has spent $1.40 of its daily budget of $1.00.')).toBeVisible()
  await expectAccessible(ui)

  // An edit that is made elsewhere while the dialog is open survives its Save.
  await button(ui, 'Edit agent').click()
  await withApp(scratch, ({ tokens }) => tokens.edit('default', 'agent', { models: ['other'] }))
  await budget.fill('20')
  await field(ui, 'Period').selectOption('month')
  await field(ui, 'Expires').clear()
  await button(ui, 'Save access token').click()
  await expect(row).toContainText(/\$1\.40 of \$20\.00 this month.*Models: other/)
  await expect(row).not.toContainText('Expires')
})
