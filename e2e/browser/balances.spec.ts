import { startJsonServer } from '#e2e/support/json-server.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field } from '#e2e/support/window/steps.ts'

test("a provider's balance is asked for only on request, and the command line agrees", async ({
  ui,
  seed,
  modelbay,
}) => {
  using server = await startJsonServer(() => ({ data: { available_balance: 49.58894 } }))
  await seed.provider('kimi', [], { preset: 'moonshot', base_urls: { openai_chat_completions: `${server.origin}/v1` } })
  await seed.open('providers')
  await expect(button(ui, 'Check balance')).toBeVisible()
  expect(server.requests).toEqual([])
  await button(ui, 'Check balance').dblclick()
  await expect(ui.getByText('$49.59 left on the account')).toBeVisible()
  await expectAccessible(ui)
  expect(await modelbay('provider', 'balance', 'kimi')).toMatchObject([{ balances: [{ remaining: 49.58894 }] }])
})

test('a currency is saved only with a rate of its own', async ({ ui, seed, modelbay }) => {
  await modelbay('currency', 'eur', '0,92')
  await seed.open('settings/currency')
  await expect(field(ui, 'EUR per US dollar')).toHaveValue('0.92')
  await field(ui, 'Show amounts in').selectOption('CNY')
  await button(ui, 'Save currency').click()
  await expect(field(ui, 'CNY per US dollar')).toHaveAccessibleDescription(/above zero/)
  expect(await modelbay('currency')).toEqual({ currency: 'EUR', currency_rate: 0.92 })
  await expectAccessible(ui)

  await field(ui, 'CNY per US dollar').fill('7.1')
  await ui.keyboard.press('Enter')
  await expect.poll(() => modelbay('currency')).toEqual({ currency: 'CNY', currency_rate: 7.1 })
})
