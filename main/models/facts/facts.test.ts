import { describe, expect, onTestFinished, test } from 'vitest'
import { useBay, workspace } from '#e2e/support/contract-server/bay.ts'
import { capable, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { rawStore } from '#e2e/support/scratch-store.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { openLog } from '#main/log/logger.ts'
import { openStore } from '#main/store/store.ts'
import { saveMeasuredFacts } from '#main/store/tables/model-facts.ts'
import { shortTokens } from '#shared/facts.ts'

const CHAT = 'openai_chat_completions'
const PRICE = { input: 3, output: 15 }
const bay = useBay()
const models = () => bay.core.app.models
const factsOf = async ({ id }) => (await models().get(workspace, { id })).facts
const edit = ({ id }, patch) => models().edit(workspace, { id }, patch)
let count = 0
const create = (fields) =>
  models().create(workspace, {
    name: `new-${++count}`,
    api_protocol: CHAT,
    base_url: `https://relay-${count}.example/v1`,
    model: 'gpt-4o',
    no_key: true,
    ...fields,
  })

async function list(draft, data) {
  bay.server.script({ chunks: [JSON.stringify({ data })] })
  return bay.core.app.client.listModels(await draft)
}

describe("the user's facts", () => {
  test('are merged, cleared and audited, and end neither service nor mends', async () => {
    const model = await bay.add(CHAT)
    bay.server.script({ error: { status: 400, message: "Unsupported parameter: 'temperature'" } })
    await model.ask({ temperature: 1 })
    await expect.poll(() => bay.core.app.mends.list(workspace, model)).toHaveLength(1)
    await edit(model, { user_facts: { price: PRICE, context_window: 9000 } })
    expect(await edit(model, { user_facts: { context_window: null, image: false } })).toMatchObject({
      in_service: true,
      facts: { price: { value: PRICE, source: 'user' }, context_window: null, image: { value: false } },
    })
    expect(await bay.core.app.mends.list(workspace, model)).toHaveLength(1)
    const audited = rawStore(bay.core.home).prepare('SELECT changes_json FROM audit_log').pluck().all()
    expect(audited.join()).toContain('{"field":"price","from":null,"to":"input=3,output=15"}')
  })

  test.each([
    { price: { input: -1, output: 1 } },
    { price: { input: 1 } },
    { price: { ...PRICE, cached: 1 } },
    { price: { input: '3', output: 1e99 } },
    { context_window: 0 },
    { context_window: 1.5 },
    { max_output: 1e12 },
    { tools: 'yes' },
  ])('refuse %j by its field', async (user_facts) => {
    await expect(create({ user_facts })).rejects.toMatchObject({ details: { field: Object.keys(user_facts)[0] } })
  })

  test('go to a duplicate, but not to a copy for another id', async () => {
    const { id } = await create({ user_facts: { price: PRICE } })
    expect((await bay.core.app.fleet.duplicate(workspace, { id })).user_facts).toEqual({ price: PRICE })
    const [other] = await bay.core.app.fleet.addMany(workspace, { id }, ['gpt-4o-mini'])
    expect(other?.facts.price).toMatchObject({ source: 'list_price', value: { input: 0.15 } })
  })

  test('are set and shown on the command line, and reach a process that is running', async () => {
    const model = await bay.add(CHAT, { name: 'typed' })
    const run = (line: string) => runBuiltCli(line.split(' '), bay.core.env)
    await model.ask({ max_output_tokens: 500 })
    const { stdout } = await run('edit typed --price input=3,output=15 --context-window 131072 --fact max_output=100')
    expect(stdout).toMatch(/Price +\$3 input, \$15 output per million tokens \(set by you\)/)
    await model.ask({ max_output_tokens: 500 })
    expect(bay.lastBody().max_tokens).toBe(100)
    expect((await run('list --search typed')).stdout).toMatch(/128K +\$3\/\$15/)
    expect((await run('edit typed --price input=3,input=4 --json')).json()).toMatchObject({ error: { field: 'price' } })
    expect((await run('edit typed --unset price --json')).json().facts.price).toBeNull()
  })
})

describe('measured facts', () => {
  const verify = ({ id }) => bay.core.app.verifier.verify(workspace, { id }, { with: ['image', 'tools'] })

  test('come only from a definite result, and end with the configuration', async () => {
    const model = await bay.add(CHAT)
    bay.server.respond((request) => (request.body.tools ? undefined : capable(request)))
    await verify(model)
    const measured = { image: { value: true, source: 'measured' }, tools: { value: false }, pdf: null }
    expect(await factsOf(model)).toMatchObject(measured)
    bay.server.respond(({ text }) =>
      /image|tools/.test(text) ? { error: { status: 429, message: 'Slow down' } } : undefined,
    )
    await verify(model)
    expect(await factsOf(model)).toMatchObject(measured)
    expect((await edit(model, { model: 'another' })).facts).toMatchObject({ image: null, tools: null })
  })

  test("beat the user's window only where smaller, and are dropped if an edit overtook them", async () => {
    const model = await create({ user_facts: { context_window: 8000 } })
    const store = await openStore(bay.core.home, openLog(bay.core.home))
    onTestFinished(() => store.close())
    const measure = (context_window) => store.write((db) => saveMeasuredFacts(db, model, { context_window }))
    await measure(9000)
    expect((await factsOf(model)).context_window).toEqual({ value: 8000, source: 'user' })
    await measure(2048)
    expect((await factsOf(model)).context_window).toEqual({ value: 2048, source: 'measured' })
    await edit(model, { model: 'another' })
    await measure(2048)
    expect((await factsOf(model)).context_window?.source).toBe('user')
  })
})

describe("the endpoint's facts", () => {
  test('reach a model that is in use, and end with its id or the next list', async () => {
    const model = await bay.add(CHAT, { model: 'listed' })
    const draft = () => models().draftForListing(workspace, { id: model.id }, {})
    await model.ask()
    expect(await list(draft(), [{ id: 'listed', max_completion_tokens: 77 }])).toEqual([{ id: 'listed' }])
    await model.ask({ max_output_tokens: 500 })
    expect(bay.lastBody().max_tokens).toBe(77)
    expect((await edit(model, { model: 'other' })).facts.max_output).toBeNull()
    await list(draft(), [{ id: 'listed' }])
    expect((await edit(model, { model: 'listed' })).facts.max_output).toBeNull()
  })

  test('reach models that are added after the list was read, in that workspace alone', async () => {
    const { providers, workspaces } = bay.core.app
    const provider = { name: 'later', base_urls: { [CHAT]: bay.server.baseUrl(CHAT) }, keys: [TEST_KEY] }
    await list(providers.draftForListing(workspace, provider), [{ id: 'gpt-4o', context_length: 4096 }])
    const { id } = await providers.create(workspace, provider)
    const [added] = await providers.addModels(workspace, { id }, { model_ids: ['gpt-4o'] })
    expect(added?.facts).toMatchObject({
      context_window: { value: 4096, source: 'endpoint' },
      price: { source: 'list_price' },
    })
    await workspaces.create('other')
    const apart = await models().create('other', modelAt(bay.server, CHAT, { model: 'gpt-4o' }))
    expect(apart.facts.context_window?.source).toBe('list_price')
  })
})

test("a local server's preset is free, unlike a bare loopback URL or Ollama's cloud", async () => {
  const local = await create({ preset: 'ollama', base_url: 'http://localhost:11434/v1' })
  expect(local.facts).toMatchObject({
    price: { value: { input: 0, output: 0 }, source: 'local' },
    context_window: null,
  })
  for (const fields of [
    { base_url: 'http://localhost:4000/v1' },
    { preset: 'ollama', base_url: 'http://localhost:11434/v1', model: 'gpt-oss:120b-cloud' },
    { preset: 'ollama', base_url: 'https://ollama.com/v1' },
  ])
    expect((await create(fields)).facts.price?.source).not.toBe('local')
  expect((await edit(local, { keys: [TEST_KEY] })).facts.price?.source).toBe('local')
  expect((await edit(local, { base_url: 'https://moved.example/v1', no_key: true })).facts.price?.source).toBe(
    'list_price',
  )
})

test("a multiplier scales the catalogue's prices and not the user's, and follows a model to a key of its own", async () => {
  const listed = await create({})
  const own = await create({ base_url: listed.base_url, user_facts: { price: PRICE } })
  const setMultiplier = (price_multiplier) =>
    bay.core.app.providers.edit(workspace, { id: listed.provider_id }, { price_multiplier })
  await setMultiplier(0.5)
  expect((await factsOf(own)).price?.value).toEqual(PRICE)
  expect((await edit(listed, { keys: [TEST_KEY] })).facts.price?.value).toMatchObject({ input: 1.25, output: 5 })
  await expect(setMultiplier(-1)).rejects.toMatchObject({ details: { field: 'price_multiplier' } })
})

test("the catalogue's entry is stored, and looked up again for another version, on a thread if need be", async () => {
  await using core = await openTestApp()
  await core.app.models.create(workspace, {
    name: 'a',
    api_protocol: CHAT,
    base_url: 'https://api.openai.com/v1',
    model: 'gpt-4o',
    no_key: true,
  })
  const sqlite = rawStore(core.home)
  const windowAfter = async (change: string) => {
    sqlite.exec(`UPDATE model_configs SET catalogued_json = json_set(catalogued_json, ${change})`)
    return (await core.app.models.list(workspace))[0]?.facts.context_window
  }
  expect(await windowAfter("'$.facts.context_window', 5")).toEqual({ value: 5, source: 'catalogue' })
  core.app.followStore()
  expect(await windowAfter("'$.version', 'old'")).toEqual({ value: 128_000, source: 'catalogue' })
  expect(await windowAfter("'$.facts.context_window', 6")).toMatchObject({ value: 6 })
})

test('windows are shortened as their vendors name them', () => {
  const short = {
    900: '900',
    8192: '8K',
    128_000: '128K',
    131_072: '128K',
    1_047_576: '1M',
    1_048_576: '1M',
    1_500_000: '1.5M',
  }
  for (const [tokens, text] of Object.entries(short)) expect(shortTokens(Number(tokens))).toBe(text)
})
