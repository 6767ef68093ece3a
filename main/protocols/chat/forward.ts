import type { JsonObject } from '#shared/json.ts'
import { object, objects } from '../reading/loose.ts'
import type { ForwardTarget } from '../serving/adapter.ts'
import { asObjects } from '../serving/fields.ts'
import type { ChatOptions } from './options.ts'

export function forward(body: JsonObject, target: ForwardTarget<ChatOptions>): JsonObject {
  const limitField = body.max_completion_tokens ? 'max_completion_tokens' : 'max_tokens'
  const tuning = target.fit({ temperature: body.temperature, top_p: body.top_p, max_output_tokens: body[limitField] })
  return {
    ...withoutReasoning(body, (signature) => target.isForeign(signature)),
    model: target.model,
    temperature: tuning.temperature,
    top_p: tuning.top_p,
    max_tokens: undefined,
    max_completion_tokens: undefined,
    [limitField]: tuning.max_output_tokens,
    reasoning_effort: body.reasoning_effort ?? (body.reasoning ? undefined : target.options.reasoning_effort),
    stream: target.stream || body.stream,
    // Usage is needed to price the request, whether or not the client wants it.
    stream_options: target.stream ? { ...object(body.stream_options), include_usage: true } : body.stream_options,
  }
}

export function withoutReasoning(body: JsonObject, isForeign: (signature: string) => boolean): JsonObject {
  const hasForeign = (message: JsonObject): boolean =>
    message.role === 'assistant' &&
    signaturesIn(message).some((signature) => typeof signature === 'string' && isForeign(signature))
  const messages = asObjects(body.messages, 'messages')
  if (!messages.some(hasForeign)) return body
  return { ...body, messages: messages.map((message) => (hasForeign(message) ? unsigned(message) : message)) }
}

/** The signatures that a message may carry: ours, OpenRouter's and Gemini's. */
function signaturesIn(message: JsonObject): unknown[] {
  return [
    message.reasoning_signature,
    ...objects(message.reasoning_details).map(({ signature, data }) => signature ?? data),
    ...[message, ...objects(message.tool_calls)].map(
      ({ extra_content }) => object(object(extra_content).google).thought_signature,
    ),
  ]
}

function unsigned(message: JsonObject): JsonObject {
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
