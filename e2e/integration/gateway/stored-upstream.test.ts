import OpenAI from 'openai'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { useGateway, workspace } from './gateway.ts'
import { startStoringEndpoint } from './storing-endpoint.ts'
import { CHAT, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const endpoint = await startStoringEndpoint()
const { base_url, requests } = endpoint
const client = (apiKey = gateway.token) => new OpenAI({ apiKey, baseURL: `${gateway.url}/v1`, maxRetries: 0 }).responses
const reference = ({ id }: { id?: string }) => ({ type: 'item_reference' as const, id: id! })
const keysUsed = () => new Set(requests.map(({ key }) => key)).size
const model = 'pooled'

async function addModel(name: string, ...keys: string[]) {
  await gateway.add(RESPONSES, { name, base_url, keys })
  requests.length = 0
  return name
}

beforeAll(() => addModel(model, 'first-key-0001', 'second-key-0002', 'third-key-0003'))
beforeEach(() => void Object.assign(endpoint, { refuse: () => undefined, fields: {} }).requests.splice(0))
afterAll(() => endpoint.close())

test('all that concerns a response goes to the key that made it, as it came, also after a restart', async () => {
  const { id, output } = await client().stream({ model, input: 'One' }).finalResponse()
  await gateway.restart()
  await client().create({ model, input: 'Two', previous_response_id: id })
  await client().create({ model, input: output.map(reference) })
  expect(await client().inputTokens.count({ model, previous_response_id: id })).toMatchObject({ input_tokens: 4321 })
  const compacted = await client().compact({ model, previous_response_id: id })
  await client().create({ model, input: compacted.output as never })
  await gateway.send(`/v1/responses/${id}?include[]=x&key=${gateway.token}`)
  await client().delete(id)
  await expect(client().retrieve(id)).rejects.toMatchObject({ status: 404 })
  expect(requests.slice(1)).toMatchObject([
    { body: { input: 'Two', previous_response_id: id } },
    { body: { input: output.map(reference) } },
    { line: 'POST /v1/responses/input_tokens' },
    { line: 'POST /v1/responses/compact', body: { model: 'contract-model' } },
    { body: { input: [{ type: 'compaction' }] } },
    { line: `GET /v1/responses/${id}?include%5B%5D=x` },
    { line: `DELETE /v1/responses/${id}` },
    { line: `GET /v1/responses/${id}` },
  ])
  expect(keysUsed()).toBe(1)
  expect((await gateway.logged({ model }))[1]).toMatchObject({ input_tokens: 7 })
})

test('a background response is polled, resumed, cancelled and continued, with its key alone', async () => {
  const { id, status } = await client().create({ model, input: 'One', background: true })
  const { output } = await client().retrieve(id)
  const events = await Array.fromAsync(await client().retrieve(id, { stream: true, starting_after: 0 }))
  expect([status, events.at(-1)?.type, (await client().cancel(id)).status]).toEqual([
    'queued',
    'response.completed',
    'cancelled',
  ])
  await client().create({ model, input: output.map(reference) })
  endpoint.refuse = () => [429, '{"error": {"message": "Slow down"}}']
  await expect(client().create({ model, input: 'Two', previous_response_id: id })).rejects.toMatchObject({
    status: 429,
  })
  expect(keysUsed()).toBe(1)
  await expect(client().create({ model: CHAT, input: 'Two', previous_response_id: id })).rejects.toThrow(
    /^400 .*only at the endpoint that made it/,
  )
})

test('a failed response is retrieved as it is', async () => {
  const { id } = await client().create({ model, input: 'One', background: true })
  const failed = { id, status: 'failed', error: { code: 'server_error', message: 'It broke' } }
  endpoint.refuse = () => [200, JSON.stringify(failed)]
  expect(await client().retrieve(id)).toEqual(failed)
})

test('another token’s requests for a response never reach the endpoint', async () => {
  const { id, output } = await client().create({ model, input: 'Secret' })
  const other = client(await gateway.newToken('other'))
  const attempts = [
    other.create({ model, previous_response_id: id, store: false }),
    other.create({ model, input: [{ id: output[1]!.id! }] }),
    other.create({ model, input: [output[0] as never], store: false }),
    other.compact({ model, previous_response_id: id }),
    ...(['retrieve', 'delete', 'cancel'] as const).map((action) => other[action](id)),
    other.inputItems.list(id),
  ]
  await Promise.all(attempts.map((attempt) => expect(attempt).rejects.toThrow('not found')))
  expect(requests).toHaveLength(1)
})

test('an id that the gateway never saw is left to the endpoint', async () => {
  await expect(client().create({ model, input: 'Hi', previous_response_id: 'resp_old' })).rejects.toMatchObject({
    code: 'previous_response_not_found',
  })
  expect(requests).toMatchObject([{ body: { previous_response_id: 'resp_old' } }])
})

test('a route stays with the member that has the conversation, and takes it along when that one fails', async () => {
  await addModel('first', 'first-account-key')
  await addModel('second', 'second-account-key')
  await gateway.app.routes.save(workspace, { name: 'mixed', members: ['first', 'second', CHAT] })
  const next = (input: string, previous?: { id: string }) =>
    client().create({ model: 'mixed', input, previous_response_id: previous?.id })
  const one = await client().create({ model: 'second', input: 'One' })
  const two = await next('Two', one)
  expect([keysUsed(), requests[1]?.body.previous_response_id]).toEqual([1, one.id])

  endpoint.refuse = ({ key }) => (key?.includes('second') ? [500, '{}'] : undefined)
  const three = await next('Three', two)
  expect(JSON.stringify(requests.at(-1))).toMatch(/first-account.*One.*turn.*Two.*turn.*Three/s)
  endpoint.refuse = () => [500, '{}']
  await next('Four', three)
  expect(gateway.server.requests.at(-1)?.text).toMatch(/One.*Two.*Three.*turn.*Four/s)
})

test.each([
  ['says so', { store: false }, undefined, 3],
  ['refuses references', {}, 'Extra inputs are not permitted', 4],
  ['has lost the response', {}, undefined, 5],
])('a conversation goes on at an endpoint that stores nothing and %s', async (name, fields, message, sent) => {
  const stateless = await addModel(name, `key-${sent}-stateless`)
  endpoint.fields = fields
  endpoint.refuse = ({ body }) =>
    message && body.previous_response_id ? [400, JSON.stringify({ error: { message } })] : undefined
  let id: string | undefined
  for (const input of ['One', 'Two', 'Three']) {
    id = (await client().create({ model: stateless, input, previous_response_id: id })).id
    endpoint.forget()
  }
  expect(JSON.stringify(requests.at(-1)?.body)).toMatch(/One.*Two.*Three/s)
  expect(requests).toHaveLength(sent)
  expect(await client().retrieve(id!)).toMatchObject({ id, status: 'completed' })
})

test('a translated model says that it cannot compact, or answer in the background', async () => {
  await expect(client().compact({ model: CHAT, input: 'Hi' })).rejects.toThrow('400 Only a Responses model')
  await expect(client().create({ model: CHAT, input: 'Hi', background: true })).rejects.toThrow(/^400 .*background/)
})
