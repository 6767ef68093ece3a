import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { MODEL_IDS, PROTOCOL_IDS, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { combinedPatch } from '#main/verification/suggestions.ts'

const [CHAT, , MESSAGES, GEMINI] = PROTOCOL_IDS
const server = await startContractServer()
const core = await openTestApp()
const { models, verifier, client } = core.app
let made = 0

beforeEach(() => server.clear())
afterAll(() => Promise.all([server.close(), core.close()]))

const save = (protocol, fields = {}) =>
  models.create('default', modelAt(server, protocol, { name: `m${made++}`, ...fields }))
const refuse = (when, message, status = 400) =>
  server.respond((request) => (when(request) ? { error: { status, message } } : undefined))
const sends = (field) => (request) => JSON.stringify(request.body).includes(`"${field}"`)

async function mendedBy(model) {
  const { suggestions } = await verifier.verify('default', { id: model.id })
  await models.edit('default', { id: model.id }, combinedPatch(suggestions))
  expect((await verifier.verify('default', { id: model.id })).attempt_status).toBe('succeeded')
  return suggestions.map(({ patch }) => patch)
}

describe.each(PROTOCOL_IDS)('one correction on %s', (protocol) => {
  test('for a version that is missing or doubled', async () => {
    const right = server.baseUrl(protocol)
    const base_url = right === server.origin ? `${right}/v1` : server.origin
    expect(await mendedBy(await save(protocol, { base_url }))).toEqual([{ base_url: right }])
  })

  test('for a refused temperature, also where a relay calls it a 500', async () => {
    refuse(sends('temperature'), 'temperature is deprecated for this model', 500)
    expect(await mendedBy(await save(protocol, { temperature: 0.5 }))).toEqual([{ temperature: null }])
  })

  test('for replies that only close their reasoning, and none for those that open it too', async () => {
    server.respond(() => ({ answer: { text: 'Hm</think>{"ok": true}' } }))
    expect(await mendedBy(await save(protocol))).toEqual([{ protocol_options: { starts_in_reasoning: true } }])
    server.respond(() => ({ answer: { text: '<think>Hm</think>{"ok": true}' } }))
    const { id } = await save(protocol)
    expect((await verifier.verify('default', { id })).suggestions).toEqual([])
  })

  test.each(['Stream must be set to true', '该模型仅支持流式输出'])('for "%s"', async (message) => {
    refuse(({ stream }) => !stream, message)
    expect(await mendedBy(await save(protocol))).toEqual([{ protocol_options: { stream_only: true } }])
  })
})

test.each([
  [
    CHAT,
    {},
    'max_tokens',
    "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    { token_field: 'max_completion_tokens' },
  ],
  [
    CHAT,
    { token_field: 'max_completion_tokens' },
    'max_completion_tokens',
    'Extra inputs are not permitted: max_completion_tokens',
    { token_field: 'max_tokens' },
  ],
  [CHAT, {}, 'stream_options', 'Unknown parameter: stream_options', { stream_usage: false }],
  [
    MESSAGES,
    { reasoning_effort: 'low' },
    'budget_tokens',
    'thinking.type.enabled is not supported for this model',
    { thinking_style: 'adaptive' },
  ],
  [
    GEMINI,
    { reasoning_effort: 'low', thinking_style: 'level' },
    'thinkingLevel',
    'Thinking level is not supported for this model.',
    { thinking_style: 'budget' },
  ],
])('%s with %j refuses %s', async (protocol, protocol_options, field, message, expected) => {
  refuse(sends(field), message)
  expect(await mendedBy(await save(protocol, { protocol_options }))).toEqual([{ protocol_options: expected }])
})

test.each([
  [400, 'max_tokens is too large: at most 16'],
  [400, 'temperature must be 1'],
  [404, 'The model `m` does not exist'],
])('nothing is suggested for a %i that says "%s"', async (status, message) => {
  refuse(() => true, message, status)
  const { id } = await save(MESSAGES)
  expect(await verifier.verify('default', { id })).toMatchObject({ attempt_status: 'failed', suggestions: [] })
})

describe('discovery', () => {
  const list = async (ref, draft) =>
    (await client.listModels(await models.draftForListing('default', ref, draft))).map(({ id }) => id)
  const page = (document) => ({ chunks: [JSON.stringify(document)] })

  test.each(PROTOCOL_IDS)('lists the models of an unsaved form on %s', async (protocol) => {
    expect(await list(undefined, modelAt(server, protocol, { name: '', model: '' }))).toEqual(MODEL_IDS)
  })

  test.each([
    [CHAT, { data: [{ id: 'one' }], has_more: true }, [{ id: 'two' }], 'after=one'],
    [
      MESSAGES,
      { data: [{ id: 'one' }], has_more: true, last_id: 'one' },
      { data: [{ id: 'two' }], has_more: false },
      'after_id=one',
    ],
    [
      GEMINI,
      { models: [{ name: 'models/one' }], nextPageToken: 'n' },
      { models: [{ name: 'models/two' }] },
      'pageToken=n',
    ],
  ])('follows the pages of %s', async (protocol, first, second, cursor) => {
    server.script(page(first), page(second))
    expect(await list(undefined, modelAt(server, protocol))).toEqual(['one', 'two'])
    expect(server.requests[1].path).toContain(cursor)
  })

  test('a failure on a later page, or pages that go round, is a failure', async () => {
    const first = page({ models: [{ name: 'models/one' }], nextPageToken: 'n' })
    server.script(first, { error: { status: 500 } }, first, first)
    await expect(list(undefined, modelAt(server, GEMINI))).rejects.toMatchObject({ code: 'MODEL_UPSTREAM_ERROR' })
    await expect(list(undefined, modelAt(server, GEMINI))).rejects.toMatchObject({ code: 'MODEL_INVALID_RESPONSE' })
  })

  test('a stored key does not follow a draft to another origin', async () => {
    await using elsewhere = await startContractServer()
    const { id } = await save(CHAT)
    await expect(list({ id }, { base_url: elsewhere.baseUrl(CHAT) })).rejects.toMatchObject({
      code: 'MODEL_KEY_REQUIRED',
    })
    expect(elsewhere.requests).toEqual([])
  })
})

describe('the command line', () => {
  const modelbay = (...args) => runBuiltCli(args, { ...core.env, WORK_KEY: TEST_KEY })

  test('adds from a preset, names the remedy, and applies it only with --fix', async () => {
    await modelbay(
      'add',
      'p',
      '--preset',
      'openai',
      '--protocol',
      CHAT,
      '--base-url',
      server.origin,
      '--model',
      'm',
      '--key-env',
      'WORK_KEY',
    )
    expect((await modelbay('verify', 'p')).stdout).toContain(
      `--fix applies: Change the Base URL to ${server.origin}/v1`,
    )
    expect(await modelbay('verify', 'p', '--fix')).toMatchObject({ status: 0 })
    expect(server.requests.at(-1).body).toHaveProperty('max_completion_tokens')
    expect(JSON.parse((await modelbay('discover', 'p', '--json')).stdout)).toEqual(MODEL_IDS.map((id) => ({ id })))
  })

  test("offers the nearest ids, and shows the endpoint's words only with --debug and without the key", async () => {
    const { name } = await save(CHAT, { model: 'contract-mdel' })
    refuse(({ method }) => method === 'POST', `Unknown model for ${TEST_KEY}`, 404)
    const plain = await modelbay('verify', name)
    expect(plain.stdout).toContain(`Similar ids that the endpoint lists: ${MODEL_IDS[0]}`)
    expect(plain.stdout + plain.stderr).not.toContain('Unknown model for')
    expect((await modelbay('verify', name, '--debug')).stderr).toContain('debug: Unknown model for [hidden]')
  })

  test('a suggestion outlives its process, even from a test that passed, until it is followed', async () => {
    const shown = async ({ name }) => (await modelbay('show', name, '--json')).json()
    const warm = await save(CHAT, { temperature: 0.5 })
    refuse(sends('temperature'), 'temperature is a teapot')
    await verifier.verify('default', { id: warm.id })
    expect((await modelbay('show', warm.name)).stdout).toMatch(/Suggestion +Use the model’s default temperature\n$/)
    expect(JSON.stringify(await shown(warm))).not.toContain('teapot')
    await models.edit('default', { id: warm.id }, { temperature: null })
    expect((await shown(warm)).suggestions).toEqual([])

    server.respond(() => ({ answer: { text: 'Hm</think>{"ok": true}' } }))
    await verifier.verify('default', { id: warm.id })
    expect(await shown(warm)).toMatchObject({
      capabilities: Array(3).fill({ success: true, error: null }),
      suggestions: [{ reason: 'starts_in_reasoning' }],
    })
  })

  test('says how to give a key to a model that has none, and reads a bare 404 against the list', async () => {
    const keyless = await save(CHAT, { keys: [], no_key: true })
    expect((await modelbay('verify', keyless.name)).stdout).toContain(`modelbay edit ${keyless.name} --key-stdin`)
    const misspelt = await save(CHAT, { model: 'contract-mdel' })
    refuse(({ method }) => method === 'POST', 'Not found', 404)
    expect((await modelbay('verify', misspelt.name)).stdout).toContain(
      `Similar ids that the endpoint lists: ${MODEL_IDS[0]}`,
    )
  })

  test('never copies the master key', async () => {
    const { stdout } = await modelbay(
      'add',
      'k',
      '--preset',
      'ollama',
      '--model',
      'm',
      '--key-env',
      'MODELBAY_MASTER_KEY',
      '--json',
    )
    expect(JSON.parse(stdout).error.code).toBe('MODEL_KEY_REQUIRED')
  })
})
