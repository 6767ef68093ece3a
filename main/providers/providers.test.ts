import * as fc from 'fast-check'
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { MODEL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { rawStore, refusalOf } from '#e2e/support/scratch-store.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { Store } from '#main/store/store.ts'
import { ModelbayError } from '#shared/errors.ts'
import { userMessage } from '#shared/neutral.ts'
import { allPages } from '#shared/pages.ts'

const W = 'default'
const [CHAT, MESSAGES] = ['openai_chat_completions', 'anthropic_messages'] as const
const [ONE, TWO, THREE] = ['provider-key-0001', 'provider-key-0002', 'provider-key-0003']
const RELAY = { name: 'relay' }
const [server, elsewhere] = await Promise.all([startContractServer({ key: null }), startContractServer({ key: null })])
let core, app

beforeEach(async () => {
  core = await openTestApp()
  app = core.app
  server.clear()
  elsewhere.clear()
})
afterEach(() => core.close())
afterAll(() => Promise.all([server.close(), elsewhere.close()]))

const keyOf = ({ headers }) => headers['x-api-key'] ?? headers.authorization.replace('Bearer ', '')
const sent = (from = server) =>
  from.requests.map((request) => `${String(request.body.model)} ${keyOf(request).slice(-1)}`).toSorted()
const ask = (name?) =>
  app.client.generateText({ workspace: W, model: name && { name } }, { messages: [userMessage('Hi')] })
const serving = async () => (await app.models.list(W)).filter(({ in_service }) => in_service).map(({ model }) => model)
const refuse = (matches, status = 401) =>
  server.respond((request) => (matches(request) ? { error: { status } } : undefined))
const add = (name, fields = {}) =>
  app.models.create(W, {
    name,
    model: name,
    api_protocol: CHAT,
    base_url: server.baseUrl(CHAT),
    keys: [ONE],
    ...fields,
  })
const groups = async () =>
  (await app.providers.list(W)).map(({ models }) => models.map(({ name }) => name).join()).toSorted()

async function relay(keys = [ONE], model_ids = ['a', 'b']) {
  await app.providers.create(W, { ...RELAY, base_urls: { [CHAT]: server.baseUrl(CHAT) }, keys })
  await app.bulkTests.testMany(W, await app.providers.addModels(W, RELAY, { model_ids }), { enable: true }).ended
  server.clear()
}

async function replace(patch, options = {}) {
  const { view, ended } = await app.bulkTests.replace(await app.providers.draft(W, RELAY, patch), options)
  await ended
  return view
}

test('a sole key that is replaced with itself is said to be in the pool', async () => {
  await relay()
  const refusal = await refusalOf(() => app.providers.draft(W, RELAY, { replace_key: { position: 1, key: ONE } }))
  expect(refusal).toMatchObject({ reason: 'key_already_in_pool', params: { position: 1 } })
})

test('a provider is saved with its first models, or not at all', async () => {
  const provider = { ...RELAY, base_urls: { [CHAT]: server.baseUrl(CHAT) }, keys: [ONE] }
  const create = (vectors) =>
    app.providers.create(W, provider, [{ model_ids: ['a'] }, { model_ids: [vectors], kind: 'embedding' }])
  expect(await refusalOf(() => create(' '))).toMatchObject({ reason: 'field_required' })
  expect(await groups()).toEqual([])
  expect((await create('b')).models).toHaveLength(2)
  expect(await app.models.get(W, { name: 'relay/b' })).toMatchObject({ kind: 'embedding' })
})

describe('a model', () => {
  test('joins the provider that has its credentials and room for its URL', async () => {
    await add('a')
    await add('b')
    await add('c', { api_protocol: MESSAGES, base_url: server.baseUrl(MESSAGES) })
    await add('other-key', { keys: [TWO] })
    await add('other-header', { headers: { 'x-team': 'red' } })
    await add('other-path', { base_url: `${server.origin}/v2` })
    expect(await groups()).toEqual(['a,b,c', 'other-header', 'other-key', 'other-path'])
  })

  test('moves alone when its key changes, and an automatic provider goes with its last model', async () => {
    await relay()
    await app.models.edit(W, { name: 'relay/a' }, { keys: [TWO] })
    expect([await groups(), await serving()]).toEqual([['relay/a', 'relay/b'], ['b']])
    await app.models.remove(W, { name: 'relay/a' })
    await app.models.remove(W, { name: 'relay/b' })
    expect(await app.providers.list(W)).toMatchObject([{ name: 'relay', models: [] }])
  })

  test("that is its provider's only one takes the provider along", async () => {
    await relay([ONE], ['a'])
    expect(await app.models.edit(W, { name: 'relay/a' }, { keys: [TWO] })).toMatchObject({ provider: 'relay' })
    expect(await app.providers.list(W)).toMatchObject([{ key_hints: ['0002'] }])
  })

  test('keeps its own URL and keys whatever is done to the others', async () => {
    const urls = [`${server.origin}/v1`, `${server.origin}/v2`, elsewhere.origin]
    const connection = fc.record({
      api_protocol: fc.constantFrom(CHAT, MESSAGES),
      base_url: fc.constantFrom(...urls),
      keys: fc.constantFrom([ONE], [TWO], [ONE, TWO]),
    })
    const steps = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.option(connection)), { maxLength: 12 })
    const expected = new Map()
    await fc.assert(
      fc.property(steps, async (all) => {
        for (const [name, fields] of all) {
          if (!fields) await (expected.delete(name) && app.models.remove(W, { name }))
          else await (expected.has(name) ? app.models.edit(W, { name }, fields) : add(name, fields))
          if (fields)
            expected.set(name, [fields.api_protocol, fields.base_url, fields.keys.map((key) => key.slice(-4))])
          const models = await app.models.list(W)
          expect(
            new Map(models.map((model) => [model.name, [model.api_protocol, model.base_url, model.key_hints]])),
          ).toEqual(expected)
          expect(await groups()).not.toContain('')
        }
      }),
      { seed: 14, numRuns: 30 },
    )
  })
})

