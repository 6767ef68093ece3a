import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type InputBlock, type ModelRequest, textOf } from '#shared/neutral.ts'
import { isAttachment } from '../sending/files.ts'
import { tokenLimit } from '../sending/reasoning-budget.ts'
import { type WriteContext, noteUnsupported } from '../sending/request-format.ts'
import { withObjectSchema } from '../sending/tool-schema.ts'
import { resultText } from '../sending/turns.ts'
import { type UserPart, writeUserContent } from './write-content.ts'

/** Compatible servers take reasoning back in one of two fields or, at Mistral, as a part of the content. */
interface AssistantMessage extends Omit<OpenAI.ChatCompletionAssistantMessageParam, 'content'> {
  content: string | null | (TextPart | { type: 'thinking'; thinking: TextPart[] })[]
  reasoning?: string
  reasoning_content?: string
}

type TextPart = OpenAI.ChatCompletionContentPartText
type ChatMessage =
  | Exclude<OpenAI.ChatCompletionMessageParam, { role: 'assistant' | 'user' }>
  | AssistantMessage
  | { role: 'user'; content: string | UserPart[] }

interface ChatRequest extends Omit<OpenAI.ChatCompletionCreateParams, 'messages' | 'max_tokens'> {
  messages: ChatMessage[]
  /** OpenAI has deprecated this field, but it is the one that most compatible servers know. */
  max_tokens?: number
}

export function writeRequest(context: WriteContext): JsonObject {
  const { request, model, stream } = context
  const { tools, tool_choice, json } = request
  noteUnsupported(context, ['top_k', 'web_search'])
  return {
    model,
    messages: writeMessages(request),
    max_tokens: tokenLimit(context),
    temperature: request.temperature,
    top_p: request.top_p,
    stop: request.stop,
    reasoning_effort: request.reasoning_effort,
    response_format:
      json &&
      (json.schema
        ? { type: 'json_schema', json_schema: { name: 'reply', schema: json.schema } }
        : { type: 'json_object' }),
    tools: tools?.map((tool) => ({ type: 'function', function: withObjectSchema(tool) })),
    tool_choice: typeof tool_choice === 'object' ? { type: 'function', function: tool_choice } : tool_choice,
    parallel_tool_calls: tools && request.parallel_tool_calls,
    stream: stream || undefined,
    stream_options: stream ? { include_usage: true } : undefined,
  } satisfies ChatRequest
}

function writeMessages({ system, messages }: ModelRequest): ChatMessage[] {
  const written: ChatMessage[] = system ? [{ role: 'system', content: system }] : []
  // A tool message holds only text, and one turn's results must be consecutive, so user content waits until after them.
  let waiting: InputBlock[] = []

  function flushUserTurn(): void {
    if (waiting.length === 0) return
    written.push({ role: 'user', content: writeUserContent(waiting) })
    waiting = []
  }

  for (const message of messages) {
    if (message.role === 'assistant') {
      flushUserTurn()
      written.push(...assistantMessage(message.content))
      continue
    }
    for (const block of message.content) {
      if (block.type !== 'tool_result') waiting.push(block)
      else {
        const content = `${block.is_error ? 'Error: ' : ''}${resultText(block)}`
        written.push({ role: 'tool', tool_call_id: block.tool_call_id, content })
        waiting.push(...block.content.filter(isAttachment))
      }
    }
  }
  flushUserTurn()
  return written
}

function assistantMessage(blocks: AssistantBlock[]): AssistantMessage[] {
  const calls = blocks.filter((block) => block.type === 'tool_call')
  const text = textOf(blocks) + textOf(blocks, 'refusal')
  if (text === '' && calls.length === 0) return []
  const message: AssistantMessage = { role: 'assistant', content: text || null, ...reasoningFields(blocks, text) }
  for (const block of blocks) if (block.type === 'opaque') Object.assign(message, block.native.data)
  if (calls.length > 0) {
    message.tool_calls = calls.map(({ id, name, input, native }) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
      ...native?.data,
    }))
  }
  return [message]
}

/** Reasoning goes back in the field that it arrived in. */
function reasoningFields(blocks: AssistantBlock[], text: string): Partial<AssistantMessage> {
  const field = blocks.find((block) => block.type === 'reasoning')?.native?.data.field
  if (typeof field !== 'string') return {}
  const reasoning = textOf(blocks, 'reasoning')
  if (field !== 'content') return { [field]: reasoning }
  return {
    content: [
      { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] },
      ...(text ? [{ type: 'text' as const, text }] : []),
    ],
  }
}
