// What each vendor must receive, written out in full.
import { MODEL_ID as model, type ProtocolId, TEST_KEY, type VendorError } from '#e2e/support/contract-server/index.ts'
import type { JsonObject } from '#shared/json.ts'
import { type ModelRequest, userMessage } from '#shared/neutral.ts'

interface Expected {
  path: string
  stream_path?: string
  headers: Record<string, string>
  /** The body for a lone "Hi". */
  bare: JsonObject
  /** What streaming adds to it. */
  stream: JsonObject
  /** What asking for any JSON object adds. */
  json: JsonObject
  conversation: JsonObject
  /** The vendor's refusal of a prompt that does not fit. */
  too_long: VendorError
}

export const CONVERSATION: ModelRequest = {
  system: 'Be brief.',
  messages: [userMessage('Hi'), { role: 'assistant', content: [{ type: 'text', text: 'Hello' }] }, userMessage('Bye')],
  temperature: 0,
  top_p: 0.9,
  max_output_tokens: 64,
}

const bearer = { authorization: `Bearer ${TEST_KEY}` }
const turn = (role: string, content: unknown): JsonObject => ({ role, content })
const blocks = (role: string, text: string): JsonObject => turn(role, [{ type: 'text', text }])
const item = (role: string, part: JsonObject): JsonObject => ({ type: 'message', role, content: [part] })
const said = (text: string): JsonObject => item('user', { type: 'input_text', text })
const parts = (role: string, text: string): JsonObject => ({ role, parts: [{ text }] })

export const EXPECTED: Record<ProtocolId, Expected> = {
  openai_chat_completions: {
    path: '/v1/chat/completions',
    headers: bearer,
    bare: { model, messages: [turn('user', 'Hi')] },
    stream: { stream: true, stream_options: { include_usage: true } },
    json: { response_format: { type: 'json_object' } },
    conversation: {
      model,
      messages: [turn('system', 'Be brief.'), turn('user', 'Hi'), turn('assistant', 'Hello'), turn('user', 'Bye')],
      temperature: 0,
      top_p: 0.9,
      max_tokens: 64,
    },
    too_long: {
      status: 400,
      code: 'context_length_exceeded',
      message: "This model's maximum context length is 8192 tokens.",
    },
  },
  openai_responses: {
    path: '/v1/responses',
    headers: bearer,
    bare: { model, store: false, input: [said('Hi')] },
    stream: { stream: true },
    json: { text: { format: { type: 'json_object' } } },
    conversation: {
      model,
      store: false,
      instructions: 'Be brief.',
      input: [said('Hi'), item('assistant', { type: 'output_text', text: 'Hello', annotations: [] }), said('Bye')],
      temperature: 0,
      top_p: 0.9,
      max_output_tokens: 64,
    },
    too_long: {
      status: 400,
      code: 'context_length_exceeded',
      message: 'Your input exceeds the context window of this model.',
    },
  },
  anthropic_messages: {
    path: '/v1/messages',
    headers: { 'x-api-key': TEST_KEY, 'anthropic-version': '2023-06-01' },
    bare: { model, max_tokens: 4096, messages: [blocks('user', 'Hi')] },
    stream: { stream: true },
    json: {},
    conversation: {
      model,
      system: 'Be brief.',
      messages: [blocks('user', 'Hi'), blocks('assistant', 'Hello'), blocks('user', 'Bye')],
      temperature: 0,
      top_p: 0.9,
      max_tokens: 64,
    },
    too_long: { status: 400, message: 'prompt is too long: 210000 tokens > 200000 maximum' },
  },
  gemini_generate_content: {
    path: `/v1beta/models/${model}:generateContent`,
    stream_path: `/v1beta/models/${model}:streamGenerateContent?alt=sse`,
    headers: { 'x-goog-api-key': TEST_KEY },
    bare: { contents: [parts('user', 'Hi')] },
    stream: {},
    json: { generationConfig: { responseMimeType: 'application/json' } },
    conversation: {
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      contents: [parts('user', 'Hi'), parts('model', 'Hello'), parts('user', 'Bye')],
      generationConfig: { temperature: 0, topP: 0.9, maxOutputTokens: 64 },
    },
    too_long: {
      status: 400,
      message: 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
    },
  },
}
