import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, row } from '#e2e/support/window/steps.ts'
import { callOf } from '#e2e/support/window/traffic.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

const REFUSED = { outcome: 'failed', error_code: 'MODEL_AUTHENTICATION_FAILED', status: 401 } as const
const SENTENCE = /work has failed 3 of its last 3 calls since .*: the API key was refused\./

test('a failing model is told of on every screen and in other workspaces, until it answers', async ({
  ui,
  seed,
  scratch,
}) => {
  await seed.model('work')
  await seed.model('idle')
  await seed.open()
  const record = (...endings: object[]) =>
    withApp(scratch, async ({ callLog, models }) => {
      const { id: model_id, provider_id, provider } = await models.get(DEFAULT_WORKSPACE, { name: 'work' })
      const model = { model_id, model_name: 'work', provider_id, provider }
      for (const ending of endings) callLog.record(callOf({ ...model, started_at: Date.now(), ...ending }))
    })
  await record(REFUSED, REFUSED, REFUSED)

  const banner = ui.getByRole('alert')
  await expect(banner).toContainText(SENTENCE)
  await expect(banner).toContainText('Replace the API key')
  await expect(row(ui, 'work')).toContainText('Failing')
  await expect(row(ui, 'idle')).toContainText('In service')
  await button(banner, 'View').click()
  await expect(ui.getByRole('dialog')).toContainText(SENTENCE)
  await ui.getByRole('dialog').getByRole('link', { name: 'Failed calls' }).click()
  await expect(ui).toHaveURL(/calls\/model=work&outcome=failed/)
  await ui.getByRole('link', { name: 'Providers', exact: true }).click()
  await expect(ui.getByRole('navigation', { name: 'Providers' })).toContainText('Failing')

  await withApp(scratch, ({ workspaces }) => workspaces.create('team b'))
  await ui.getByRole('button', { name: /^Workspace: / }).press('Enter')
  await ui.getByRole('menu').getByText('team b').press('Enter')
  await expect(banner).toHaveCount(0)
  await ui.getByRole('button', { name: /Other workspaces have alerts/ }).press('Enter')
  await expect(ui.getByRole('menuitemradio', { name: 'default' })).toContainText('1 alert')
  await ui.keyboard.press('Escape')

  await ui.evaluate(() => (location.hash = '#/in/default/activity/health'))
  await expect(ui.getByRole('list', { name: 'Alerts' })).toContainText(SENTENCE)
  await expect(ui.getByText('1 other model has no recent calls')).toBeVisible()
  await expectAccessible(ui)
  await record({})
  await expect(ui.getByRole('list', { name: 'Alerts' })).toHaveCount(0)
  await expect(ui.getByRole('list', { name: 'Models' })).toContainText('Unstable')

  await ui.evaluate(() => (location.hash = '#/activity/audit'))
  await expect(ui.getByRole('row', { name: 'Made default' })).toContainText('Command line')
  await ui.evaluate(() => (location.hash = '#/models'))
  await row(ui, 'work').getByRole('link').click()
  await ui.getByLabel('Scheduled retest').selectOption('24')
  await ui.evaluate(() => (location.hash = '#/activity/audit'))
  await expect(ui.getByRole('row', { name: 'Hours between retests' })).toContainText('Window')
})