describe('a provider', () => {
  test('adds the models that its endpoint lists, once', async () => {
    await relay([ONE], [])
    const listed = await app.client.listModels(await app.providers.draftForListing(W, RELAY))
    const model_ids = listed.map(({ id }) => id)
    expect((await app.providers.addModels(W, RELAY, { model_ids })).map(({ name }) => name)).toEqual(
      MODEL_IDS.map((id) => `relay/${id}`),
    )
    expect(await app.providers.addModels(W, RELAY, { model_ids })).toEqual([])
  })

  test('keeps trust through a rename and a new protocol, and loses it with an untested key', async () => {
    await relay()
    await app.providers.edit(W, RELAY, { name: 'new', base_urls: { [MESSAGES]: server.origin } })
    expect(await serving()).toEqual(['a', 'b'])
    await app.providers.edit(W, { name: 'new' }, { add_keys: [TWO] })
    expect(await app.models.list(W)).toMatchObject(
      Array(2).fill({ provider: 'new', trust_status: 'unverified', enabled: false }),
    )
  })

  test.each([
    [
      { base_urls: { [CHAT]: elsewhere.baseUrl(CHAT) } },
      { reason: 'new_origin_needs_keys', params: { keys: 2, headers: 0 } },
    ],
    [{ base_urls: { [MESSAGES]: elsewhere.origin }, keys: [THREE] }, { reason: 'provider_one_origin' }],
    [{ base_urls: { [CHAT]: null, [MESSAGES]: server.origin } }, { reason: 'provider_url_in_use' }],
    [{ add_keys: [TWO] }, { reason: 'key_already_in_pool', params: { position: 2 } }],
    [{ name: 'new', expected_revision: 99 }, { code: 'MODEL_CONFIG_CONFLICT' }],
  ])('refuses %j, with or without a test', async (patch, error) => {
    await relay([ONE, TWO])
    expect(await refusalOf(() => app.providers.edit(W, RELAY, patch))).toMatchObject(error)
    expect(await refusalOf(() => replace(patch))).toMatchObject(error)
    expect([await serving(), sent(), sent(elsewhere)]).toEqual([['a', 'b'], [], []])
  })

  test('gives up a key without taking a model out of service', async () => {
    await relay([ONE, TWO])
    await app.providers.removeKey(W, RELAY, 1)
    for (const name of ['relay/a', 'relay/b']) await ask(name)
    expect(sent()).toEqual(['a 2', 'b 2'])
  })

  test('shares a dead key among its models, but not a key that only one of them may not use', async () => {
    await relay([ONE, TWO, THREE])
    server.respond(
      (request) =>
        ({
          [ONE]: { error: { status: 401 } },
          [TWO]: request.body.model === 'a' ? { error: { status: 403 } } : undefined,
        })[keyOf(request)],
    )
    for (let call = 0; call < 3; call++) await ask('relay/a')
    server.requests.length = 0
    for (let call = 0; call < 2; call++) await Promise.all([ask('relay/a'), ask('relay/b').then(() => ask('relay/b'))])
    expect(new Set(sent())).toEqual(new Set(['a 3', 'b 2', 'b 3']))
    expect((await app.providers.get(W, RELAY)).key_states.map(({ state }) => state)).toEqual([
      'refused',
      'ready',
      'ready',
    ])
  })

  test('goes only by force while it has models', async () => {
    await relay()
    expect(await refusalOf(() => app.providers.remove(W, RELAY))).toMatchObject({ params: { count: 2 } })
    await app.providers.remove(W, RELAY, { force: true })
    expect([await app.models.list(W), await app.providers.list(W)]).toEqual([[], []])
  })
})

