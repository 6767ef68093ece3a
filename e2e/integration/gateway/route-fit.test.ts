// Routes and output limits follow the facts, for the client and for the gateway in both of its modes.
import { describe, expect, test } from 'vitest'
import { PNG } from '../mends/picky-endpoint.ts'
import { userMessage } from '#shared/neutral.ts'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, MESSAGES } from './wire.ts'

const gateway = await useGateway()
const { server } = gateway
const LONG = 'tide '.repeat(5000)
const OVERFLOW = { error: { status: 400, message: "This model's maximum context length is 8192 tokens." } }
const asked = () => server.requests.map(({ body }) => body.model)
let routes = 0

/** Its members are given by model id, each with its user's facts. */
async function route(members: Record<string, object>) {
  const names: string[] = []
  for (const [model, user_facts] of Object.entries(members)) names.push(await gateway.add(CHAT, { model, user_facts }))
  return (await gateway.app.routes.save(workspace, { name: `route-${++routes}`, members: names })).name
}

const generate = (name: string, request) => gateway.app.client.generateText({ workspace, model: { name } }, request)
const through = (from) => async (name: string, prompt: string) => (await gateway.ask(from, name, { prompt })).ok

describe.each([
  ['the client', (name, prompt) => generate(name, { messages: [userMessage(prompt)] }).then(Boolean, () => false)],
  ['a passed-on request', through(CHAT)],
  ['a translated request', through(MESSAGES)],
])('%s', (_, succeeds) => {
  test('passes over a window that is too small, and moves on after an overflow', async () => {
    const name = await route({ small: { context_window: 2000 }, unknown: {}, large: { context_window: 200_000 } })
    expect(await succeeds(name, 'Hi')).toBe(true)
    server.script(OVERFLOW)
    expect(await succeeds(name, LONG)).toBe(true)
    expect(asked()).toEqual(['small', 'unknown', 'large'])
  })

  test('tries the largest where none seems to fit, and no smaller one after it overflows', async () => {
    const name = await route({ small: { context_window: 1000 }, larger: { context_window: 2000 } })
    expect(await succeeds(name, LONG)).toBe(true)
    server.script(OVERFLOW)
    expect(await succeeds(name, LONG)).toBe(false)
    expect(asked()).toEqual(['larger', 'larger'])
  })
})

test("a list price's window only puts its member last", async () => {
  const name = await route({ 'gpt-4o': {}, unknown: {} })
  server.script(OVERFLOW)
  await generate(name, { messages: [userMessage(LONG.repeat(30))] })
  expect(asked()).toEqual(['unknown', 'gpt-4o'])
})

test('the client gets the overflow in its own words, even if a later member has a dead key', async () => {
  const name = await route({ first: {}, second: {} })
  for (const last of [OVERFLOW, { error: { status: 401, message: 'Bad key' } }]) {
    server.script(OVERFLOW, last)
    expect(await expectError(await gateway.ask(MESSAGES, name), MESSAGES, 400)).toMatch(/prompt is too long/)
  }
})

test('a member is passed over for an input that it lacks, unless all lack it', async () => {
  const name = await route({ plain: { image: false, tools: false }, seeing: { tools: false } })
  const image = { type: 'image', source: { media_type: 'image/png', data: PNG } }
  await generate(name, { messages: [{ role: 'user', content: [image] }] })
  const content = [{ type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } }]
  await gateway.upstream(CHAT, name, { messages: [{ role: 'user', content }] })
  await generate(name, { messages: [userMessage('Hi')], tools: [{ name: 'clock', parameters: { type: 'object' } }] })
  expect(asked()).toEqual(['seeing', 'seeing', 'plain'])
})

test('max_output caps and logs a limit, is never sent unasked, and leaves the test alone', async () => {
  const user_facts = { max_output: 20 }
  const [chat, messages] = [await gateway.add(CHAT, { user_facts }), await gateway.add(MESSAGES, { user_facts })]
  expect(await gateway.upstream(CHAT, chat, { max_tokens: 5000 })).toMatchObject({ max_tokens: 20 })
  expect((await gateway.logged({ model: chat }))[0]?.adjusted).toBe('max_output_tokens')
  expect(await gateway.upstream(CHAT, chat)).not.toHaveProperty('max_tokens')
  expect(await gateway.upstream(CHAT, messages)).toMatchObject({ max_tokens: 20 })
  server.clear()
  await gateway.app.verifier.verify(workspace, { name: messages })
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([32, 32, 128])
})
