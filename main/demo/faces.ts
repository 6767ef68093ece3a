// Just enough of each protocol to read a prompt and write text back.
import { isObject, type JsonObject } from '#shared/json.ts'
import { type ModelRequest, userMessage } from '#shared/neutral.ts'

export interface Speech {
  pieces: string[]
  input_tokens: number
}

interface Face {
  path: RegExp
  read(body: JsonObject): ModelRequest
  whole(speech: Speech): JsonObject
  events(speech: Speech): JsonObject[]
}

/** Every protocol keeps its words in a string, or under `text` in lists called `content` or `parts`. */
function wordsIn(value: unknown): string {
  if (typeof value === 'string') return value
  if (Array.isArray(value)) return value.map(wordsIn).join('')
  return isObject(value) ? wordsIn(value.text ?? value.content ?? value.parts) : ''
}

function requestOf(system: unknown, turns: unknown, format: unknown): ModelRequest {
  const prompt = wordsIn(Array.isArray(turns) ? turns.at(-1) : turns)
  return { system: wordsIn(system), messages: [userMessage(prompt)], json: format ? {} : undefined }
}

function fieldOf(value: unknown, name: string): unknown {
  return isObject(value) ? value[name] : undefined
}

function usageOf({ input_tokens, pieces }: Speech, ...[input, output, total]: [string, string, string]): JsonObject {
  return { [input]: input_tokens, [output]: pieces.length, [total]: input_tokens + pieces.length }
}

const chatUsage = (speech: Speech): JsonObject => usageOf(speech, 'prompt_tokens', 'completion_tokens', 'total_tokens')

const chat: Face = {
  path: /^\/v1\/chat\/completions$/,
  read: ({ messages, response_format }) => {
    const system = Array.isArray(messages) && messages.filter((turn) => fieldOf(turn, 'role') === 'system')
    return requestOf(system, messages, response_format)
  },
  whole: (speech) => ({
    object: 'chat.completion',
    choices: [{ index: 0, message: { role: 'assistant', content: speech.pieces.join('') }, finish_reason: 'stop' }],
    usage: chatUsage(speech),
  }),
  events: (speech) => [
    ...speech.pieces.map((content) => ({ choices: [{ index: 0, delta: { content } }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage: chatUsage(speech) },
  ],
}

const outputItem = (content: JsonObject[]): JsonObject => ({ type: 'message', id: 'msg', role: 'assistant', content })

const responses: Face = {
  path: /^\/v1\/responses$/,
  read: (body) => requestOf(body.instructions, body.input, fieldOf(body.text, 'format')),
  whole: (speech) => ({
    object: 'response',
    status: 'completed',
    output: [outputItem([{ type: 'output_text', text: speech.pieces.join('') }])],
    usage: usageOf(speech, 'input_tokens', 'output_tokens', 'total_tokens'),
  }),
  events: (speech) => [
    { type: 'response.output_item.added', output_index: 0, item: outputItem([]) },
    ...speech.pieces.map((delta) => ({
      type: 'response.output_text.delta',
      item_id: 'msg',
      output_index: 0,
      content_index: 0,
      delta,
    })),
    { type: 'response.completed', response: responses.whole(speech) },
  ],
}

const messages: Face = {
  path: /^\/v1\/messages$/,
  read: (body) => requestOf(body.system, body.messages, fieldOf(body.output_config, 'format')),
  whole: ({ pieces, input_tokens }) => ({
    type: 'message',
    role: 'assistant',
    content: [{ type: 'text', text: pieces.join('') }],
    stop_reason: 'end_turn',
    usage: { input_tokens, output_tokens: pieces.length },
  }),
  events: ({ pieces, input_tokens }) => [
    { type: 'message_start', message: { type: 'message', role: 'assistant', content: [], usage: { input_tokens } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...pieces.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: pieces.length } },
    { type: 'message_stop' },
  ],
}

const candidate = (text: string): JsonObject => ({ content: { role: 'model', parts: [{ text }] } })
const lastCandidate = (text: string, speech: Speech): JsonObject => ({
  candidates: [{ ...candidate(text), finishReason: 'STOP' }],
  usageMetadata: usageOf(speech, 'promptTokenCount', 'candidatesTokenCount', 'totalTokenCount'),
})

const gemini: Face = {
  path: /^\/v1\w*\/models\/[^/]+:(generateContent|streamGenerateContent)$/,
  read: (body) => requestOf(body.systemInstruction, body.contents, fieldOf(body.generationConfig, 'responseMimeType')),
  whole: (speech) => lastCandidate(speech.pieces.join(''), speech),
  events: (speech) => [...speech.pieces.map((text) => ({ candidates: [candidate(text)] })), lastCandidate('', speech)],
}

export const FACES: readonly Face[] = [chat, responses, messages, gemini]
