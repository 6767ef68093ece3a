import { createCipheriv, createHash, createHmac, randomBytes } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { DatabaseSync } from 'node:sqlite'
import { MODEL_ID, TEST_KEY } from '#e2e/contract-server/index.ts'
import { expect, test } from '#e2e/window/fixture.ts'
import { button, expectAccessible, field, heading, row } from '#e2e/window/steps.ts'

const CHAT = 'openai_chat_completions'

function fernet(secret: string, text: string) {
  const key = createHash('sha256').update(secret).digest()
  const iv = randomBytes(16)
  const cipher = createCipheriv('aes-128-cbc', key.subarray(16), iv)
  const signed = Buffer.concat([Buffer.of(0x80), Buffer.alloc(8), iv, cipher.update(text), cipher.final()])
  return Buffer.concat([signed, createHmac('sha256', key.subarray(0, 16)).update(signed).digest()]).toString(
    'base64url',
  )
}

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
  await field(ui, 'File').fill(path)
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
    await field(ui, 'File').fill(info.outputPath(format))
    await button(ui, 'Export').click()
    await expect(ui.getByText('Exported 1 model and 0 routes.')).toBeVisible()
    await button(ui, 'Done').click()
    const written = await readFile(info.outputPath(format), 'utf8')
    expect(written).toContain(mark)
    expect(written).not.toContain(TEST_KEY)
  }
})

test('a StaffDeck database asks for its tenant and its secret', async ({ ui, server }, info) => {
  const path = info.outputPath('skill_agent_loop.db')
  const db = new DatabaseSync(path)
  db.exec(`create table model_configs (id, tenant_id, name, provider, base_url, api_key_encrypted, model, temperature,
    max_output_tokens, is_default, enabled, created_at, updated_at)`)
  const insert = db.prepare(
    `insert into model_configs values (?, ?, ?, 'openai', ?, ?, ?, 0.2, 2048, 1, 1, '2026-01-01', '2026-01-01')`,
  )
  for (const tenant of ['north', 'south'])
    insert.run(tenant, tenant, `${tenant} chat`, server.baseUrl(CHAT), fernet('sesame', TEST_KEY), MODEL_ID)
  db.close()

  await ui.evaluate(() => (location.hash = '#/settings/transfer'))
  await button(ui, 'Import…').click()
  await field(ui, 'File').fill(path)
  await ui.keyboard.press('Enter')
  await field(ui, 'Tenant').selectOption('south')
  const models = ui.getByRole('list', { name: 'Models to add' }).getByRole('listitem')
  await expect(models).toHaveText([/^south chat.*key/])
  await field(ui, 'APP_SECRET').fill('sesame')
  await button(ui, 'Preview').click()
  await expect(models).toHaveText([/^south chat.*Imported, not yet tested/])
  await button(ui, 'Import').click()
  await button(ui, 'Go to Models').click()
  await expect(row(ui, 'south chat')).toContainText('In service')
})
