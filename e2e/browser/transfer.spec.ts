import { readFile, writeFile } from 'node:fs/promises'
import { DatabaseSync } from 'node:sqlite'
import { MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { exportTo, giveFile, usePaths } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, heading, row } from '#e2e/support/window/steps.ts'
import { fernet } from '#main/transfer/testing/staffdeck-file.ts'

const CHAT = 'openai_chat_completions'

test('a LiteLLM file is previewed, imported and tested, and both exports hold no key', async ({ ui, server }, info) => {
  const path = info.outputPath('config.yaml')
  const params = `model: openai/${MODEL_ID}, api_base: "${server.baseUrl(CHAT)}", api_key: ${TEST_KEY}`
  await writeFile(
    path,
    `model_list:
  - { model_name: relay, litellm_params: { ${params} } }
  - { model_name: cloud, litellm_params: { model: bedrock/some-model } }
`,
  )
  await button(ui, 'Import from a file…').click()
  await giveFile(ui, 'File', path)
  await button(ui, 'Preview').click()
  await expect(ui.getByRole('list', { name: 'Models to add' })).toContainText('relay')
  await expect(ui.getByRole('list', { name: 'Skipped' })).toContainText('cloud')
  await expectAccessible(ui)
  await button(ui, 'Import').click()
  await button(ui, 'Test them all').click()
  await expect(row(ui, 'relay')).toContainText('Verified')

  await ui.evaluate(() => (location.hash = '#/settings/transfer'))
  await expect(heading(ui, 'Import and export')).toBeInViewport()
  for (const [format, mark] of [
    ['Modelbay JSON', '"models"'],
    ['LiteLLM', 'model_list:'],
  ] as const) {
    await button(ui, 'Export…').click()
    await ui.getByRole('radio', { name: format }).check()
    await exportTo(ui, info.outputPath(format))
    await expect(ui.getByText('Exported 1 provider, 1 model and 0 routes.')).toBeVisible()
    await button(ui, 'Done').click()
    const written = await readFile(info.outputPath(format), 'utf8')
    expect(written).toContain(mark)
    expect(written).not.toContain(TEST_KEY)
  }
})

