import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { capable, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { useGateway, workspace } from './gateway.ts'
import { AGENTS } from './sdk-agents.ts'
import { CHAT, GEMINI, MESSAGES, PAIRS, question, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server } = gateway
const setRole = (role, name: string | null) => gateway.app.roles.set(workspace, role, name)
let tokens = 0
const tokenWith = async (settings: object) => ({
  url: gateway.url,
  token: (await gateway.app.tokens.create(workspace, { name: `token-${++tokens}`, ...settings })).token,
})

/** The protocol of the endpoint that answered, or else the status. */
async function answerer(
  model: string,
  { url, token }: { url: string; token: string } = gateway,
  from = CHAT as string,
) {
  const { path, body } = question(from as typeof CHAT, model)
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const response = await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) })
  await response.text()
  return response.ok ? server.requests.at(-1)?.protocol : response.status
}

async function listed({ token }: { token: string } = gateway) {
  const response = await gateway.send('/v1/models', undefined, { authorization: `Bearer ${token}` })
  return (await response.json()).data.map(({ id }) => id)
}

beforeEach(async () => {
  await setRole('main', CHAT)
  await setRole('fast', null)
  await setRole('search', null)
})

test.each(PROTOCOL_IDS)('a client of %s reaches each role by its name', async (from) => {
  expect(await answerer('default:fast', gateway, from)).toBe(CHAT)
  await setRole('fast', MESSAGES)
  await setRole('search', GEMINI)
  expect(await answerer('default:fast', gateway, from)).toBe(MESSAGES)
  expect(await answerer('default:search', gateway, from)).toBe(GEMINI)
})

test('the default stands in for a fast model that is out of service, until it is back', async () => {
  const { models } = gateway.app
  const name = await gateway.add(MESSAGES)
  await setRole('fast', name)
  expect(await listed()).toContain('default:fast')
  const { id } = await models.disable(workspace, { name })
  expect(await models.dependents(workspace, [id])).toMatchObject({ fast_model: [name] })
  expect(await answerer('default:fast')).toBe(CHAT)
  expect(await listed()).not.toContain('default:fast')
  await models.enable(workspace, { id })
  expect(await answerer('default:fast')).toBe(MESSAGES)
})

test('a role takes only a chat model in service, and the default cannot be unset', async () => {
  const embedder = await gateway.add(CHAT, { kind: 'embedding' })
  await expect(setRole('fast', embedder)).rejects.toMatchObject({ details: { reason: 'needs_chat_model' } })
  await expect(setRole('main', null)).rejects.toMatchObject({ details: { reason: 'main_role_needed' } })
})

test('a token’s fallback, maps and list follow a switch', async () => {
  const settings = { fallback: 'default', maps: [{ pattern: '*haiku*', target: 'default:fast' }] }
  const free = await tokenWith(settings)
  const onlyFast = await tokenWith({ ...settings, models: ['default:fast'] })
  const onlyMessages = await tokenWith({ ...settings, models: [MESSAGES] })
  expect(await gateway.app.tokens.list(workspace)).toContainEqual(
    expect.objectContaining({ ...settings, models: ['default:fast'] }),
  )
  await setRole('fast', MESSAGES)
  for (const token of [free, onlyFast, onlyMessages]) expect(await answerer('haiku', token)).toBe(MESSAGES)
  expect(await listed(onlyFast)).toEqual(['default:fast'])
  for (const name of ['opus', 'default', MESSAGES]) expect(await answerer(name, onlyFast)).toBe(404)

  await setRole('fast', GEMINI)
  await setRole('main', RESPONSES)
  expect(await answerer('opus', free)).toBe(RESPONSES)
  expect(await answerer('default:fast', onlyFast)).toBe(GEMINI)
  for (const name of ['haiku', 'default:fast']) expect(await answerer(name, onlyMessages)).toBe(404)
})

test('a model that had a role’s name before it was reserved keeps it, and can be edited', async () => {
  const name = await gateway.add(GEMINI)
  const rename = gateway.app.models.edit(workspace, { name }, { name: 'default:fast' })
  await expect(rename).rejects.toMatchObject({ details: { reason: 'name_reserved' } })
  const store = new Sqlite(join(gateway.home, STORE_FILE))
  store.prepare("UPDATE model_configs SET name = 'default:fast' WHERE name = ?").run(name)
  store.close()
  const { id } = await gateway.app.models.edit(workspace, { name: 'default:fast' }, { temperature: 0.5 })
  await setRole('fast', MESSAGES)
  expect(await answerer('default:fast')).toBe(GEMINI)
  await gateway.app.models.remove(workspace, { id })
  expect(await answerer('default:fast')).toBe(MESSAGES)
})

