import { afterAll, beforeEach, describe, expect, it } from 'vitest'
import { EXPECTED } from '#e2e/integration/expected-requests.ts'
import type { JsonObject } from '#shared/json.ts'
import { MODEL_ID, PROTOCOL_IDS, type ProtocolId, startContractServer, TEST_KEY } from './index.ts'

const server = await startContractServer()
beforeEach(() => server.clear())
afterAll(() => server.close())

function post(
  protocol: ProtocolId,
  change: { path?: string; headers?: Record<string, string>; body?: JsonObject } = {},
) {
  const { path, headers, body } = { ...EXPECTED[protocol], ...change }
  return fetch(server.origin + path, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ ...EXPECTED[protocol].bare, ...body }),
  })
}

const hi = { role: 'user', content: 'Hi' }
const geminiHi = { role: 'user', parts: [{ text: 'Hi' }] }
const chatCall = { id: 'a', type: 'function', function: { name: 'clock', arguments: '{}' } }
const toolUse = { type: 'tool_use', id: 'a', name: 'clock', input: {} }
const chatLoop = (id: string) => [
  hi,
  { role: 'assistant', tool_calls: [{ ...chatCall, id }] },
  { role: 'tool', tool_call_id: id, content: 'noon' },
]
const toolRound = [
  { role: 'assistant', content: [toolUse] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a' }] },
]
const geminiLoop = (thoughtSignature?: string) => [
  geminiHi,
  { role: 'model', parts: [{ functionCall: { name: 'clock' }, thoughtSignature }] },
  { role: 'user', parts: [{ functionResponse: { name: 'clock', response: {} } }] },
]
const thinking = { max_tokens: 2048, thinking: { type: 'enabled', budget_tokens: 1024 } }
const textFile = { filename: 'a.txt', file_data: 'data:text/plain;base64,SGk=' }
const reasoningItem = { type: 'reasoning', id: 'rs_1', summary: [] }

/** Part of the refusal's message, and the fields that earn it. */
const FAULTS: Record<ProtocolId, [string, JsonObject][]> = {
  openai_chat_completions: [
    ['application/pdf', { messages: [{ role: 'user', content: [{ type: 'file', file: textFile }] }] }],
    ['messages.0.content', { messages: [{ role: 'user', content: [{ type: 'input_text', text: 'Hi' }] }] }],
    ['must be followed', { messages: [hi, { role: 'assistant', tool_calls: [chatCall] }, hi] }],
    ['must be followed', { messages: [hi, { role: 'tool', tool_call_id: 'a', content: 'noon' }] }],
    ["the word 'json'", { response_format: { type: 'json_object' } }],
    ['too long', { messages: chatLoop('a'.repeat(41)) }],
    ['Two token limits', { max_tokens: 8, max_completion_tokens: 8 }],
    ['stream_options', { stream_options: { include_usage: true } }],
  ],
  openai_responses: [
    ['input', { input: [{ role: 'assistant', content: [{ type: 'input_text', text: 'Hi' }] }] }],
    ['call_id', { input: [hi, { type: 'function_call_output', call_id: 'a', output: 'noon' }] }],
    ["the word 'json'", { instructions: 'Use JSON.', text: { format: { type: 'json_object' } } }],
    ['not persisted', { input: [hi, reasoningItem] }],
    ['could not be verified', { input: [hi, { ...reasoningItem, encrypted_content: 'Zm9yZWlnbg==' }] }],
    ['max_output_tokens', { max_output_tokens: 8 }],
  ],
  anthropic_messages: [
    ['max_tokens', { max_tokens: undefined }],
    ['top-level', { messages: [{ role: 'system', content: 'Hi' }] }],
    ['non-whitespace', { messages: [{ role: 'user', content: [{ type: 'text', text: ' ' }] }] }],
    ['tool_result', { messages: [hi, { role: 'assistant', content: [toolUse] }, hi] }],
    ['budget_tokens', { max_tokens: 2048, thinking: { type: 'enabled', budget_tokens: 2048 } }],
    ['must be unique', { messages: [hi, ...toolRound, ...toolRound] }],
    ['must start with a thinking block', { ...thinking, messages: [hi, ...toolRound] }],
    ['forces tool use', { ...thinking, tool_choice: { type: 'any' } }],
    [
      'Invalid `signature`',
      {
        messages: [
          hi,
          { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm', signature: 'Zm9yZWlnbg==' }] },
          hi,
        ],
      },
    ],
    ['temperature', { temperature: 1.5 }],
  ],
  gemini_generate_content: [
    ['contents.0.role', { contents: [{ ...geminiHi, role: 'assistant' }] }],
    ['contents.0.parts', { contents: [{ role: 'user', parts: [] }] }],
    [
      'function response',
      { contents: [geminiHi, { role: 'model', parts: [{ functionCall: { name: 'a' } }] }, geminiHi] },
    ],
    ['missing a thought_signature', { contents: geminiLoop() }],
    ['Corrupted', { contents: geminiLoop('Zm9yZWlnbg==') }],
    ['Invalid function name', { tools: [{ functionDeclarations: [{ name: '1st tool' }] }] }],
    ['only one of', { generationConfig: { thinkingConfig: { thinkingBudget: 0, thinkingLevel: 'LOW' } } }],
  ],
}

/** Requests that look wrong, and that the vendors take. */
const TAKEN: Record<ProtocolId, JsonObject> = {
  openai_chat_completions: { messages: [hi, { role: 'system', content: 'Late' }] },
  openai_responses: { previous_response_id: 'r', input: [{ type: 'function_call_output', call_id: 'a', output: '1' }] },
  anthropic_messages: { messages: [hi, hi, ...toolRound, hi, { role: 'system', content: 'Late' }] },
  gemini_generate_content: {
    contents: [geminiHi, { role: 'user', parts: [{ inline_data: { mime_type: 'image/jpeg', data: '_9j_' } }] }],
    tools: { function_declarations: [{ name: 'clock' }] },
  },
}

describe.each(PROTOCOL_IDS)('the contract server, as %s', (protocol) => {
  const { path, headers } = EXPECTED[protocol]
  const isGemini = protocol === 'gemini_generate_content'

  it('accepts a sound request', async () => {
    expect((await post(protocol)).status).toBe(200)
  })

  it('is no stricter than its vendor', async () => {
    await post(protocol, { body: TAKEN[protocol] })
    expect(server.requests.map(({ refusal }) => refusal)).toEqual([undefined])
  })

  it('refuses a doubled version segment', async () => {
    expect((await post(protocol, { path: `/v1${path}` })).status).toBe(404)
  })

  it('refuses a wrong key, and the right key in another header', async () => {
    const wrong = Object.entries(headers).map(([name, value]) => [name, value.replace(TEST_KEY, 'wrong')])
    expect((await post(protocol, { headers: Object.fromEntries(wrong) })).status).toBe(isGemini ? 400 : 401)
    expect((await post(protocol, { headers: { 'api-key': TEST_KEY } })).status).toBe(isGemini ? 403 : 401)
  })

  it.each([...FAULTS[protocol], ['surprise', { surprise: 1 }] as const])('refuses with "%s"', async (words, body) => {
    const response = await post(protocol, { body })
    const kind = isGemini ? { status: 'INVALID_ARGUMENT' } : { type: 'invalid_request_error' }
    expect(response.status).toBe(400)
    expect(await response.json()).toMatchObject({ error: { ...kind, message: expect.stringContaining(words) } })
  })

  it('keeps a scripted reply for a request that it accepts', async () => {
    server.script({ error: { status: 503 } })
    expect((await post(protocol, { body: { surprise: 1 } })).status).toBe(400)
    expect((await post(protocol)).status).toBe(503)
  })

  it('lists its models', async () => {
    const response = await fetch(`${server.origin}/${isGemini ? 'v1beta' : 'v1'}/models`, { headers })
    const list = isGemini ? { models: [{ name: `models/${MODEL_ID}` }, {}] } : { data: [{ id: MODEL_ID }, {}] }
    expect(await response.json()).toMatchObject(list)
  })
})

it('refuses a Messages request without anthropic-version', async () => {
  const response = await post('anthropic_messages', { headers: { 'x-api-key': TEST_KEY } })
  expect(await response.json()).toEqual({
    type: 'error',
    error: { type: 'invalid_request_error', message: 'anthropic-version: header is required' },
  })
})
