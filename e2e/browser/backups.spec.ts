import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import Sqlite from 'better-sqlite3'
import { type ContractServer, MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { makeScratch, type Scratch } from '#e2e/support/scratch.ts'
import { backUpTo, giveFile } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { runCommand } from '#e2e/support/window/hosts.ts'
import { button, chooseAction, expectAccessible, field, heading, row } from '#e2e/support/window/steps.ts'

const PASSPHRASE = 'a harbour at dawn'

const visit = (ui: Page, name: string) => ui.getByRole('navigation').getByRole('link', { name }).click()
const listed = (ui: Page) => ui.getByRole('list', { name: 'Backups in the data folder' }).getByRole('listitem')

async function openBackup(ui: Page, path: string) {
  await visit(ui, 'Settings')
  await button(ui, 'Restore from a file…').click()
  await giveFile(ui, 'Backup file', path)
  await button(ui, 'Continue').click()
}

/** A backup of one model in service, `moved`, from a store with another master key. */
async function backupFromElsewhere(server: ContractServer, { home }: Scratch, passphrase?: string) {
  await using elsewhere = await makeScratch()
  const env = { ...elsewhere.env, TEST_KEY }
  const protocol = 'openai_chat_completions'
  const endpoint = ['--protocol', protocol, '--base-url', server.baseUrl(protocol), '--model', MODEL_ID]
  const path = join(home, 'moved.db')
  await runCommand(['add', 'moved', ...endpoint, '--key-env', 'TEST_KEY'], env)
  await runCommand(['verify', 'moved', '--activate'], env)
  await runCommand(['backup', path, ...(passphrase ? ['--passphrase-stdin'] : [])], env, passphrase)
  return path
}

function alterStore({ home }: Scratch, sql: string) {
  new Sqlite(join(home, 'modelbay.db')).exec(sql).close()
}

test.beforeEach(async ({ seed }) => {
  await seed.model('first')
  await seed.open()
})

test('a restore brings back a deleted model, and says where the replaced store went', async ({ ui }) => {
  await visit(ui, 'Settings')
  await button(ui, 'Back up…').click()
  await button(ui, 'Back up').click()
  await expect(listed(ui)).toHaveText([/Made by you/])

  await visit(ui, 'Models')
  await chooseAction(ui, 'first', 'Delete')
  await button(ui, 'Delete').click()
  await expect(heading(ui, 'No models yet')).toBeVisible()

  await visit(ui, 'Settings')
  await listed(ui).getByRole('button').click()
  await expect(ui.getByRole('row', { name: 'Now' }).getByRole('cell')).toContainText(['1', '0', '0', '0', '0'])
  await expect(ui.getByRole('row', { name: 'After' }).getByRole('cell')).toContainText(['1', '1', '0', '0', '0'])
  await expectAccessible(ui)
  await button(ui, 'Replace and restore').click()
  await expect(ui.getByRole('dialog')).toContainText(/Your previous data is saved in.*restore-.*\.db/)
  await expectAccessible(ui)
  await button(ui, 'Done').click()
  await expect(listed(ui)).toHaveText([/Before a restore/, /Made by you/])
  await expectAccessible(ui)
  await visit(ui, 'Models')
  await expect(row(ui, 'first')).toContainText('In service')
})

test('a backup needs its passphrase twice, and is refused once truncated', async ({ ui, scratch }) => {
  const path = join(scratch.home, 'chosen.db')
  await visit(ui, 'Settings')
  await button(ui, 'Back up…').click()
  await field(ui, 'Encrypt with a passphrase').check()
  await field(ui, 'Passphrase').fill('short')
  await button(ui, 'Back up').click()
  await expect(ui.getByRole('alert')).toHaveText([/at least 8/, /do not match/])
  await expectAccessible(ui)
  await field(ui, 'Passphrase').fill(PASSPHRASE)
  await field(ui, 'Confirm passphrase').fill(PASSPHRASE)
  await backUpTo(ui, path)
  await expect(ui.getByText('Backup saved')).toBeVisible()

  const whole = await readFile(path)
  expect(whole.includes('model_configs')).toBe(false)
  await writeFile(path, whole.subarray(0, 5000))
  await openBackup(ui, path)
  await expect(ui.getByRole('alert')).toContainText('incomplete or damaged')
  await expect(button(ui, 'Replace and restore')).toBeHidden()
  await button(ui, 'Back').click()
  await expect(field(ui, 'Backup file')).toHaveValue(/chosen\.db$/)
  await expectAccessible(ui)
})

test('a wrong passphrase replaces nothing, and the right one brings the keys', async ({
  ui,
  server,
  scratch,
  modelbay,
}) => {
  await openBackup(ui, await backupFromElsewhere(server, scratch, PASSPHRASE))
  await field(ui, 'Passphrase').fill('not this one')
  await button(ui, 'Unlock').click()
  await expect(field(ui, 'Passphrase')).toHaveAccessibleDescription(/not this backup's passphrase/)
  await expectAccessible(ui)
  expect(await modelbay('show', 'first')).toMatchObject({ enabled: true })

  await field(ui, 'Passphrase').fill(PASSPHRASE)
  await button(ui, 'Unlock').click()
  await expect(ui.getByText('Restored with the models.')).toBeVisible()
  await button(ui, 'Replace and restore').click()
  await button(ui, 'Done').click()
  await visit(ui, 'Models')
  await expect(row(ui, 'moved')).toContainText('In service')
  await expect(row(ui, 'first')).toBeHidden()
})

test('a backup whose keys cannot be opened says first that models will wait', async ({ ui, server, scratch }) => {
  await openBackup(ui, await backupFromElsewhere(server, scratch))
  await expect(ui.getByText('You will need to enter your API keys again.')).toBeVisible()
  await button(ui, 'Restore without API keys').click()
  await button(ui, 'Go to Models').click()
  await expect(row(ui, 'moved')).toContainText('Key missing')
})

test('a restore that is stopped replaces nothing, and can be run again', async ({ ui, server, scratch }) => {
  await openBackup(ui, await backupFromElsewhere(server, scratch))
  // Another writer keeps the restore from reaching its swap.
  const writer = new Sqlite(join(scratch.home, 'modelbay.db')).exec('BEGIN IMMEDIATE')
  const drafts = async () => (await readdir(scratch.home)).filter((name) => name.endsWith('.draft')).length
  await expect(button(ui, 'Restore without API keys')).toBeVisible()
  const atRest = await drafts()
  await button(ui, 'Restore without API keys').click()
  await expect.poll(drafts).toBeGreaterThan(atRest)
  await button(ui, 'Stop').click()
  await expect(ui.getByText('Stopped', { exact: true })).toBeVisible()
  await expect.poll(drafts).toBe(atRest)
  expect(writer.prepare('SELECT name FROM model_configs').pluck().all()).toEqual(['first'])
  writer.close()

  await button(ui, 'Restore without API keys').click()
  await button(ui, 'Go to Models').click()
  await expect(row(ui, 'moved')).toBeVisible()
  await expect.poll(drafts).toBe(0)
})

test('a lost master key is reset, and the model is led back to a passed test', async ({ ui, scratch }) => {
  await visit(ui, 'Settings')
  await expect(ui.getByText('Available', { exact: true })).toBeVisible()
  await expect(button(ui, 'Reset…')).toBeHidden()
  alterStore(scratch, "UPDATE store_info SET store_id = 'one that this key does not open'")
  await button(ui, 'Reset…').click()
  await expect(ui.getByRole('dialog')).toContainText('Every saved API key and custom header')
  await expectAccessible(ui)
  await button(ui, 'Erase API keys and reset').click()

  await expect(row(ui, 'first')).toContainText('Key missing')
  await expectAccessible(ui)
  await ui.getByRole('button', { name: /^Enter API key for / }).click()
  await field(ui, 'API key').fill(TEST_KEY)
  await button(ui, 'Save').click()
  await button(ui, 'Test and enable').click()
  await visit(ui, 'Models')
  await expect(row(ui, 'first')).toContainText('In service')
  await expect(ui.getByText('model needs an API key')).toBeHidden()
})

for (const reloaded of [false, true]) {
  test(`a ${reloaded ? 'reloaded' : 'running'} window offers to roll back a newer store`, async ({
    ui,
    scratch,
    modelbay,
  }) => {
    await modelbay('backup')
    alterStore(scratch, "INSERT INTO app_data_migrations VALUES (999, 'future', '')")
    if (reloaded) await ui.reload()
    const refusal = ui.getByText('Your data was saved by a newer version')
    await expect(refusal).toBeVisible()
    await expectAccessible(ui)
    await button(ui, 'Restore a backup…').click()
    await listed(ui).getByRole('button').click()
    await button(ui, 'Replace and restore').click()
    await button(ui, 'Done').click()
    await expect(refusal).toBeHidden()
    await expect(row(ui, 'first')).toContainText('In service')
  })
}
