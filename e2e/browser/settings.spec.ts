import type { Page } from '@playwright/test'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, heading } from '#e2e/support/window/steps.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { callOf } from '#e2e/support/window/traffic.ts'
import { DAY } from '#main/store/call-log/spans.ts'

test.beforeEach(({ seed }) => seed.open('settings'))

test('the language switches live and outlasts a reload', async ({ ui }) => {
  await field(ui, 'Language').selectOption('zh-CN')
  await expect(heading(ui, '设置')).toBeVisible()
  await expect(ui.locator('html')).toHaveAttribute('lang', 'zh-CN')
  await ui.reload()
  await field(ui, '语言').selectOption('en')
  await expect(heading(ui, 'Settings')).toBeVisible()
})

/** Paints the page's background on a canvas, which reads any colour syntax. */
function looksDark(ui: Page) {
  return ui.getByRole('main').evaluate((main) => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d')!
    canvas.fillStyle = getComputedStyle(main).backgroundColor
    canvas.fillRect(0, 0, 1, 1)
    return canvas
      .getImageData(0, 0, 1, 1)
      .data.slice(0, 3)
      .every((channel) => channel < 128)
  })
}

test('the theme follows the system until one is chosen', async ({ ui }) => {
  await ui.emulateMedia({ colorScheme: 'dark' })
  await expect.poll(() => looksDark(ui)).toBe(true)
  await ui.emulateMedia({ colorScheme: 'light' })
  await expect.poll(() => looksDark(ui)).toBe(false)

  await field(ui, 'Theme').selectOption('dark')
  await expect.poll(() => looksDark(ui)).toBe(true)
  await ui.reload()
  await expect(field(ui, 'Theme')).toHaveValue('dark')
  expect(await looksDark(ui)).toBe(true)
})

test('a limit out of range is refused on its field, and a blank one returns to its default', async ({ ui }) => {
  const images = field(ui, 'Number of images')
  await field(ui, 'Test step timeout (seconds)').fill('45')
  await images.fill('101')
  await button(ui, 'Save limits').click()
  await expect(images).toHaveAccessibleDescription(/whole number from 1 to 100/)
  await expectAccessible(ui)

  await images.fill('9')
  await button(ui, 'Save limits').click()
  await expect(ui.getByText('Limits saved')).toBeVisible()
  await ui.reload()
  await expect(images).toHaveValue('9')
  await expect(field(ui, 'Test step timeout (seconds)')).toHaveValue('45')

  await images.clear()
  await images.press('Enter')
  await expect(images).toHaveValue('6')
})

test('a shorter retention asks first where it would delete calls, and counts them', async ({ ui, scratch }) => {
  await withApp(scratch, async ({ callLog }) => {
    // This notes today as a day of use. Without one, the gaps between the calls would pass for leaps of the clock.
    await callLog.prune()
    for (const age of [1, 20, 40]) callLog.record(callOf({ started_at: Date.now() - age * DAY }))
  })
  const days = field(ui, 'Keep calls for (days)')
  await days.fill('60')
  await button(ui, 'Save retention').click()
  await expect(ui.getByText('Retention saved')).toBeVisible()

  await days.fill('7')
  await button(ui, 'Save retention').click()
  await expect(ui.getByRole('alertdialog', { name: 'Keep calls for only 7 days?' })).toContainText('deletes 2 calls')
  await expectAccessible(ui)
  await button(ui, 'Cancel').click()
  await withApp(scratch, async ({ settings }) => expect((await settings.get()).retention_days).toBe(60))

  await button(ui, 'Save retention').click()
  await button(ui, 'Delete calls and save').click()
  await expect(ui.getByText('Retention saved')).toBeVisible()
  await withApp(scratch, ({ workspaces }) =>
    expect.poll(() => workspaces.contents('default')).toMatchObject({ calls: 1 }),
  )
})
