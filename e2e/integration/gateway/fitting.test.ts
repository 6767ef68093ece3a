// The test, the client and the gateway fit a request to its model in the same way, and log what they changed.
import { expect, test } from 'vitest'
import { userMessage } from '#shared/neutral.ts'
import { useGateway, workspace } from './gateway.ts'
import { CHAT, MESSAGES, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, upstream } = gateway
const messages = [userMessage('Hi')]
const generate = (name, request) =>
  gateway.app.client.generateText({ workspace, model: { name } }, { messages, ...request })
const adjusted = async (model, purpose) =>
  (await gateway.logged({ model, purpose })).map((row) => row.adjusted).filter(Boolean)

test("a caller's values are lowered to the protocol's range and the model's limit", async () => {
  const model = await gateway.add(MESSAGES, { max_output_tokens: 900 })
  await generate(model, { temperature: 1.5, max_output_tokens: 5000 })
  await upstream(CHAT, model, { temperature: 1.5, max_tokens: 5000 })
  await upstream(MESSAGES, model, { temperature: 1, max_tokens: 5000 })
  expect(server.requests).toMatchObject(Array(3).fill({ body: { temperature: 1, max_tokens: 900 } }))
  expect(await adjusted(model, 'command')).toEqual(['temperature,max_output_tokens'])
  expect(await adjusted(model, 'gateway')).toEqual(['max_output_tokens', 'temperature,max_output_tokens'])
})

test("a probe keeps its own limit, whatever the model's is", async () => {
  const name = await gateway.add(CHAT, { max_output_tokens: 1 })
  await gateway.app.verifier.verify(workspace, { name })
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([32, 32, 128])
})

test('a refused JSON mode is replaced by a prompt, and logged, for all three', async () => {
  const error = { status: 400, message: 'response_format is not supported' }
  const model = await gateway.add(CHAT)
  server.respond(({ body }) => (body.response_format ? { error } : undefined))
  await gateway.app.verifier.verify(workspace, { name: model }, { with: ['tools'] })
  await generate(model, { json: {} })
  await upstream(RESPONSES, model, { text: { format: { type: 'json_object' } } })
  for (const purpose of ['verification', 'command', 'gateway'])
    expect(await adjusted(model, purpose), purpose).toEqual(['json_mode'])
})

test("a Chat model's quirks give the same body, whether the request is translated or passed on", async () => {
  const protocol_options = {
    token_field: 'max_completion_tokens',
    short_tool_ids: true,
    assistant_after_tools: true,
    reasoning_on_every_turn: true,
  }
  const model = await gateway.add(CHAT, { protocol_options })
  const [id, name] = ['call_of_another_model', 'look']
  const user = { role: 'user', content: 'Go' }
  const passedOn = await upstream(CHAT, model, {
    max_tokens: 50,
    messages: [
      user,
      { role: 'assistant', content: null, tool_calls: [{ id, type: 'function', function: { name, arguments: '{}' } }] },
      { role: 'tool', tool_call_id: id, content: 'Done' },
      user,
    ],
  })
  const translated = await upstream(RESPONSES, model, {
    max_output_tokens: 50,
    input: [
      user,
      { type: 'function_call', call_id: id, name, arguments: '{}' },
      { type: 'function_call_output', call_id: id, output: 'Done' },
      user,
    ],
  })
  expect(translated).toEqual(passedOn)
  expect(translated).toMatchObject({
    max_completion_tokens: 50,
    messages: [user, { reasoning_content: '' }, { tool_call_id: 'id0000001' }, { role: 'assistant' }, user],
  })
})
