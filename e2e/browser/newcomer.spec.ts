import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, row } from '#e2e/support/window/steps.ts'

test('the controls for many models appear only once there are several', async ({ ui, seed }) => {
  const places = {
    models: [field(ui, 'Search models'), field(ui, 'Select first'), ui.getByRole('tab', { name: 'Routes' })],
    playground: [button(ui, 'Compare')],
    gateway: [field(ui, 'Fast model')],
  }
  await seed.model('first')
  await seed.open()
  await expect(row(ui, 'first')).toBeVisible()
  await expect(ui.getByRole('button', { name: /^Workspace: / })).toBeHidden()
  await expectAccessible(ui)
  for (const [place, controls] of Object.entries(places)) {
    await seed.open(place)
    await expect(ui.getByRole('main')).toContainText('first')
    for (const control of controls) await expect(control).toBeHidden()
  }

  for (const name of ['second', 'third']) await seed.model(name)
  for (const [place, controls] of Object.entries(places)) {
    await seed.open(place)
    for (const control of controls) await expect(control).toBeVisible()
  }
})
