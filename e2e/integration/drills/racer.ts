// One of several processes on a store: `node racer.ts HOME BASE_URL SEED`. It fails if it ever sees a rule broken.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import * as fc from 'fast-check'
import { TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { createApp } from '#main/app.ts'
import { ModelbayError } from '#shared/errors.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { BROKEN, CALL, NAMES } from './racing.ts'

/** What losing a race, or asking for what the rules forbid, may look like. */
const FAIR_REFUSAL = /^MODEL_(CONFIG_\w+|VERIFICATION_STALE|NO_DEFAULT)$/

const [home = '', base_url = '', seed] = process.argv.slice(2)
const app = await createApp({ version: '0.0.0-test', home, env: process.env })
const { models, verifier, client } = app

type Action = (name: string, unique: string) => Promise<unknown>

const serve: Action = async (name) => {
  await verifier.verify(workspace, { name })
  await models.enable(workspace, { name })
  await client.generateText({ workspace, model: { name } }, CALL)
}
const ACTIONS: Action[] = [
  serve,
  serve,
  (name, model) => models.edit(workspace, { name }, { model }),
  async (name, model) => verifier.replace(await models.draft(workspace, { name }, { model })),
  async (name, unique) => verifier.replace(await models.draft(workspace, { name }, { model: BROKEN + unique })),
  (name) => models.enable(workspace, { name }),
  (name) => models.disable(workspace, { name }),
  (name) => models.makeDefault(workspace, { name }),
  (name) => client.generateText({ workspace, model: { name } }, CALL),
  () => client.generateText({ workspace }, CALL),
  async (name, model) => {
    await models.remove(workspace, { name })
    await models.create(workspace, { name, model, base_url, api_protocol: 'openai_chat_completions', keys: [TEST_KEY] })
  },
]

process.send?.('ready')
await once(process, 'message')
const steps = await fc.sample(fc.tuple(fc.constantFrom(...ACTIONS), fc.constantFrom(...NAMES)), {
  seed: Number(seed),
  numRuns: 150,
})
for (const [index, [action, name]] of steps.entries()) {
  await action(name, `m-${seed}-${index}`).catch((error: unknown) => {
    if (!(error instanceof ModelbayError && FAIR_REFUSAL.test(error.code))) throw error
  })
  const all = await models.list(workspace)
  assert.ok(all.filter(({ is_default }) => is_default).length <= 1, 'There are two defaults')
  assert.ok(
    all.every(({ is_default, enabled }) => enabled || !is_default),
    'The default is disabled',
  )
  assert.ok(
    all.every(({ enabled, in_service }) => enabled === in_service),
    'An enabled model is not trusted',
  )
}
await app.close()
process.disconnect()
