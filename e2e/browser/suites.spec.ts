import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { exportTo, giveFile } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, field, heading, hold } from '#e2e/support/window/steps.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

const tab = (ui: Page, name: string) => ui.getByRole('tab', { name })
const cells = (ui: Page) => ui.getByRole('table').getByRole('button')

async function run(ui: Page) {
  await button(ui, 'Run').click()
  await ui.getByRole('button', { name: /^Run \(/ }).click()
}

test('the example runs with no account, and an edit outlives a change from elsewhere', async ({
  ui,
  seed,
  scratch,
}) => {
  await seed.open('suites')
  await expectAccessible(ui)
  await button(ui, 'Run the example').click()
  await expect(ui.getByRole('heading', { name: /^\d+ of \d+ passed$/ })).toBeVisible({ timeout: 20_000 })
  await expectAccessible(ui)
  await tab(ui, 'Cases').click()
  await expect(field(ui, 'Case 1: prompt')).not.toHaveValue('')
  await expectAccessible(ui)

  // Another process changes the suite while an edit is on its way.
  const release = await hold(ui, 'suites/edit')
  await field(ui, 'Case 1: Description').fill('Mine')
  await withApp(scratch, async (app) => {
    const { stored } = await app.suites()
    const { id, revision, suite } = await stored.get(DEFAULT_WORKSPACE, { name: 'Example' })
    await stored.edit(DEFAULT_WORKSPACE, { id }, revision, { ...suite, tests: [] })
  })
  release()
  await button(ui, 'Save as a new suite').click()
  await field(ui, 'Name').fill('Copy')
  await button(ui, 'Create').click()
  await expect(heading(ui, 'Copy')).toBeVisible()
  await expect(field(ui, 'Case 1: Description')).toHaveValue('Mine')
  await button(ui, 'Back to suites').click()
  await expect(ui.getByRole('link', { name: /^Example/ })).toContainText('0 cases')
  await expectAccessible(ui)
})

test('the unsaved edits of a deleted suite are not kept in the browser', async ({ ui, seed, scratch }) => {
  await seed.open('suites')
  await button(ui, 'New suite').click()
  await field(ui, 'Name').fill('Draft')
  await button(ui, 'Create').click()
  const release = await hold(ui, 'suites/edit')
  await field(ui, 'Case 1: Description').fill('Private')
  const keptOnClosing = () =>
    ui.evaluate(() => {
      localStorage.removeItem('unsaved-suites')
      dispatchEvent(new Event('pagehide'))
      return JSON.stringify(localStorage)
    })
  expect(await keptOnClosing()).toContain('Private')
  await withApp(scratch, async (app) => (await app.suites()).stored.remove(DEFAULT_WORKSPACE, { name: 'Draft' }))
  release()
  await expect(button(ui, 'Run the example')).toBeVisible()
  await expect.poll(keptOnClosing).not.toContain('Private')
})

test('an imported suite shows what changed, keeps replies as text, and stops', async ({
  ui,
  seed,
  server,
  scratch,
}) => {
  const file = join(scratch.home, 'capitals.csv')
  await writeFile(file, 'prompt,__expected\nFrance?,contains: Paris\nItaly?,contains: Rome\n')
  await seed.model('first')
  await seed.open('suites')
  await button(ui, 'Import a suite').click()
  await giveFile(ui, 'File', file)
  await button(ui, 'Import').click()
  await expect(heading(ui, 'capitals')).toBeVisible()

  server.respond(() => ({ answer: { text: 'Paris' } }))
  await run(ui)
  await expect(cells(ui)).toHaveText(['Passed', 'Failed'])
  await expect(ui.getByRole('columnheader', { name: /first/ })).toContainText('50%')

  server.respond(() => ({ answer: { text: '<b>**Rome**</b>' } }))
  await run(ui)
  await expect(cells(ui)).toHaveText([/^Failed.*Passed before$/, /^Passed.*Failed before$/])
  await cells(ui).first().click()
  await expect(ui.getByRole('dialog')).toContainText('<b>**Rome**</b>')
  await expectAccessible(ui)
  await button(ui, 'Close').click()
  await button(ui, 'Export results').click()
  await exportTo(ui, join(scratch.home, 'results.csv'))
  await button(ui, 'Done').click()
  expect(await readFile(join(scratch.home, 'results.csv'), 'utf8')).toContain('<b>**Rome**</b>')

  server.respond(() => ({ end: 'hang' }))
  await run(ui)
  await button(ui, 'Stop').click()
  await expect(cells(ui)).toHaveText(['Not run', 'Not run'])
  await tab(ui, 'History').click()
  await ui.getByRole('list', { name: 'History' }).getByRole('link').last().click()
  await expect(cells(ui)).toHaveText(['Passed', 'Failed'])
})

test('a message becomes a case, whose edits are kept, judged and scheduled', async ({ ui, seed, server }) => {
  const model = await seed.model('first')
  await seed.open('playground')
  await field(ui, 'Message').fill('Say hello')
  await ui.keyboard.press('Enter')
  await button(ui, 'Actions for this turn').click()
  await ui.getByRole('menuitem', { name: 'Add to a suite' }).click()
  await button(ui, 'New suite').click()
  await button(ui, 'Open suite').click()
  await expect(field(ui, 'Case 1: prompt')).toHaveValue('Say hello')

  // Typed while a save is under way.
  const release = await hold(ui, 'suites/edit')
  await Promise.all([ui.waitForRequest('**/suites/edit'), button(ui, 'Case 1: Add check').click()])
  await field(ui, 'Case 1, check 1').selectOption('llm-rubric')
  await field(ui, 'Case 1, check 1: value').fill('Is polite')
  release()
  await button(ui, 'Delete case 1').click()
  await button(ui, 'Undo delete').click()
  await expect(ui.getByText('1 case · Saved')).toBeVisible()
  await field(ui, 'Case 1: Description').fill('Greets')
  await ui.reload()
  await expect(field(ui, 'Case 1: Description')).toHaveValue('Greets')
  await expect(field(ui, 'Case 1, check 1: value')).toHaveValue('Is polite')

  server.respond(() => ({ answer: { text: '{"reason": "It is curt.", "pass": false, "score": 0}' } }))
  await button(ui, 'Run').click()
  await field(ui, 'Judge model').selectOption(model.id)
  await expectAccessible(ui)
  await button(ui, 'Run (1 reply)').click()
  await button(ui, 'Failed').click()
  await expect(ui.getByRole('list', { name: 'Checks' })).toContainText(/Model-graded.*It is curt\./)

  await seed.open(`models/show/${model.id}`)
  await field(ui, 'Scheduled retest').selectOption('24')
  await field(ui, 'Suite to run with each retest').selectOption('From the playground')
  await field(ui, 'Judge model').selectOption(model.id)
  await expect(ui.getByText('Not saved yet')).toBeHidden()
  await ui.reload()
  await expect(field(ui, 'Judge model')).toHaveValue(model.id)
})
