import type { JsonObject } from '#shared/json.ts'
import { object, objects } from '../loose.ts'
import type { OwnSettings } from '../serving/face.ts'
import { withOwnSettings } from '../serving/openai-settings.ts'
import { asObjects } from '../serving/shape.ts'
import { tunedLimit } from '../serving/tuning.ts'
import type { ChatOptions } from './options.ts'

type Own = OwnSettings<ChatOptions>

export function forward(body: JsonObject, own: Own): JsonObject {
  const { token_field, stream_usage, reasoning_effort } = own.options
  const clientsField = body.max_completion_tokens ? 'max_completion_tokens' : 'max_tokens'
  return {
    ...withOwnSettings(body, own),
    messages: asObjects(body.messages, 'messages').map((message) =>
      message.role === 'assistant' ? assistantMessage(message, own) : message,
    ),
    max_tokens: undefined,
    max_completion_tokens: undefined,
    [token_field ?? clientsField]: tunedLimit(body[clientsField], own),
    reasoning_effort: body.reasoning_effort ?? (body.reasoning ? undefined : reasoning_effort),
    stream_options: stream_usage === false ? undefined : body.stream_options,
  }
}

function assistantMessage(message: JsonObject, own: Own): JsonObject {
  const foreign = signaturesIn(message).some((signature) => typeof signature === 'string' && own.isForeign(signature))
  const kept = foreign ? withoutReasoning(message) : message
  return own.options.reasoning_on_every_turn ? { ...kept, reasoning_content: kept.reasoning_content ?? '' } : kept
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
