import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PROTOCOL_IDS, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { rawStore, refusalOf } from '#e2e/support/scratch-store.ts'
import { LOG_FILE } from '#main/log/logger.ts'
import { type ModelRequest, userMessage } from '#shared/neutral.ts'
import { query } from './support.ts'

const workspace = 'default'
const HI = { messages: [userMessage('Hi')] }

test('a row of an unknown protocol is kept and never called, while the others work', async () => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  const { client, models, verifier } = core.app
  await core.addInService(modelAt(server, 'openai_responses'))
  const known = await core.addInService(modelAt(server, 'anthropic_messages'))
  rawStore(core.home)
    .exec(`INSERT INTO provider_urls SELECT provider_id, 'later', base_url FROM provider_urls JOIN model_configs USING (provider_id, api_protocol) WHERE is_default; 
 UPDATE model_configs SET api_protocol = 'later' WHERE is_default`)
    .close()
  const row = "SELECT json_array(name, provider_id, updated_at) FROM model_configs WHERE api_protocol = 'later'"
  const before = query(core.home, row)
  server.clear()

  const unsupported = { code: 'MODEL_PROTOCOL_UNSUPPORTED' }
  expect(await refusalOf(() => client.generateText({ workspace }, HI))).toMatchObject(unsupported)
  expect(
    await refusalOf(() => verifier.verify(workspace, { name: 'openai_responses' }, { activate: true })),
  ).toMatchObject(unsupported)
  expect(server.requests).toEqual([])
  expect(query(core.home, row)).toEqual(before)

  await models.makeDefault(workspace, { id: known.id })
  await client.generateText({ workspace }, HI)
  expect(server.requests).toMatchObject([{ protocol: 'anthropic_messages' }])
  expect(await models.list(workspace)).toContainEqual(
    expect.objectContaining({ api_protocol: 'later', supported: false }),
  )
})

test.each(PROTOCOL_IDS)('the log holds no key, Base64 or prompt, even when %s quotes them back', async (protocol) => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  const { client, log } = core.app
  await core.addInService(modelAt(server, protocol))
  const prompt = 'A private question about marmalade'
  const data = Buffer.from('\x89PNG\r\n\x1a\n a private picture'.repeat(9), 'latin1').toString('base64')
  const image = { type: 'image', source: { media_type: 'image/png', data } } as const
  const request: ModelRequest = { messages: [{ role: 'user', content: [{ type: 'text', text: prompt }, image] }] }
  const secrets = [TEST_KEY, prompt, data.slice(0, 40), core.env.MODELBAY_MASTER_KEY!]

  await client.generateText({ workspace }, request)
  server.script({ error: { status: 400, message: secrets.join(' ') } })
  const failure = await client.generateText({ workspace }, request).catch((error: unknown) => error)
  log.error({ failure, unexpected: new Error(secrets.join(' ')) }, 'A call failed')
  await log.flush()

  const written = readFileSync(join(core.home, LOG_FILE), 'utf8')
  expect(written).toContain('ModelbayError')
  expect(secrets.filter((secret) => written.includes(secret))).toEqual([])
})