describe('Test and replace', () => {
  test('gives only a new key one probe on each model, so it can join a dead one, and keeps the other results', async () => {
    await relay()
    refuse((request) => keyOf(request) === ONE)
    expect((await replace({ add_keys: [TWO] })).summary).toMatchObject({ saved: true, out_of_service: [] })
    expect([sent(), await serving()]).toEqual([
      ['a 2', 'b 2'],
      ['a', 'b'],
    ])
    const { capabilities } = await app.models.get(W, { name: 'relay/a' })
    expect(capabilities.map(({ id, key_position = 1 }) => `${id} ${key_position}`)).toEqual([
      'text 1',
      'stream 1',
      'json 1',
      'text 2',
    ])
  })

  test('gives every probe to a model whose last test failed', async () => {
    await relay([ONE], ['a'])
    refuse((request) => keyOf(request) === ONE)
    await app.verifier.verify(W, { name: 'relay/a' })
    await replace({ keys: [TWO] })
    expect((await app.models.get(W, { name: 'relay/a' })).capabilities).toMatchObject(Array(3).fill({ success: true }))
  })

  test('moves every model to a new address with a key that was typed again', async () => {
    await relay()
    await replace({ base_urls: { [CHAT]: elsewhere.baseUrl(CHAT) }, keys: [ONE] })
    expect([sent(), sent(elsewhere).length, await serving()]).toEqual([[], 6, ['a', 'b']])
  })

  test('changes nothing where one model fails, names the key, and can go on without that model', async () => {
    await relay()
    const before = [await app.providers.list(W), await app.models.list(W)]
    refuse((request) => request.body.model === 'b' && keyOf(request) === THREE, 403)
    const job = await replace({ keys: [TWO, THREE] })
    expect(job.tasks).toMatchObject([{ status: 'passed' }, { status: 'failed', key: { position: 2, hint: '0003' } }])
    expect([await app.providers.list(W), await app.models.list(W)]).toEqual(before)
    server.clear()
    for (let click = 0; click < 2; click++)
      expect((await app.bulkTests.acceptPartial(W, job.id)).summary).toMatchObject({
        saved: true,
        out_of_service: ['relay/b'],
      })
    expect([sent(), await serving()]).toEqual([[], ['a']])
  })

  test('takes two clicks on going on as one, and can go on after the store could not be written', async () => {
    await relay()
    refuse((request) => keyOf(request) === TWO && request.body.model === 'b')
    const job = await replace({ keys: [TWO] })
    const accept = () => app.bulkTests.acceptPartial(W, job.id)
    vi.spyOn(Store.prototype, 'write').mockRejectedValueOnce(new ModelbayError('STORE_WRITE_FAILED'))
    await expect(accept()).rejects.toMatchObject({ code: 'STORE_WRITE_FAILED' })
    expect(await serving()).toEqual(['a', 'b'])
    await Promise.all([accept(), accept()])
    expect([job.summary.out_of_service, await serving()]).toEqual([['relay/b'], ['a']])
  })

  test('never saves what no model passed', async () => {
    await relay()
    refuse((request) => keyOf(request) === TWO)
    const job = await replace({ keys: [TWO] }, { partial: true })
    expect(await refusalOf(() => app.bulkTests.acceptPartial(W, job.id))).toMatchObject({ reason: 'nothing_passed' })
    expect([job.summary.saved, await serving()]).toEqual([false, ['a', 'b']])
  })

  test.each([
    ['the provider is edited', () => app.providers.edit(W, RELAY, { name: 'other' })],
    ['a tested model is edited', () => app.models.edit(W, { name: 'relay/a' }, { temperature: 1 })],
    ['an untested model enters service', () => app.models.enable(W, { name: 'relay/b' })],
  ])('is overtaken if meanwhile %s', async (_, act) => {
    await relay()
    await app.models.disable(W, { name: 'relay/b' })
    server.respond(() => ({ wait: act() }))
    expect(await replace({ keys: [TWO] })).toMatchObject({
      summary: { saved: false },
      error: { code: expect.stringMatching(/STALE|CONFLICT/) },
    })
    expect(await app.providers.list(W)).toMatchObject([{ key_hints: ['0001'] }])
  })
})

