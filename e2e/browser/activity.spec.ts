import { readFile } from 'node:fs/promises'
import { exportTo } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, heading, row } from '#e2e/support/window/steps.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { callOf, judgeTwice, MINUTE_MS } from '#e2e/support/window/traffic.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

const REFUSED = { outcome: 'failed', error_code: 'MODEL_AUTHENTICATION_FAILED', status: 401 } as const

test('the page fills as calls arrive, holds still while read, and filters and exports them', async ({
  ui,
  scratch,
}) => {
  await expect(ui).toHaveURL(/setup/)
  await ui.evaluate(() => (location.hash = '#/activity'))
  await expect(heading(ui, 'No calls yet')).toBeVisible()
  await withApp(scratch, ({ callLog }) => {
    const start = Date.now() - 10 * MINUTE_MS
    callLog.record(callOf({ ...REFUSED, model_name: 'oldest', started_at: start, request_id: 'req-first' }))
    for (let n = 1; n < 250; n++) callLog.record(callOf({ started_at: start + n * 1000 }))
  })
  const figure = (name: string) => ui.locator(`dt:text-is("${name}") + dd`)
  await field(ui, 'Period').selectOption('Last hour')
  await expect(figure('Calls')).toHaveText('250')
  await expect(figure('Success rate')).toHaveText('99.6%')
  await expect(figure('Tokens')).toHaveText('Unknown')
  await expect(ui.getByRole('list', { name: 'Errors by code' })).toHaveText(
    'The endpoint needs a valid API key.MODEL_AUTHENTICATION_FAILED1',
  )
  await expectAccessible(ui)

  const rows = ui.getByRole('table', { name: 'Log' }).getByRole('row')
  const oldest = rows.filter({ hasText: 'oldest' })
  await heading(ui, 'Errors by code').hover()
  await expect(async () => {
    await ui.mouse.wheel(0, 10_000)
    await expect(oldest).toBeInViewport({ timeout: 300 })
  }).toPass()
  expect(await rows.count()).toBeLessThan(60)
  await withApp(scratch, ({ callLog }) => callLog.record(callOf({ model_name: 'newest' })))
  await expect(figure('Calls')).toHaveText('251')
  await expect(oldest).toHaveAttribute('aria-rowindex', '251')
  await oldest.getByRole('button').press('Enter')
  await ui.getByText('Details', { exact: true }).click()
  await expect(ui.getByRole('dialog')).toContainText('req-first')
  await ui.keyboard.press('Escape')
  await button(ui, 'Back to the newest calls').click()
  await expect(rows.nth(1)).toContainText('newest')

  await field(ui, 'Model').selectOption('oldest')
  await expect(figure('Calls')).toHaveText('1')
  await expect(rows).toHaveCount(2)
  const path = test.info().outputPath('calls.csv')
  await button(ui, 'Export CSV').click()
  await exportTo(ui, path)
  await expect(ui.getByText('Exported 1 request')).toBeVisible()
  expect((await readFile(path, 'utf8')).trim().split('\n').slice(1)).toEqual([expect.stringContaining('req-first')])
})

