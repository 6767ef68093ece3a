import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { GoogleGenAI } from '@google/genai'
import { OpenAI } from 'openai'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { PROTOCOL_IDS, type ProtocolId } from '#e2e/support/contract-server/index.ts'
import { hashOf } from '#main/gateway/tokens.ts'
import { ledgerName } from '#main/store/ledger/ledger.ts'
import type { TokenSettings } from '#shared/gateway.ts'
import { eventsIn, expectError, readUntil, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, NORMAL_END, type Question, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server } = gateway
/** A reply of the contract server has seven tokens, and so costs $7. */
const priced = { user_facts: { price: { input: 0, output: 1_000_000 } } }
let made = 0

async function tokenWith(settings: TokenSettings, name = `token-${++made}`) {
  const { token } = await gateway.app.tokens.create(workspace, { name, ...settings })
  const headers = { authorization: `Bearer ${token}` }
  const ask = (model: string, asked?: Question, from: ProtocolId = CHAT) => gateway.ask(from, model, asked, headers)
  const send = (path: string, body?: object) => gateway.send(path, body, headers)
  return {
    name,
    token,
    headers,
    ask,
    send,
    async statuses(...models: string[]) {
      const statuses = []
      for (const model of models) {
        const response = await ask(model)
        await response.text()
        statuses.push(response.status)
      }
      return statuses
    },
    listed: async () => (await (await send('/v1/models')).json()).data.map(({ id }: { id: string }) => id),
    edit: (change: TokenSettings) => gateway.app.tokens.edit(workspace, name, change),
    view: async () => (await gateway.app.tokens.list(workspace)).find((each) => each.name === name)!,
  }
}

const route = async (...members: string[]) =>
  (await gateway.app.routes.set(workspace, { name: `route-${++made}`, members })).name

function setClock(time: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: time })
  onTestFinished(() => void vi.useRealTimers())
}

