import { describe, expect, it, onTestFinished } from 'vitest'
import { PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { loggedRequests } from '#main/activity/testing/logged-requests.ts'
import { createApp } from '#main/app.ts'
import { userMessage } from '#shared/neutral.ts'

const workspace = 'default'
const CHAT = 'openai_chat_completions'
const LONG = 'The ferry leaves the north quay at nine. '.repeat(1500)
const CUT = { usage: { input: 2048, output: 3 } }

async function open(protocol, fields = {}) {
  const [core, server] = await Promise.all([openTestApp(), startContractServer()])
  onTestFinished(async () => {
    await Promise.all([core.close(), server.close()])
  })
  const { id } = await core.addInService(modelAt(server, protocol, { name: 'a', ...fields }))
  return {
    app: core.app,
    server,
    id,
    alerts: () => core.app.health.alerts(workspace),
    log: () => loggedRequests(core.app, { workspace, period_ms: 60_000 }),
    /** From a core of its own, as a short command does. */
    ask: async (answer, { prompt = 'Hi', method = 'generateText', purpose = 'command' } = {}) => {
      server.script({ answer: { text: 'Nine.', ...answer } })
      const app = await createApp(core.app.platform)
      await app.client[method]({ workspace, purpose }, { messages: [userMessage(prompt)] })
      await app.close()
    },
  }
}

describe.each(PROTOCOL_IDS)('on %s', (protocol) => {
  it('logs the name in each reply, and alerts once when it becomes another model', async () => {
    const { ask, alerts, log, id } = await open(protocol, { model: 'gpt-4o' })
    const names = ['gpt-4o-2024-08-06', 'gpt-4o-2024-11-20', 'gpt-4o-mini', 'gpt-4o', 'gpt-4o-mini']
    for (const [index, model] of names.entries())
      await ask({ model }, { method: index % 2 ? 'generateText' : 'streamText' })
    expect(await alerts()).toMatchObject([{ kind: 'model_changed', model_id: id, from: names[0], to: 'gpt-4o-mini' }])
    expect((await log()).slice(0, 5).map((row) => row.reported_model)).toEqual(names.toReversed())
  })

  it('warns of each cut prompt, and alerts once', async () => {
    const { ask, alerts, log } = await open(protocol)
    await ask(CUT, { prompt: LONG })
    await ask(CUT, { prompt: LONG, method: 'streamText' })
    expect(await alerts()).toMatchObject([{ kind: 'prompt_cut', model_name: 'a', read_tokens: 2048, server: null }])
    expect((await log()).slice(0, 3).map((row) => row.warnings)).toEqual(['prompt_cut', 'prompt_cut', null])
  })

  it('does both through the gateway, whether it translates or passes on', async () => {
    const { app, server, alerts, log } = await open(protocol)
    const { token } = await app.tokens.create(workspace, { name: 't' })
    await app.gateway.listenOn(0)
    const { url } = await app.gateway.state()
    const post = async (content, stream, answer) => {
      server.script({ answer: { text: 'Nine.', ...answer } })
      const response = await fetch(`${url}/v1/chat/completions`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: JSON.stringify({ model: 'a', stream, messages: [{ role: 'user', content }] }),
      })
      await response.text()
      return response.headers.get('x-modelbay-warnings')
    }
    expect(await post('Hi', false, { model: 'gpt-4o' })).toBeNull()
    expect(await post(LONG, false, { model: 'gpt-4o', ...CUT })).toBe('prompt_cut')
    await post(LONG, true, { model: 'glm-4-flash', ...CUT })
    await expect.poll(alerts).toMatchObject([{ kind: 'model_changed' }, { kind: 'prompt_cut' }])
    expect((await log())[0]).toMatchObject({ stream: true, reported_model: 'glm-4-flash', warnings: 'prompt_cut' })
  })
})

it.each([
  ['openrouter/auto', 0],
  ['my-deployment', 1],
])('does not nag about %s, whose model varies', async (model, count) => {
  const { ask, alerts } = await open(CHAT, { model })
  for (const name of ['gpt-4o', 'claude-sonnet-4-5', 'glm-4-flash']) await ask({ model: name })
  expect(await alerts()).toHaveLength(count)
})

it('leaves inspections out', async () => {
  const { ask, alerts } = await open(CHAT)
  await ask({ model: 'gpt-4o' })
  await ask({ model: 'glm-4-flash', ...CUT }, { prompt: LONG, purpose: 'inspection' })
  expect(await alerts()).toEqual([])
})

it('remembers across processes that a long prompt may be in the cache', async () => {
  const { ask, alerts } = await open(CHAT)
  await ask({ usage: { input: 13_500, output: 3 } }, { prompt: LONG })
  await ask({ usage: { input: 1400, output: 3 } }, { prompt: LONG })
  expect(await alerts()).toEqual([])
})

it('ends its alerts when the earlier model answers again and a longer prompt is read whole', async () => {
  const { ask, alerts } = await open(CHAT, { model: 'gpt-4o' })
  await ask({ model: 'gpt-4o' })
  await ask({ model: 'glm-4-flash', ...CUT }, { prompt: LONG })
  expect(await alerts()).toHaveLength(2)
  await ask({ model: 'gpt-4o' })
  expect(await alerts()).toMatchObject([{ kind: 'prompt_cut' }])
  await ask({ model: 'gpt-4o', usage: { input: 13_500, output: 3 } }, { prompt: LONG })
  expect(await alerts()).toEqual([])
})
