import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { ForwardTarget } from '../serving/adapter.ts'
import { asObjects } from '../serving/fields.ts'
import { withTargetSettings } from '../serving/openai-requests.ts'
import { tunedLimit } from '../serving/tuning.ts'
import { SHORT_ID } from './mappings.ts'
import type { ChatOptions } from './options.ts'
import { BRIDGE } from './write-request.ts'

type Target = ForwardTarget<ChatOptions>

export function forward(body: JsonObject, target: Target): JsonObject {
  const { token_field, stream_usage, reasoning_effort } = target.options
  // A client that asked for a whole reply expects its usage, also where the model only streams.
  const streamOptions = target.stream && !body.stream ? { include_usage: true } : body.stream_options
  const clientsField = body.max_completion_tokens ? 'max_completion_tokens' : 'max_tokens'
  return {
    ...withTargetSettings(body, target),
    messages: history(asObjects(body.messages, 'messages'), target),
    max_tokens: undefined,
    max_completion_tokens: undefined,
    [token_field ?? clientsField]: tunedLimit(body[clientsField], target),
    reasoning_effort: body.reasoning_effort ?? (body.reasoning ? undefined : reasoning_effort),
    stream_options: stream_usage === false ? undefined : streamOptions,
  }
}

function history(sent: JsonObject[], target: Target): JsonObject[] {
  const { assistant_after_tools, short_tool_ids } = target.options
  const bridged = assistant_after_tools ? sent.flatMap(withBridge) : sent
  const messages = short_tool_ids ? withShortIds(bridged) : bridged
  return messages.map((message) => (message.role === 'assistant' ? assistantMessage(message, target) : message))
}

function withBridge(message: JsonObject, at: number, all: JsonObject[]): JsonObject[] {
  const followsResult = message.role === 'user' && all[at - 1]?.role === 'tool'
  return followsResult ? [{ role: 'assistant', content: BRIDGE }, message] : [message]
}

/** Ids that are too long are numbered in order, so that each stays the same as the history grows. */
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

function assistantMessage(message: JsonObject, target: Target): JsonObject {
  const foreign = signaturesIn(message).some(
    (signature) => typeof signature === 'string' && target.isForeign(signature),
  )
  const kept = foreign ? withoutReasoning(message) : message
  return target.options.reasoning_on_every_turn ? { ...kept, reasoning_content: kept.reasoning_content ?? '' } : kept
}

/** Ours, OpenRouter's and Gemini's. */
function signaturesIn(message: JsonObject): unknown[] {
  return [
    message.reasoning_signature,
    ...objects(message.reasoning_details).map(({ signature, data }) => signature ?? data),
    ...[message, ...objects(message.tool_calls)].map(
      ({ extra_content }) => object(object(extra_content).google).thought_signature,
    ),
  ]
}

function withoutReasoning(message: JsonObject): JsonObject {
  return {
    ...message,
    reasoning: undefined,
    reasoning_content: undefined,
    reasoning_details: undefined,
    reasoning_signature: undefined,
    extra_content: undefined,
    tool_calls:
      message.tool_calls && objects(message.tool_calls).map((call) => ({ ...call, extra_content: undefined })),
  }
}
