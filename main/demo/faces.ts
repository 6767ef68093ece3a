// Just enough of each protocol to write the script's blocks, whole or as events.
import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, textOf } from '#shared/neutral.ts'

const PIECE = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]*\s+|[^\s\p{Script=Han}]+/gu

export interface Speech {
  blocks: AssistantBlock[]
  input_tokens: number
}

interface Face {
  path: RegExp
  whole(speech: Speech): JsonObject
  events(speech: Speech): JsonObject[]
}

function piecesOf(block: AssistantBlock): string[] {
  if (block.type === 'tool_call') return [JSON.stringify(block.input)]
  return 'text' in block ? (block.text.match(PIECE) ?? []) : []
}

/** A block as the small blocks in which it streams. */
function split(block: AssistantBlock): AssistantBlock[] {
  return 'text' in block ? piecesOf(block).map((text) => ({ ...block, text })) : [block]
}

function usageOf({ input_tokens, blocks }: Speech, [input, output, total]: [string, string, string]): JsonObject {
  const output_tokens = blocks.flatMap(piecesOf).length
  return { [input]: input_tokens, [output]: output_tokens, [total]: input_tokens + output_tokens }
}

const plainUsage = (speech: Speech): JsonObject => usageOf(speech, ['input_tokens', 'output_tokens', 'total_tokens'])
const endsInCall = ({ blocks }: Speech): boolean => blocks.at(-1)?.type === 'tool_call'

function chatMessage(blocks: AssistantBlock[]): JsonObject {
  const calls = blocks
    .filter((block) => block.type === 'tool_call')
    .map(({ id, name, input }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }))
  return {
    role: 'assistant',
    content: textOf(blocks),
    reasoning_content: textOf(blocks, 'reasoning') || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  }
}

function chatEnding(speech: Speech, said: JsonObject): JsonObject {
  return {
    choices: [{ index: 0, ...said, finish_reason: endsInCall(speech) ? 'tool_calls' : 'stop' }],
    usage: usageOf(speech, ['prompt_tokens', 'completion_tokens', 'total_tokens']),
  }
}

const chat: Face = {
  path: /^\/v1\/chat\/completions$/,
  whole: (speech) => chatEnding(speech, { message: chatMessage(speech.blocks) }),
  events: (speech) => [
    ...speech.blocks.flatMap(split).map((piece) => ({ choices: [{ index: 0, delta: chatMessage([piece]) }] })),
    chatEnding(speech, { delta: {} }),
  ],
}

function outputItem(block: AssistantBlock, index: number): JsonObject {
  const [id, text] = [`item_${index}`, piecesOf(block).join('')]
  if (block.type === 'tool_call')
    return { type: 'function_call', id, call_id: block.id, name: block.name, arguments: text }
  if (block.type === 'reasoning') return { type: 'reasoning', id, summary: [{ type: 'summary_text', text }] }
  return { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] }
}

function outputEvents(block: AssistantBlock, output_index: number): JsonObject[] {
  const item = outputItem(block, output_index)
  const done = { type: 'response.output_item.done', output_index, item }
  if (block.type === 'tool_call') return [done]
  const [list, delta] =
    block.type === 'reasoning'
      ? ['summary', { type: 'response.reasoning_summary_text.delta', summary_index: 0 }]
      : ['content', { type: 'response.output_text.delta', content_index: 0 }]
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, [list]: [] } },
    ...piecesOf(block).map((piece) => ({ ...delta, item_id: item.id, output_index, delta: piece })),
    done,
  ]
}

const responses: Face = {
  path: /^\/v1\/responses$/,
  whole: (speech) => ({
    object: 'response',
    status: 'completed',
    output: speech.blocks.map(outputItem),
    usage: plainUsage(speech),
  }),
  events: (speech) => [
    ...speech.blocks.flatMap(outputEvents),
    { type: 'response.completed', response: responses.whole(speech) },
  ],
}

function contentBlock(block: AssistantBlock, text = piecesOf(block).join('')): JsonObject {
  if (block.type === 'tool_call') return { ...block, type: 'tool_use' }
  return block.type === 'reasoning' ? { type: 'thinking', thinking: text, signature: 'demo' } : { type: 'text', text }
}

function contentEvents(block: AssistantBlock, index: number): JsonObject[] {
  const field = block.type === 'reasoning' ? 'thinking' : 'text'
  const pieces = block.type === 'tool_call' ? [] : piecesOf(block)
  return [
    { type: 'content_block_start', index, content_block: contentBlock(block, '') },
    ...pieces.map((piece) => ({
      type: 'content_block_delta',
      index,
      delta: { type: `${field}_delta`, [field]: piece },
    })),
    { type: 'content_block_stop', index },
  ]
}

const MESSAGE = { type: 'message', role: 'assistant', content: [] }
const stopOf = (speech: Speech): JsonObject => ({ stop_reason: endsInCall(speech) ? 'tool_use' : 'end_turn' })

const messages: Face = {
  path: /^\/v1\/messages$/,
  whole: (speech) => ({
    ...MESSAGE,
    ...stopOf(speech),
    content: speech.blocks.map((block) => contentBlock(block)),
    usage: plainUsage(speech),
  }),
  events: (speech) => [
    { type: 'message_start', message: MESSAGE },
    ...speech.blocks.flatMap(contentEvents),
    { type: 'message_delta', delta: stopOf(speech), usage: plainUsage(speech) },
    { type: 'message_stop' },
  ],
}

function partOf(block: AssistantBlock): JsonObject {
  if (block.type === 'tool_call') return { functionCall: { id: block.id, name: block.name, args: block.input } }
  return { text: piecesOf(block).join(''), thought: block.type === 'reasoning' || undefined }
}

function candidates(blocks: AssistantBlock[], ended?: Speech): JsonObject {
  return {
    candidates: [{ content: { role: 'model', parts: blocks.map(partOf) }, finishReason: ended && 'STOP' }],
    usageMetadata: ended && usageOf(ended, ['promptTokenCount', 'candidatesTokenCount', 'totalTokenCount']),
  }
}

const gemini: Face = {
  path: /^\/v1\w*\/models\/[^/]+:(generateContent|streamGenerateContent)$/,
  whole: (speech) => candidates(speech.blocks, speech),
  events: (speech) => [...speech.blocks.flatMap(split).map((piece) => candidates([piece])), candidates([], speech)],
}

export const FACES: readonly Face[] = [chat, responses, messages, gemini]
