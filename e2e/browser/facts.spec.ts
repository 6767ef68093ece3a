import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, chooseAction, field } from '#e2e/support/window/steps.ts'

test('the table shows and sorts by price and window, and marks estimates and unknowns', async ({ ui, seed }) => {
  await seed.model('own', { user_facts: { price: { input: 3, output: 15 }, context_window: 32_768 } })
  await seed.model('relayed', { model: 'gpt-4o', state: 'untested' })
  await seed.model('bare', { state: 'untested' })
  await seed.open()
  const row = (name: string) => ui.getByRole('row').filter({ has: ui.getByRole('link', { name, exact: true }) })
  await expect(row('own')).toContainText('$3/1532K')
  await expect(row('relayed')).toContainText('≈$2.50/10≈128K')
  await expect(row('bare')).toContainText(/Price unknown.*Context window unknown/)

  await button(ui, 'Price').click()
  await expect(ui.getByRole('rowheader')).toContainText(['relayed', 'own', 'bare'])
  await button(ui, 'Context').click()
  await expect(ui.getByRole('rowheader')).toContainText(['own', 'relayed', 'bare'])
})

test('a price is refused beside its rate, and is saved without ending service', async ({ ui, seed, modelbay }) => {
  await seed.model('first')
  await seed.open()
  await chooseAction(ui, 'first', 'Edit')
  await ui.locator('summary', { hasText: 'Price and limits' }).click()
  await field(ui, 'Input').fill('3')
  await field(ui, 'Output').fill('-15')
  await field(ui, 'Accepts images').selectOption('No')
  await button(ui, 'Save').click()
  await expect(field(ui, 'Output')).toHaveAccessibleDescription(/number from 0/)
  await field(ui, 'Output').fill('15')
  await button(ui, 'Save').click()
  await expect(field(ui, 'Output')).toBeHidden()
  expect(await modelbay('show', 'first')).toMatchObject({
    in_service: true,
    facts: { price: { value: { input: 3, output: 15 }, source: 'user' }, image: { value: false } },
  })
})

test("a provider's multiplier scales its models' list prices", async ({ ui, seed }) => {
  const { id, models } = await seed.provider('relay', ['gpt-4o'], { state: 'untested' })
  await seed.open(`providers/edit/${id}`)
  await field(ui, 'Price multiplier').fill('0.5')
  await button(ui, 'Save').click()
  await expect(ui.getByText('× 0.5')).toBeVisible()
  await seed.open(`models/show/${models[0]?.id}`)
  await expect(ui.getByRole('region', { name: 'Price and limits' })).toContainText(/Input \$1\.25.*Estimated/)
})