test('migrated copies of one account become one provider, and the others are numbered without gaps', async () => {
  const keys = [ONE, ONE, ONE, TWO, ONE, THREE]
  const models = []
  for (const [at, key] of keys.entries()) models.push(await add(`m${at}`, { keys: [`${key}-${at}`] }))
  // As the migration leaves them: each has its own encrypted copy.
  for (const [at, { provider_id }] of models.entries()) {
    const sealed = await app.vault.seal({ keys: [keys[at]], headers: {} })
    rawStore(core.home)
      .prepare('UPDATE providers SET sealed_credentials = ?, may_have_twin = 1 WHERE id = ?')
      .run(sealed, provider_id)
  }
  await app.providers.mergeMigrated()
  const { host } = new URL(models[0].base_url)
  expect((await app.providers.list(W)).map((one) => [one.name, one.models.map(({ name }) => name).join()])).toEqual([
    [host, 'm0,m1,m2,m4'],
    [`${host}-2`, 'm3'],
    [`${host}-3`, 'm5'],
  ])
})

test('the window reads every model and provider once, a page at a time', async () => {
  await relay()
  await app.providers.addModels(W, RELAY, { model_ids: Array.from({ length: 498 }, (_, at) => `模型-${at}`) })
  await add('apart', { keys: [THREE] })
  const pages = []
  const models = await allPages(
    async ({ workspace, ...page }) => pages[pages.push(await app.models.list(workspace, page)) - 1],
    W,
  )
  expect([pages.map(({ length }) => length), models]).toEqual([[250, 250, 1], await app.models.list(W)])
  const [first, second] = await app.providers.listAccounts(W)
  expect(await app.providers.listAccounts(W, { limit: 1 })).toEqual([first])
  expect(await app.providers.listAccounts(W, { after: first.name })).toEqual([second])
})

