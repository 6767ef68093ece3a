// Writes the fixture of the current store format. Run it after adding a migration, and commit what it writes.
import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { EXPECTED_FILE, fixtureName, FIXTURES, openApp } from '#e2e/integration/drills/fixtures.ts'
import { readBack } from '#e2e/integration/drills/read-back.ts'
import { makeScratch, modelAt } from '#e2e/support/index.ts'
import type { App } from '#main/app.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { DEFAULT_WORKSPACE, type NewModel } from '#shared/models.ts'

async function converse({ playground }: App, workspace: string, model: string): Promise<void> {
  const setup = { models: [model], system: 'Be brief.', json: false, schema: '', built_in_tools: [], own_tools: '' }
  const { id } = await playground.send({ workspace, setup, text: 'Hello, 世界', images: [] })
  for await (const event of await playground.watch({ workspace, id })) {
    if (event.type === 'answer' && event.answer.status !== 'running') return
  }
}

async function fill(home: string): Promise<void> {
  await using server = await startContractServer()
  await using keyless = await startContractServer({ key: null })
  const app = await openApp(home)
  const addVerified = async (model: NewModel, workspace = DEFAULT_WORKSPACE): Promise<void> => {
    const { id } = await app.models.create(workspace, model)
    await app.verifier.verify(workspace, { id }, { activate: true })
    await app.models.enable(workspace, { id })
  }
  await addVerified(modelAt(server, 'anthropic_messages', { name: 'usual', max_output_tokens: 2048 }))
  await addVerified(modelAt(keyless, 'openai_chat_completions', { name: 'keyless', temperature: 0.5 }))
  await addVerified(modelAt(server, 'openai_responses', { name: 'unknown-protocol' }))
  const pool = { name: 'pool', keys: [TEST_KEY, `${TEST_KEY}-second`, `${TEST_KEY}-third`] }
  await app.models.create(DEFAULT_WORKSPACE, modelAt(server, 'openai_chat_completions', pool))
  await app.models.create(DEFAULT_WORKSPACE, modelAt(server, 'openai_responses', { name: 'unverified' }))
  await app.models.edit(DEFAULT_WORKSPACE, { name: 'pool' }, { key_order: 'random' })
  // The server knows only the first key, so this leaves a result for each key and one for a key that has gone.
  await app.verifier.verify(DEFAULT_WORKSPACE, { name: 'pool' })
  await app.fleet.removeKey(DEFAULT_WORKSPACE, { name: 'pool' }, 2)
  await app.routes.set(DEFAULT_WORKSPACE, { name: 'route', members: ['usual', 'unverified', 'keyless'] })
  await app.providers.create(DEFAULT_WORKSPACE, {
    name: 'empty',
    preset: 'ollama',
    base_urls: { openai_chat_completions: 'http://localhost:11434/v1' },
    no_key: true,
  })
  await app.workspaces.create('second')
  await addVerified(modelAt(server, 'openai_chat_completions', { name: 'usual' }), 'second')
  await app.routes.set('second', { name: 'main', members: ['usual'] })
  await app.routes.makeDefault('second', { name: 'main' })
  await converse(app, 'second', 'usual')
  await app.tokens.create(DEFAULT_WORKSPACE, { name: 'editor', fallback: 'route' })
  const { token } = await app.tokens.create('second', { name: 'agent', fallback: 'usual' })
  await app.tokens.authenticate(token)
  await app.settings.update({ language: 'zh-CN', theme: 'dark', wizard_dismissed: true })
  await app.close()

  // Only a later version could write this row.
  new Sqlite(join(home, STORE_FILE))
    .exec(`
      INSERT INTO provider_urls SELECT provider_id, 'later_protocol', base_url
      FROM provider_urls JOIN model_configs USING (provider_id, api_protocol) WHERE name = 'unknown-protocol';
      UPDATE model_configs SET api_protocol = 'later_protocol' WHERE name = 'unknown-protocol'`)
    .close()
}

const folder = join(FIXTURES, fixtureName(MIGRATIONS.length))
if (existsSync(folder)) {
  console.error(`${folder} exists. A released format keeps its fixture; delete an unreleased one to make it again.`)
  process.exit(1)
}

await using scratch = await makeScratch()
await fill(scratch.home)
const expected = await readBack(scratch.home)
mkdirSync(folder, { recursive: true })
for (const name of readdirSync(scratch.home))
  if (name.endsWith('.db')) copyFileSync(join(scratch.home, name), join(folder, name))
writeFileSync(join(folder, EXPECTED_FILE), `${JSON.stringify(expected, null, 2)}\n`)
console.log(`Wrote ${folder}`)