describe('a budget', () => {
  test('refuses calls once it is spent, but not listing or counting, and can be raised', async () => {
    const model = await gateway.add(CHAT, priced)
    const token = await tokenWith({ budget: 14 })
    expect(await token.statuses(model, model, model)).toEqual([200, 200, 402])
    for (const from of PROTOCOL_IDS) {
      expect(await expectError(await token.ask(model, { stream: true }, from), from, 402)).toMatch(
        /spent \$14\.00 of its \$14\.00 a day, which resets at \d{4}-\d\d-\d\d 00:00\..*modelbay token edit token-\d+ --budget/,
      )
    }
    expect(server.requests).toHaveLength(2)
    expect(await token.listed()).toContain(model)
    expect((await token.send(`/v1/models/${model}`)).status).toBe(200)
    expect(
      (await token.send('/v1/messages/count_tokens', { model, messages: [{ role: 'user', content: 'Hi' }] })).status,
    ).toBe(200)
    await token.edit({ budget: '15' })
    expect(await token.statuses(model, model)).toEqual([200, 402])
  })

  test('is a refusal that no SDK retries, and that Codex gets as a failed response', async () => {
    const model = await gateway.add(CHAT, priced)
    const token = await tokenWith({ budget: 1 })
    await token.statuses(model)
    const sent = vi.spyOn(globalThis, 'fetch')
    onTestFinished(() => sent.mockRestore())
    const [apiKey, messages] = [token.token, [{ role: 'user' as const, content: 'Hi' }]]
    await expect(
      new OpenAI({ apiKey, baseURL: `${gateway.url}/v1` }).chat.completions.create({ model, messages }),
    ).rejects.toMatchObject({ status: 402, code: 'gateway_budget_spent' })
    await expect(
      new Anthropic({ apiKey, baseURL: gateway.url }).messages.create({ model, messages, max_tokens: 9 }),
    ).rejects.toMatchObject({ status: 402, error: { error: { type: 'billing_error', code: 'GATEWAY_BUDGET_SPENT' } } })
    const gemini = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: gateway.url, retryOptions: { attempts: 3 } } })
    await expect(gemini.models.generateContent({ model, contents: 'Hi' })).rejects.toThrow(
      /Payment Required|budget is spent/,
    )
    expect(sent).toHaveBeenCalledTimes(3)

    const codex = { ...token.headers, originator: 'codex_exec', accept: 'text/event-stream' }
    expect(eventsIn(await (await gateway.ask(RESPONSES, model, { stream: true }, codex)).text())).toMatchObject([
      {
        type: 'response.failed',
        response: { error: { code: 'invalid_prompt', message: expect.stringContaining('budget is spent') } },
      },
    ])
  })

  test('lets a call in flight finish', async () => {
    const model = await gateway.add(CHAT, priced)
    const token = await tokenWith({ budget: 1 })
    const held = Promise.withResolvers<void>()
    server.respond(({ stream }) =>
      stream ? { answer: { text: ['One', 'Two'] }, after: 'One', wait: held.promise } : undefined,
    )
    const reader = await readUntil(await token.ask(model, { stream: true }), 'One')
    expect(await token.statuses(model, model)).toEqual([200, 402])
    held.resolve()
    let rest = ''
    for (let read = await reader.read(); !read.done; read = await reader.read()) rest += read.value
    expect(rest).toMatch(NORMAL_END[CHAT])
    expect((await token.view()).spend?.day.cost_usd).toBe(14)
  })

  test('counts what was spent before it was set, by its period, and not for a later token of the same name', async () => {
    const model = await gateway.add(CHAT, priced)
    setClock(Date.parse('2040-05-10T12:00'))
    const token = await tokenWith({})
    await token.statuses(model, CHAT)
    await token.edit({ budget: 7 })
    expect(await token.statuses(model)).toEqual([402])
    vi.setSystemTime(Date.parse('2040-05-11T00:00'))
    await token.edit({ per: 'month' })
    expect(await token.statuses(model)).toEqual([402])
    await token.edit({ per: 'day' })
    expect(await token.statuses(model, model)).toEqual([200, 402])
    expect((await token.view()).spend?.total).toMatchObject({ cost_usd: 14, unpriced_requests: 1 })
    await gateway.app.tokens.revoke(workspace, token.name)
    expect(await (await tokenWith({ budget: 7 }, token.name)).statuses(model)).toEqual([200])
  })

  test('raises one alert in each period, at 80%', async () => {
    const model = await gateway.add(CHAT, priced)
    setClock(Date.parse('2040-05-10T12:00'))
    const token = await tokenWith({ budget: 17.5 })
    const alerts = async () =>
      (await gateway.app.health.alerts(workspace)).filter(
        (alert) => alert.kind === 'budget' && alert.token === token.name,
      )
    await token.statuses(model)
    expect(await alerts()).toEqual([])
    await token.statuses(model)
    await expect.poll(alerts).toMatchObject([{ spent_usd: 14, budget: { usd: 17.5, per: 'day' } }])
    await gateway.restart()
    expect(await token.statuses(model, model)).toEqual([200, 402])
    expect(await alerts()).toHaveLength(1)
    vi.setSystemTime(Date.parse('2040-05-11T12:00'))
    expect(await alerts()).toEqual([])
    await token.statuses(model, model)
    await expect.poll(alerts).toHaveLength(1)
    await gateway.app.tokens.edit(workspace, token.name, { budget: 100 })
    expect(await alerts()).toEqual([])
  })

  test('keeps to the models that have a price', async () => {
    const token = await tokenWith({ budget: 100 })
    const mixed = await route(CHAT, await gateway.add(MESSAGES, priced))
    expect(await expectError(await token.ask(CHAT), CHAT, 402)).toContain(`modelbay edit ${CHAT} --price`)
    expect(await token.statuses(mixed)).toEqual([200])
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([MESSAGES])
  })

  test('refuses every call while its ledger is damaged, which does not stop a token without one', async () => {
    const model = await gateway.add(CHAT, priced)
    const token = await tokenWith({ budget: 100 })
    await token.statuses(model)
    await gateway.restart()
    const name = ledgerName(hashOf(token.token))
    await writeFile(join(gateway.home, name), 'damage')
    expect(await expectError(await token.ask(model), CHAT, 402)).toContain(name)
    expect((await token.edit({ budget: null })).spend).toBeNull()
    expect(await token.statuses(model)).toEqual([200])
    await token.edit({ budget: 100 })
    await rm(join(gateway.home, name))
    expect(await token.statuses(model)).toEqual([200])
  })
})

describe('a list of models', () => {
  test('hides every other model, by whatever way it is asked for', async () => {
    const embedder = await gateway.add(CHAT, { kind: 'embedding' })
    await gateway.app.roles.set(workspace, 'search', GEMINI)
    onTestFinished(async () => {
      await gateway.app.roles.set(workspace, 'search', null)
    })
    const token = await tokenWith({ models: [MESSAGES], fallback: RESPONSES })
    const hidden = [CHAT, 'default', 'unknown', embedder, await route(CHAT, GEMINI)]
    for (const model of hidden) {
      const refusals = [
        token.ask(model),
        token.send(`/v1/models/${model}`),
        token.send('/v1/responses/input_tokens', { model, input: 'Hi' }),
        token.send('/v1/responses/compact', { model, input: 'Hi' }),
        token.send('/v1/embeddings', { model, input: 'Hi' }),
      ]
      for (const refusal of refusals)
        expect(await expectError(await refusal, CHAT, 404)).toContain('limited to some models')
    }
    expect((await token.listed()).filter((name: string) => hidden.includes(name))).toEqual([])
    expect(server.requests).toEqual([])
    await (
      await token.ask(MESSAGES, { fields: { tools: [{ type: 'web_search_20250305', name: 'web_search' }] } }, MESSAGES)
    ).text()
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([MESSAGES])
  })

  test('narrows a route to its listed members, and gives a listed route its members through itself alone', async () => {
    const both = await route(GEMINI, RESPONSES)
    const token = await tokenWith({ models: [RESPONSES] })
    expect([await token.listed(), await token.statuses(both)]).toEqual([[RESPONSES, both], [200]])
    await token.edit({ models: [both], fallback: both })
    expect([await token.listed(), await token.statuses(both, 'unknown', GEMINI)]).toEqual([[both], [200, 200, 404]])
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([RESPONSES, GEMINI, GEMINI])
  })

  test('keeps a stored response from reaching a model that has left it', async () => {
    const token = await tokenWith({ models: [RESPONSES] })
    const { id } = await (await token.ask(RESPONSES, {}, RESPONSES)).json()
    await token.edit({ models: [CHAT] })
    server.clear()
    for (const action of ['', '/input_items']) await (await token.send(`/v1/responses/${id}${action}`)).text()
    await (await token.send(`/v1/responses/${id}/cancel`, {})).text()
    expect(server.requests).toEqual([])
  })

  test('follows a rename, and allows nothing once its last model is deleted', async () => {
    const name = await gateway.add(CHAT)
    const token = await tokenWith({ models: [name] })
    await gateway.app.models.edit(workspace, { name }, { name: 'renamed' })
    expect([(await token.view()).models, await token.statuses('renamed')]).toEqual([['renamed'], [200]])
    await gateway.app.models.remove(workspace, { name: 'renamed' })
    await gateway.add(CHAT, { name: 'renamed' })
    expect([(await token.edit({ origins: [] })).models, await token.listed()]).toEqual([[], []])
    expect(await token.statuses('renamed', CHAT, 'default')).toEqual([404, 404, 404])
  })
})

