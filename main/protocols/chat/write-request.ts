import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type ImageBlock, type ModelRequest, textOf, type UserBlock } from '#shared/neutral.ts'
import { tokenLimit } from '../sending/reasoning-budget.ts'
import { type WriteContext, noteUnsent } from '../sending/request-format.ts'
import { withObjectSchema } from '../sending/tool-schema.ts'
import { imageUrl, joinedText } from '../sending/turns.ts'
import type { ChatOptions } from './options.ts'

/** For an endpoint that refuses a user's turn straight after a tool's result. */
export const BRIDGE = 'Noted.'

export function writeRequest(context: WriteContext<ChatOptions>): JsonObject {
  const { request, model, options, stream } = context
  const { tools, tool_choice, json } = request
  noteUnsent(context, ['top_k'])
  return {
    model,
    messages: writeMessages(request, options),
    [options.token_field ?? 'max_tokens']: tokenLimit(context),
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
    parallel_tool_calls: tools && (request.parallel_tool_calls ?? options.parallel_tool_calls),
    stream: stream || undefined,
    stream_options: stream && options.stream_usage !== false ? { include_usage: true } : undefined,
  }
}

function writeMessages({ system, messages }: ModelRequest, options: ChatOptions): JsonObject[] {
  const written: JsonObject[] = system ? [{ role: 'system', content: system }] : []
  // A tool message takes no image, and nothing may come between the results of one turn.
  let waiting: UserBlock[] = []

  function flushUserTurn(): void {
    if (waiting.length === 0) return
    if (options.assistant_after_tools && written.at(-1)?.role === 'tool')
      written.push(...assistantMessage([{ type: 'text', text: BRIDGE }], options))
    written.push({ role: 'user', content: userContent(waiting) })
    waiting = []
  }

  for (const message of messages) {
    if (message.role === 'assistant') {
      flushUserTurn()
      written.push(...assistantMessage(message.content, options))
      continue
    }
    for (const block of message.content) {
      if (block.type !== 'tool_result') waiting.push(block)
      else {
        const content = `${block.is_error ? 'Error: ' : ''}${joinedText(block.content)}`
        written.push({ role: 'tool', tool_call_id: block.tool_call_id, content })
        waiting.push(...block.content.filter((inner) => inner.type === 'image'))
      }
    }
  }
  flushUserTurn()
  return written
}

/** Plain text wherever that will do, since many compatible servers take no parts. */
function userContent(blocks: UserBlock[]): string | JsonObject[] {
  if (!blocks.some((block) => block.type === 'image')) return joinedText(blocks)
  return blocks.map((block) =>
    block.type === 'image' ? imagePart(block) : { type: 'text', text: joinedText([block]) },
  )
}

function imagePart(image: ImageBlock): JsonObject {
  return { type: 'image_url', image_url: { url: imageUrl(image), detail: image.detail } }
}

function assistantMessage(blocks: AssistantBlock[], options: ChatOptions): JsonObject[] {
  const calls = blocks.filter((block) => block.type === 'tool_call')
  const text = textOf(blocks) + textOf(blocks, 'refusal')
  if (text === '' && calls.length === 0) return []
  const message: JsonObject = { role: 'assistant', content: text || null, ...reasoningFields(blocks, text) }
  if (options.reasoning_on_every_turn) message.reasoning_content ??= ''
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

/** Reasoning returns under the name that it came by. */
function reasoningFields(blocks: AssistantBlock[], text: string): JsonObject {
  const field = blocks.find((block) => block.type === 'reasoning')?.native?.data.field
  if (typeof field !== 'string') return {}
  const reasoning = textOf(blocks, 'reasoning')
  if (field !== 'content') return { [field]: reasoning }
  return {
    content: [
      { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] },
      ...(text ? [{ type: 'text', text }] : []),
    ],
  }
}
