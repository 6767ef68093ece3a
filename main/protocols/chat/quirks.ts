// The ways in which compatible servers depart from OpenAI. Each is turned on by one of the model's options.
import type { JsonObject } from '#shared/json.ts'
import { objects, string } from '../reading/loose.ts'
import { parallelToolCalls } from '../sending/body.ts'
import type { ChatOptions } from './options.ts'

/** The only form of tool-call id that Mistral accepts. */
const SHORT_ID = /^[A-Za-z0-9]{9}$/

export function applyQuirks(body: JsonObject, options: ChatOptions): JsonObject {
  const changed: JsonObject = { ...body, parallel_tool_calls: parallelToolCalls(body, options) }
  if (options.token_field) {
    changed.max_tokens = changed.max_completion_tokens = undefined
    changed[options.token_field] = body.max_completion_tokens ?? body.max_tokens
  }
  if (options.stream_usage === false) changed.stream_options = undefined
  if (options.assistant_after_tools) changed.messages = objects(changed.messages).flatMap(withAssistantAfterTool)
  if (options.short_tool_ids) changed.messages = withShortIds(objects(changed.messages))
  if (options.reasoning_on_every_turn) changed.messages = objects(changed.messages).map(withReasoningField)
  return changed
}

/** Mistral refuses a user message straight after a tool result. */
function withAssistantAfterTool(message: JsonObject, at: number, all: JsonObject[]): JsonObject[] {
  const followsResult = message.role === 'user' && all[at - 1]?.role === 'tool'
  return followsResult ? [{ role: 'assistant', content: 'Noted.' }, message] : [message]
}

/** Other ids are numbered in order, so that each stays the same as the history grows. */
function withShortIds(messages: JsonObject[]): JsonObject[] {
  const aliases = new Map<unknown, string>()
  let numbered = 0
  function alias(call: JsonObject): JsonObject {
    if (SHORT_ID.test(string(call.id))) return call
    const id = `id${String(++numbered).padStart(7, '0')}`
    aliases.set(call.id, id)
    return { ...call, id }
  }
  return messages.map((message) => {
    const { tool_calls, tool_call_id } = message
    if (tool_calls) return { ...message, tool_calls: objects(tool_calls).map(alias) }
    return aliases.has(tool_call_id) ? { ...message, tool_call_id: aliases.get(tool_call_id) } : message
  })
}

/** DeepSeek refuses an assistant message without this field. */
function withReasoningField(message: JsonObject): JsonObject {
  return message.role === 'assistant' ? { ...message, reasoning_content: message.reasoning_content ?? '' } : message
}