test('an export names its variables, and its import says which are missing', async ({ ui, seed, modelbay }, info) => {
  const path = info.outputPath('modelbay.json')
  await seed.provider('relay', ['a', 'b'], { state: 'untested' })
  await seed.open('settings/transfer')
  await button(ui, 'Export…').click()
  await exportTo(ui, path)
  const variable = /^MODELBAY_RELAY_\w{12}_KEY/
  await expect(ui.getByRole('list', { name: 'Variables to set' })).toHaveText(variable)
  await expectAccessible(ui)
  await button(ui, 'Done').click()

  await modelbay('provider', 'remove', 'relay', '--force')
  await button(ui, 'Import…').click()
  await giveFile(ui, 'File', path)
  await button(ui, 'Preview').click()
  await expect(ui.getByRole('list', { name: 'Not set in your environment' })).toHaveText(variable)
  await expect(ui.getByRole('list', { name: 'Providers' })).toHaveText(/^relay.*Key missing.*New/)
  await button(ui, 'Import').click()
  await expect(ui.getByText('Imported 1 provider, 2 models and 0 routes.')).toBeVisible()
  await expect(ui.getByText('1 provider needs an API key')).toBeVisible()
  await button(ui, 'Enter API keys').click()
  await expect(ui).toHaveURL(/#\/providers\/edit\/[\w-]+$/)
})

test('a StaffDeck database asks for its tenant and its secret', async ({ ui, server }, info) => {
  const path = info.outputPath('skill_agent_loop.db')
  // It stays open, as on a running server, so its rows are in its -wal file.
  using db = new DatabaseSync(path)
  db.exec('pragma journal_mode = wal')
  db.exec(`create table model_configs (id, tenant_id, name, provider, base_url, api_key_encrypted, model, temperature,
    max_output_tokens, is_default, enabled, created_at, updated_at)`)
  const insert = db.prepare(
    `insert into model_configs values (?, ?, ?, 'openai', ?, ?, ?, 0.2, 2048, 1, 1, '2026-01-01', '2026-01-01')`,
  )
  for (const tenant of ['north', 'south'])
    insert.run(tenant, tenant, `${tenant} chat`, server.baseUrl(CHAT), fernet(TEST_KEY, 'sesame'), MODEL_ID)

  await ui.evaluate(() => (location.hash = '#/settings/transfer'))
  await button(ui, 'Import…').click()
  await giveFile(ui, 'File', path, `${path}-wal`)
  await field(ui, 'File').press('Enter')
  await field(ui, 'Tenant').selectOption('south')
  const models = ui.getByRole('list', { name: 'Models to add' }).getByRole('listitem')
  await expect(models).toHaveText([/^south chat.*Key missing/])
  await field(ui, 'APP_SECRET').fill('sesame')
  await button(ui, 'Preview').click()
  await expect(models).toHaveText([/^south chat.*Imported, not yet tested/])
  await button(ui, 'Import').click()
  await button(ui, 'Go to Models').click()
  await expect(row(ui, 'south chat')).toContainText('In service')
})

const groupAt = (...hosts: string[]) =>
  `model_list:\n${hosts.map((host) => `  - { model_name: main, litellm_params: { model: ollama/m, api_base: "http://${host}.example" } }\n`).join('')}`

test('a file that changes after its preview is previewed again, and a later import updates the route', async ({
  ui,
  modelbay,
}, info) => {
  const path = info.outputPath('config.yaml')
  await usePaths(ui)
  await ui.evaluate(() => (location.hash = '#/settings/transfer'))
  async function preview(...hosts: string[]) {
    await writeFile(path, groupAt(...hosts))
    await button(ui, 'Import…').click()
    await field(ui, 'File').fill(path)
    await button(ui, 'Preview').click()
  }
  const models = ui.getByRole('list', { name: 'Models to add' }).getByRole('listitem')
  await preview('a')
  await expect(models).toHaveCount(1)
  await writeFile(path, groupAt('a', 'b'))
  await button(ui, 'Import').click()
  await expect(ui.getByText('has changed since the preview')).toBeVisible()
  await expect(models).toHaveCount(2)
  expect(await modelbay('list')).toEqual([])
  await button(ui, 'Import').click()
  await button(ui, 'Done').click()

  await preview('b', 'a')
  await expect(ui.getByRole('list', { name: 'Routes to change' })).toContainText('main-2 → main-1')
  await button(ui, 'Import').click()
  await expect(ui.getByText('Changed 1 route.')).toBeVisible()
})

test("an export asks before it replaces the user's file, unless the system's dialog has asked", async ({
  ui,
}, info) => {
  test.skip(process.env.MODELBAY_E2E === 'electron', "A test cannot answer the system's dialog.")
  const [typed, chosen] = [info.outputPath('typed.yaml'), info.outputPath('chosen.yaml')]
  for (const path of [typed, chosen]) await writeFile(path, 'mine')
  await usePaths(ui, chosen)
  await ui.evaluate(() => (location.hash = '#/settings/transfer'))
  await button(ui, 'Export…').click()
  await button(ui, 'Choose…').click()
  await expect(field(ui, 'File')).toHaveValue(chosen)
  await field(ui, 'File').fill(typed)
  await button(ui, 'Export').click()
  await expect(ui.getByText('A file with this name already exists.')).toBeVisible()
  await expectAccessible(ui)
  expect(await readFile(typed, 'utf8')).toBe('mine')
  await button(ui, 'Replace').click()
  await button(ui, 'Done').click()

  await button(ui, 'Export…').click()
  await button(ui, 'Choose…').click()
  await expect(field(ui, 'File')).toHaveValue(chosen)
  await button(ui, 'Export').click()
  await button(ui, 'Done').click()
  for (const path of [typed, chosen]) expect(await readFile(path, 'utf8')).toContain('"modelbay"')
})