test('spend says what it leaves out, who spent it and where to set a price', async ({ ui, scratch, seed }) => {
  const { id } = await seed.model('relay', { state: 'untested' })
  const now = { started_at: Date.now() }
  await withApp(scratch, ({ callLog }) => callLog.record(callOf({ ...now, model_id: id, model_name: 'relay' })))
  await seed.open('activity')
  const spend = ui.locator('dt:text-is("Spend") + dd')
  await expect(spend).toHaveText('Unknown')
  await expect(ui.getByRole('tablist', { name: 'Charts' }).getByRole('tab').first()).toHaveText('Calls')

  await withApp(scratch, ({ callLog }) => {
    const priced = callOf({ ...now, provider: 'zeta', cost_usd: 3, cost_source: 'user', cache_saving_usd: 9 })
    callLog.record({ ...priced, purpose: 'gateway', token: 'agent' })
    callLog.record(callOf({ ...now, provider: 'zeta', cost_usd: 1.5, cost_source: 'list_price' }))
  })
  await expect(spend).toHaveText('≈$4.50Caching saved $9.00')
  await expect(ui.getByText('Leaves out 1 unpriced request')).toBeVisible()
  await expect(ui.getByRole('tab', { name: 'Spend' })).toHaveAttribute('aria-selected', 'true')
  await ui.getByText('By model').click()
  const groups = (name: string) => ui.getByRole('list', { name }).getByRole('button')
  await expect(groups('By model')).toHaveText(['steady≈$4.50', 'relayUnknown'])
  await expect(groups('By access token')).toHaveText(['agent$3.00', 'No access token1 unpriced≈$1.50'])
  await expectAccessible(ui)

  await groups('By access token').last().click()
  await expect(spend).toHaveText('≈$1.50')
  await expect(button(ui, 'Remove the filter Access token: No access token')).toBeVisible()
  await ui.getByRole('table', { name: 'Log' }).getByRole('row', { name: '≈$1.50' }).click()
  await ui.getByText('Details', { exact: true }).click()
  await expect(ui.getByRole('dialog')).toContainText('Estimated from the vendor’s list price')
  await ui.keyboard.press('Escape')
  await groups('By access token').click()
  await expect(spend).toContainText('≈$4.50')
  await ui.getByRole('link', { name: 'Set a price' }).click()
  await expect(field(ui, 'Name')).toHaveValue('relay')
})

test('a pause raises an alert, says when it can be lifted, and is audited', async ({ ui, scratch, seed }) => {
  await seed.model('main')
  await seed.open()
  await withApp(scratch, async ({ callLog, models }) => {
    const [model] = await models.list(DEFAULT_WORKSPACE)
    // Each of the two rounds needs calls of its own.
    for (const minutes of [8, 3]) {
      const common = {
        model_id: model?.id,
        api_protocol: 'anthropic_messages',
        started_at: Date.now() - minutes * MINUTE_MS,
      }
      for (let n = 0; n < 100; n++) callLog.record(callOf({ ...common, ...(n < 10 && REFUSED) }))
    }
  })
  await withApp(scratch, judgeTwice)
  await expect(row(ui, 'main').getByRole('img', { name: /of which 20 failed/ })).toBeVisible()
  await expect(ui.getByRole('alert')).toContainText('at llm.example is paused')
  await button(ui, 'View').click()
  await expect(ui.getByRole('list', { name: 'Health monitor' })).toContainText(
    '90% of calls succeeded, under the minimum of 98%',
  )
  await expect(button(ui, 'Resume')).toBeDisabled()
  await expect(button(ui, 'Resume')).toHaveAccessibleDescription(/You can resume it from/)
  await ui.getByRole('button', { name: /^Dismiss all/ }).click()
  await expect(ui.getByRole('list', { name: 'Alerts' })).toHaveCount(0)

  await ui.getByRole('link', { name: 'Models', exact: true }).click()
  await row(ui, 'main').getByRole('link').click()
  await expect(field(ui, 'Scheduled retest')).toHaveValue('')
  await field(ui, 'Scheduled retest').selectOption('24')
  await ui.evaluate(() => (location.hash = '#/settings/guard'))
  await field(ui, 'Minimum success rate (%)').fill('97.5')
  await ui.keyboard.press('Enter')
  await expect(ui.getByText('Thresholds saved')).toBeVisible()
  await ui.evaluate(() => (location.hash = '#/activity/audit'))
  await expect(ui.getByRole('row', { name: '98 → 97.5' })).toBeVisible()
  await expect(ui.getByRole('row', { name: 'Paused' })).toContainText('Anthropic Messages · llm.example')
  await ui.evaluate(() => (location.hash = '#/models'))
  await row(ui, 'main').getByRole('link').click()
  await expect(field(ui, 'Scheduled retest')).toHaveValue('24')
})
