// However an action is pressed twice, it is sent once, and the second press does nothing else either.
import type { Locator, Page } from '@playwright/test'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, field, hold, row } from '#e2e/support/window/steps.ts'

test.skip(process.env.MODELBAY_E2E === 'electron', 'Only calls over HTTP can be counted.')
test.beforeEach(async ({ seed }) => {
  await seed.model('first')
  await seed.open()
})

function callsOf(ui: Page, procedure: string) {
  const calls: string[] = []
  ui.on('request', (request) => request.url().endsWith(`/rpc/${procedure}`) && calls.push(procedure))
  return calls
}

/** Clicks, and gives a function that makes the second click of a double click on whatever is then under the pointer. */
async function firstClick(target: Locator) {
  await target.click()
  const { mouse } = target.page()
  return async (on?: Locator) => {
    await on?.hover()
    await mouse.down({ clickCount: 2 })
    await mouse.up({ clickCount: 2 })
  }
}

/** The press says when it happened, so a slow machine cannot stretch the pause between two of them. */
async function pressEnter(ui: Page, at: number, autoRepeat = false) {
  const session = await ui.context().newCDPSession(ui)
  const key = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13, timestamp: at / 1000 }
  await session.send('Input.dispatchKeyEvent', { ...key, type: 'keyDown', text: '\r', autoRepeat })
  await session.send('Input.dispatchKeyEvent', { ...key, type: 'keyUp' })
}

test('a button that is clicked again before it is drawn as busy sends once', async ({ ui }) => {
  const calls = callsOf(ui, 'providers/addModels')
  await ui.getByRole('link', { name: 'Providers' }).click()
  await button(ui, 'Add models').click()
  const dialog = ui.getByRole('dialog')
  await dialog.getByRole('checkbox', { name: 'contract-model-mini' }).check()
  await button(ui, 'Add and test 1 model').evaluate((add: HTMLElement) => [add.click(), add.click()])
  await expect(ui.getByRole('link', { name: '/contract-model-mini' })).toBeVisible()
  expect(calls).toHaveLength(1)
})

test('the second half of a double click misses whatever the first has put in its way', async ({ ui }) => {
  const actions = button(ui, 'Actions for first')
  await actions.dblclick()
  let secondClick = await firstClick(ui.getByRole('menuitem', { name: 'Delete' }))
  const confirmation = ui.getByRole('alertdialog')
  await expect(confirmation).toBeVisible()
  await secondClick()
  await secondClick(button(ui, 'Delete'))
  await button(ui, 'Cancel').click()
  await expect(row(ui, 'first')).toBeVisible()

  await ui.getByRole('link', { name: 'Settings' }).click()
  await button(ui, 'Back up…').click()
  await button(ui, 'Back up').click()
  await ui.getByRole('list', { name: 'Backups in the data folder' }).getByRole('button').click()
  secondClick = await firstClick(button(ui, 'Replace and restore'))
  await secondClick(button(ui, 'Done'))
  await expect(ui.getByRole('dialog')).toContainText('Your previous data is saved in')
})

test('a switch turns once, and text can still be selected by a double click', async ({ ui }) => {
  const calls = callsOf(ui, 'gateway/configure')
  await ui.getByRole('link', { name: 'Gateway' }).click()
  await ui.getByRole('heading', { name: 'Access tokens' }).dblclick({ position: { x: 12, y: 8 } })
  expect(await ui.evaluate(() => String(getSelection()))).toContain('Access')

  // The call is never released, so nothing listens on the usual port.
  await hold(ui, 'gateway/configure')
  await ui.getByRole('switch', { name: 'Local gateway' }).dblclick()
  await expect(ui.getByText('Working…')).toBeVisible()
  await expect.poll(() => calls).toHaveLength(1)
  await ui.getByRole('switch', { name: 'Local gateway' }).press('Space')
  await button(ui, 'New access token').click()
  expect(calls).toHaveLength(1)
})

test('Enter, pressed twice or held, does not reach the button that has taken the focus', async ({ ui }) => {
  await ui.getByRole('link', { name: 'Gateway' }).click()
  await button(ui, 'New access token').click()
  await field(ui, 'Name').fill('editor')
  const at = Date.now()
  await pressEnter(ui, at)
  await expect(button(ui, 'New access token')).toBeFocused()
  await pressEnter(ui, at + 200)
  await pressEnter(ui, at + 900, true)
  await expect(ui.getByRole('group', { name: 'Access token for editor' })).toBeVisible()
  await expect(ui.getByRole('dialog')).toBeHidden()

  await pressEnter(ui, at + 1000)
  await expect(ui.getByRole('dialog')).toBeVisible()
})