test('the log tells an unknown name in an embeddings call from one in a chat', async () => {
  const { headers } = await gateway.send('/v1/embeddings', { model: 'ada', input: 'a' })
  const call_id = headers.get('x-modelbay-call-id')!
  await gateway.app.callLog.flush()
  expect((await gateway.app.activity.call({ workspace, call_id })).problem).toMatchObject({
    params: { kind: 'embedding' },
  })
})

describe('a run', () => {
  async function run(request: object = {}) {
    const names = { helper_names: ['*haiku*'], vendor_names: ['claude-*'] }
    const opened = await gateway.app.gateway.openFor({ name: 'run', workspace, model: undefined, ...names, ...request })
    onTestFinished(() => opened.close())
    return opened
  }

  test('follows both roles, even past models that have its vendor’s names', async () => {
    for (const name of ['claude-haiku', 'claude-opus']) await gateway.add(GEMINI, { name })
    const opened = await run()
    for (const name of [opened.model, 'claude-haiku', 'claude-opus']) expect(await answerer(name, opened)).toBe(CHAT)
    await setRole('main', RESPONSES)
    await setRole('fast', MESSAGES)
    for (const name of [opened.model, 'claude-opus', 'other']) expect(await answerer(name, opened)).toBe(RESPONSES)
    expect(await answerer('claude-haiku', opened)).toBe(MESSAGES)
  })

  test('keeps to its own model, also for helper calls while there is no fast one', async () => {
    const model = await gateway.add(GEMINI, { name: 'my-haiku' })
    const [opened, withFast] = [await run({ model }), await run({ model, fast: RESPONSES })]
    expect(await answerer('default:fast', opened)).toBe(GEMINI)
    await setRole('fast', MESSAGES)
    expect(await answerer(model, opened)).toBe(GEMINI)
    expect(await answerer('haiku', opened)).toBe(MESSAGES)
    expect(await answerer('haiku', withFast)).toBe(RESPONSES)
  })

  test('under a budget sends nothing to an unpriced model, and goes on after a switch back', async () => {
    const priced = await gateway.add(MESSAGES, { user_facts: { price: { input: 1, output: 2 } } })
    await setRole('main', priced)
    const opened = await run({ budget: 5 })
    await setRole('main', CHAT)
    expect(await answerer(opened.model, opened)).toBeGreaterThanOrEqual(400)
    expect(server.requests).toEqual([])
    await setRole('main', priced)
    expect(await answerer(opened.model, opened)).toBe(MESSAGES)
    await setRole('fast', CHAT)
    await expect(run({ budget: 5 })).rejects.toMatchObject({ code: 'GATEWAY_PRICE_UNKNOWN' })
  })
})

describe.each(PAIRS.filter(([first, second]) => first !== second))(
  'a switch from %s to %s and back',
  (first, second) => {
    const turns = [first, second, first].map((protocol, at) => ({
      protocol,
      answer: {
        reasoning: ['Pondering.'],
        signature: Buffer.from(`turn ${at} from ${protocol} of ${first} and ${second}`).toString('base64'),
        tool_calls: [{ id: `call_${at}`, name: 'weather', input: { city: `City${at}` } }],
      },
    }))
    const refusals = () => server.requests.flatMap(({ refusal }) => refusal?.message ?? [])

    test.each(PROTOCOL_IDS)('keeps the tool loop of a %s client going', async (from) => {
      const step = AGENTS[from]()
      for (const { protocol, answer } of turns) {
        await setRole('fast', protocol)
        server.script({ answer })
        expect((await step(gateway, 'default:fast')).calls).toHaveLength(1)
      }
      await setRole('fast', second)
      server.respond(capable)
      expect((await step(gateway, 'default:fast')).text).toContain('Rain in City2')
      expect(JSON.stringify(server.requests.at(-1)?.body)).toMatch(/Rain in City0.*Rain in City1/)
      expect(server.requests.map(({ protocol }) => protocol)).toEqual([first, second, first, second])
      expect(refusals()).toEqual([])
    })

    test('keeps a chain of stored responses going', async () => {
      const tools = [{ type: 'function', name: 'weather', parameters: { type: 'object' } }]
      let next: object = { input: 'What is the weather?' }
      for (const [at, { protocol, answer }] of turns.entries()) {
        await setRole('main', protocol)
        server.script({ answer })
        const reply = await (await gateway.send('/v1/responses', { model: 'default', tools, ...next })).json()
        expect(reply.error ?? null).toBeNull()
        const { call_id } = reply.output.find(({ type }) => type === 'function_call')
        next = {
          previous_response_id: reply.id,
          input: [{ type: 'function_call_output', call_id, output: `Rain ${at}` }],
        }
      }
      expect(server.requests.map(({ protocol }) => protocol)).toEqual([first, second, first])
      expect(JSON.stringify(server.requests.at(-1)?.body)).toMatch(/What is the weather.*Rain 0.*Rain 1/)
      expect(refusals()).toEqual([])
    })
  },
)
