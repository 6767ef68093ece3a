// The items that Codex sends beyond messages and calls.
import OpenAI from 'openai'
import { describe, expect, test } from 'vitest'
import { objectsIn } from '#e2e/support/contract-server/index.ts'
import { expectError, useGateway } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask, upstream } = gateway
const QUERY = { type: 'object', properties: { query: { type: 'string' } } }
const SEARCH = { type: 'tool_search', execution: 'client', description: 'Finds tools', parameters: QUERY } as const
const fromAgent = (encrypted_content: string) => ({
  type: 'agent_message',
  author: '/root',
  recipient: '/root/helper',
  content: [
    { type: 'input_text', text: 'Payload:' },
    { type: 'encrypted_content', encrypted_content },
  ],
})

describe.each([CHAT, MESSAGES, GEMINI] as const)('on %s', (model) => {
  test.each([
    ["another agent's message", fromAgent('Count the boats')],
    ['an output without a call', { type: 'function_call_output', name: 'automation', output: 'Count the boats' }],
  ])('%s reaches the model as the words of the user', async (_, item) => {
    const sent = await upstream(RESPONSES, model, { input: [item] })
    const turns = sent.messages ?? sent.contents
    expect(turns).toMatchObject([{ role: 'user' }])
    expect(JSON.stringify(turns)).toContain('Count the boats')
  })

  test.each([false, true])('the model can search for a tool and call what it finds (stream: %s)', async (stream) => {
    const { responses } = new OpenAI({ apiKey: gateway.token, baseURL: `${gateway.url}/v1`, maxRetries: 0 })
    const send = async (input) => {
      const request = { model, input, tools: [SEARCH] }
      return (await (stream ? responses.stream(request).finalResponse() : responses.create(request))).output
    }
    server.script(
      { answer: { tool_calls: [{ id: 'call_1', name: 'tool_search', input: { query: 'tides' } }] } },
      { answer: { tool_calls: [{ id: 'call_2', name: 'sea__tides', input: { query: 'Oslo' } }] } },
    )

    const prompt = { role: 'user', content: 'When is high tide?' }
    const [search] = await send([prompt])
    expect(search).toMatchObject({ type: 'tool_search_call', execution: 'client', arguments: { query: 'tides' } })

    const tools = [{ type: 'namespace', name: 'sea', tools: [{ type: 'function', name: 'tides', parameters: QUERY }] }]
    const found = { type: 'tool_search_output', execution: 'client', call_id: search.call_id, tools }
    expect(await send([prompt, search, found])).toMatchObject([
      { type: 'function_call', namespace: 'sea', name: 'tides' },
    ])
    const { body } = server.requests[1]
    expect(objectsIn(body.tools).flatMap(({ name }) => name ?? [])).toEqual(['tool_search', 'sea__tides'])
    expect(JSON.stringify(body.messages ?? body.contents)).toMatch(/tool_search.*now call: sea__tides/)
  })
})

test('a task that only OpenAI can read is refused, rather than left out', async () => {
  const response = await ask(RESPONSES, CHAT, { fields: { input: [fromAgent('gAAAAABpc2VhbGVk')] } })
  expect(await expectError(response, RESPONSES, 400)).toContain('encrypted')
})
