import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import OpenAI from 'openai'
import { describe, expect, test } from 'vitest'
import { createApp } from '#main/app.ts'
import { RESPONSES_FILE } from '#main/store/responses/types.ts'
import { eventsIn, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server } = gateway
const client = (apiKey = gateway.token, url = gateway.url) =>
  new OpenAI({ apiKey, baseURL: `${url}/v1`, maxRetries: 0 }).responses
const sent = () => server.requests.at(-1)?.text
const user = (content: string) => ({ role: 'user' as const, content })
const reference = ({ id }: { id?: string }) => ({ type: 'item_reference' as const, id: id! })
const tools = [
  { type: 'function' as const, name: 'tide', parameters: { type: 'object', properties: {} }, strict: false },
]
const NO_PREVIOUS = {
  status: 400,
  code: 'previous_response_not_found',
  param: 'previous_response_id',
  type: 'invalid_request_error',
}

describe.each([CHAT, MESSAGES, GEMINI])('on a model of %s', (model) => {
  test.each([false, true])('a tool loop goes on by id and by reference (stream: %s)', async (stream) => {
    const create = (body: Omit<OpenAI.Responses.ResponseCreateParams, 'stream'>) =>
      stream
        ? client()
            .stream({ model, tools, ...body })
            .finalResponse()
        : client().create({ model, tools, ...body })
    server.script({
      answer: {
        reasoning: 'Pondering',
        signature: 'c2lnbmVk',
        text: 'Looking',
        tool_calls: [{ id: 'call_1', name: 'tide', input: {} }],
      },
    })
    const first = await create({ instructions: 'Be brief', input: 'When?' })
    const { call_id } = first.output.find((item) => item.type === 'function_call')!
    const result = { type: 'function_call_output' as const, call_id, output: 'At nine' }

    const second = await create({ previous_response_id: first.id, input: [result] })
    const byId = sent()
    expect(byId).toMatch(/When\?.*Looking.*At nine/s)
    expect(byId).not.toContain('Be brief')
    if (model !== CHAT) expect(byId).toContain('c2lnbmVk')
    expect(second).toMatchObject({ store: true, previous_response_id: first.id })

    await create({ input: [user('When?'), ...first.output.map(reference), result] })
    expect(sent()).toBe(byId)
    await create({ previous_response_id: second.id, input: 'Thanks' })
    expect(sent()).toMatch(/When\?.*Looking.*At nine.*Thanks/s)
  })
})

test('a response can be read, listed and deleted, and what continued it stays whole', async () => {
  const first = await client().create({
    model: CHAT,
    input: [{ role: 'system', content: 'Rules' }, user('One')],
    metadata: { a: 'b' },
  })
  const second = await client().create({ model: CHAT, input: 'Two', previous_response_id: first.id })
  expect(await client().retrieve(first.id)).toEqual(first)
  const listed = await Array.fromAsync(client().inputItems.list(second.id, { limit: 3 }))
  expect(listed).toMatchObject([
    { content: [{ text: 'Two' }] },
    first.output[0],
    { content: [{ text: 'One' }] },
    { role: 'system' },
  ])
  await expect(client().cancel(first.id)).rejects.toMatchObject({ status: 400 })

  await client().delete(first.id)
  for (const action of ['retrieve', 'delete'] as const) {
    await expect(client()[action](first.id)).rejects.toThrow(`404 Response with id '${first.id}' not found.`)
  }
  await client().create({ model: CHAT, input: 'Three', previous_response_id: second.id })
  expect(sent()).toMatch(/Rules.*One.*Two.*Three/s)
})

test('no other token reaches a response, not even a later one of the same name', async () => {
  const first = await client(await gateway.newToken('reused')).create({ model: CHAT, input: 'Secret' })
  await gateway.app.tokens.revoke(workspace, 'reused')
  server.clear()
  for (const other of [client(), client(await gateway.newToken('reused'))]) {
    for (const model of [CHAT, RESPONSES]) {
      await expect(other.create({ model, previous_response_id: first.id, input: 'What?' })).rejects.toMatchObject(
        NO_PREVIOUS,
      )
      await expect(other.create({ model, input: first.output.map(reference) })).rejects.toMatchObject({
        status: 404,
        param: 'input',
      })
    }
    await expect(other.inputTokens.count({ model: CHAT, previous_response_id: first.id })).rejects.toMatchObject(
      NO_PREVIOUS,
    )
    for (const action of ['retrieve', 'delete'] as const)
      await expect(other[action](first.id)).rejects.toMatchObject({ status: 404 })
  }
  expect(server.requests).toEqual([])
})

test('with store: false a turn may continue a stored one, but is not stored', async () => {
  const first = await client().create({ model: CHAT, input: 'One' })
  const second = await client().create({ model: CHAT, input: 'Two', previous_response_id: first.id, store: false })
  expect([sent(), second]).toMatchObject([expect.stringMatching(/One.*Two/s), { store: false }])
  await expect(client().create({ model: CHAT, input: 'Three', previous_response_id: second.id })).rejects.toMatchObject(
    NO_PREVIOUS,
  )
})

test('what a client got of a stream that broke can be referred to', async () => {
  server.script({ answer: { text: ['Half an', ' answer'] }, after: 'Half an', end: 'cut' })
  const events = eventsIn(await (await gateway.ask(RESPONSES, CHAT, { stream: true })).text())
  expect(events.at(-1).type).toBe('response.failed')
  expect(await client().retrieve(events[0].response.id)).toMatchObject({ status: 'failed', output_text: 'Half an' })
  await client().create({
    model: CHAT,
    input: [user('Hi'), reference(events.find(({ item }) => item).item), user('Go on')],
  })
  expect(sent()).toMatch(/Half an".*Go on/s)
})

test('references that add up to more than a body may hold are refused', async () => {
  server.script({ answer: { text: 'x'.repeat(2 ** 20) } })
  const { output } = await client().create({ model: CHAT, input: 'Hi' })
  await expect(client().create({ model: CHAT, input: Array(40).fill(reference(output[0]!)) })).rejects.toMatchObject({
    status: 413,
  })
})

test('a reply does not wait for a locked file, and its follow-up does', async () => {
  const first = await client().create({ model: CHAT, input: 'One' })
  const rival = new Sqlite(join(gateway.home, RESPONSES_FILE)).exec('BEGIN IMMEDIATE')
  const second = await client().create({ model: CHAT, input: 'Two', previous_response_id: first.id })
  const third = client().create({ model: CHAT, input: 'Three', previous_response_id: second.id })
  await gateway.upstream(CHAT, CHAT)
  rival.close()
  await third
  expect(sent()).toMatch(/One.*Two.*Three/s)
})

test('a conversation goes on in another process, after a restart, and on a Responses model', async () => {
  server.script({ answer: { reasoning: 'Pondering', text: 'Noted' } })
  const first = await client().create({ model: MESSAGES, input: 'One' })
  const other = await createApp(gateway.app.platform)
  await other.gateway.listenOn(0)
  const second = await client(gateway.token, (await other.gateway.state()).url!).create({
    model: GEMINI,
    input: 'Two',
    previous_response_id: first.id,
  })
  await other.close()
  await gateway.restart()
  await client().create({ model: RESPONSES, input: 'Three', previous_response_id: second.id })
  expect(sent()).toMatch(/One.*Noted.*Two.*Three/s)
  expect(sent()).not.toMatch(/modelbay|previous_response_id/)
})