test('an expired token is told so, until it is extended', async () => {
  const token = await tokenWith({ expires: '1h' })
  expect(await token.statuses(CHAT)).toEqual([200])
  setClock(Date.now() + 3_600_000)
  for (const from of PROTOCOL_IDS)
    expect(await expectError(await token.ask(CHAT, {}, from), from, 401)).toContain('has expired')
  expect([(await token.send('/v1/models')).status, (await token.view()).expired]).toEqual([401, true])
  await token.edit({ expires: null })
  expect(await token.statuses(CHAT)).toEqual([200])
})

test("lists give the window and the output limit in each protocol's fields, and a route's largest", async () => {
  const small = await gateway.add(CHAT, {
    user_facts: { context_window: 8000, max_output: 4000 },
    max_output_tokens: 1000,
  })
  const large = await gateway.add(CHAT, { user_facts: { context_window: 64_000 } })
  const [widening, unknown] = [await route(small, large), await route(CHAT, small)]
  const get = async (path: string, headers = {}) => (await gateway.send(path, undefined, headers)).json()
  const described = await get(`/v1/models/${small}`)
  expect(described).toMatchObject({
    context_length: 8000,
    max_model_len: 8000,
    top_provider: { max_completion_tokens: 1000 },
  })
  expect((await get('/v1/models')).data).toContainEqual(described)
  expect((await get('/v1/models', { 'anthropic-version': '2023-06-01' })).data).toContainEqual(
    expect.objectContaining({ id: small, max_input_tokens: 8000, max_tokens: 1000 }),
  )
  expect((await get('/v1beta/models')).models).toContainEqual(
    expect.objectContaining({ displayName: widening, inputTokenLimit: 64_000, outputTokenLimit: 1000 }),
  )
  expect(await get(`/v1/models/${unknown}`)).not.toHaveProperty('context_length')
})

describe('maps', () => {
  const answering = () => server.requests.map(({ body }) => body.model)
  const idOf = async (name: string) => (await gateway.app.models.get(workspace, { name })).id

  test("win over a model's own name, in order, and follow a rename until the model is deleted", async () => {
    const [own, first, second] = [
      await gateway.add(CHAT, { model: 'own' }),
      await gateway.add(CHAT, { model: 'first' }),
      await gateway.add(CHAT, { model: 'second' }),
    ]
    const token = await tokenWith({
      maps: [
        { pattern: own.toUpperCase(), target: first },
        { pattern: '*', target: await route(second) },
      ],
    })
    expect(await token.statuses(own, 'anything')).toEqual([200, 200])
    const id = await idOf(first)
    await gateway.app.models.edit(workspace, { id }, { name: 'mapped-and-renamed' })
    expect((await token.view()).maps[0]?.target).toBe('mapped-and-renamed')
    expect((await gateway.app.models.dependents(workspace, [id])).tokens).toEqual([token.name])
    await token.statuses(own)
    await gateway.app.models.remove(workspace, { id })
    expect((await token.view()).maps).toHaveLength(1)
    await token.statuses(own)
    expect(answering()).toEqual(['first', 'second', 'first', 'second'])
  })

  test("lead to no model outside the token's list", async () => {
    const [listed, other] = [await gateway.add(CHAT), await gateway.add(CHAT)]
    const token = await tokenWith({ models: [listed], maps: [{ pattern: 'x', target: other }] })
    expect(await token.statuses('x', listed)).toEqual([404, 200])
  })

  test.each([
    [{ pattern: ' ', target: 'default' }, 'map_pattern_invalid'],
    [{ pattern: 'x', target: 'nobody' }, 'map_target_unknown'],
  ])('%o is refused', async (map, reason) => {
    await expect(tokenWith({ maps: [map] })).rejects.toMatchObject({ details: { field: 'maps', reason } })
  })
})