describe('a job', () => {
  test('goes one model at a time on loopback, and its Stop ends no other work', async () => {
    const models = [await add('a'), await add('b'), await add('c'), await add('d')]
    const { promise: wait, resolve } = Promise.withResolvers()
    server.script({ wait })
    const first = app.bulkTests.testMany(W, models.slice(0, 2), { enable: true })
    const second = app.bulkTests.testMany(W, models.slice(2))
    await server.received(0)
    app.jobs.stop(W, second.view.id)
    await second.ended
    expect([server.requests.length, second.view.status]).toEqual([1, 'stopped'])
    resolve(undefined)
    await first.ended
    expect(app.jobs.list(W)).toMatchObject([
      { status: 'finished', tasks: [{ status: 'passed' }, { status: 'passed' }], summary: { made_default: 'a' } },
      { tasks: [{ status: 'stopped' }, { status: 'stopped' }] },
    ])
    expect((await app.models.list(W)).map((model) => model.verification_attempt_status)).toEqual([
      'succeeded',
      'succeeded',
      'idle',
      'idle',
    ])
  })

  test('leaves a test that was already running to itself', async () => {
    const model = await add('a')
    const { promise: wait, resolve } = Promise.withResolvers()
    server.script({ wait })
    await app.runs.start(W, model.id, {})
    const stopped = app.bulkTests.testMany(W, [model])
    await expect.poll(() => stopped.view.tasks[0].status).toBe('running')
    app.jobs.stop(W, stopped.view.id)
    await stopped.ended
    const joined = app.bulkTests.testMany(W, [model], { enable: true })
    await expect.poll(() => joined.view.tasks[0].status).toBe('running')
    resolve(undefined)
    await joined.ended
    expect([server.requests.length, await serving()]).toEqual([3, ['a']])
  })
})

test('a route can be the default, in place of a model and until a model takes over', async () => {
  await relay()
  await app.routes.set(W, { name: 'main', members: ['relay/b', 'relay/a'] })
  await app.routes.makeDefault(W, { name: 'main' })
  const defaults = async () =>
    [...(await app.models.list(W)), ...(await app.routes.list(W))]
      .filter(({ is_default }) => is_default)
      .map(({ name }) => name)
  expect([await defaults(), (await ask()).model_name]).toEqual([['main'], 'relay/b'])
  await app.providers.edit(W, RELAY, { keys: [TWO] })
  await app.verifier.verify(W, { name: 'relay/a' }, { activate: true })
  expect([await defaults(), (await ask()).model_name]).toEqual([['main'], 'relay/a'])
  await app.models.makeDefault(W, { name: 'relay/a' })
  expect(await defaults()).toEqual(['relay/a'])
})

test('the command line adds a provider with its models, and replaces its key', async () => {
  const run = async (args, input?) => {
    const { status, stdout } = await runBuiltCli([...args.split(' '), '--json'], core.env, input)
    return { status, value: JSON.parse(stdout) }
  }
  await run(`provider add relay --protocol chat --base-url ${server.baseUrl(CHAT)} --key-stdin`, ONE)
  expect((await run('provider add-models relay --all')).value).toHaveLength(2)
  expect((await run('add mine --provider relay --model mine')).value).toMatchObject({
    provider: 'relay',
    key_hints: ['0001'],
  })
  await run('verify --all')
  expect((await run('enable --all')).value).toEqual({ done: 3, refused: [] })
  expect((await run('key list mine')).value).toMatchObject([{ shared_with: [{ position: 1 }, { position: 1 }] }])
  refuse(({ body }) => body.model === 'mine')
  const edit = 'provider edit relay --replace-key 1 --key-stdin --verify'
  expect(await run(edit, TWO)).toMatchObject({ status: 1, value: { saved: false, provider: { key_hints: ['0001'] } } })
  expect(await run(`${edit} --partial`, TWO)).toMatchObject({
    status: 0,
    value: { out_of_service: ['mine'], provider: { key_hints: ['0002'] } },
  })
})
