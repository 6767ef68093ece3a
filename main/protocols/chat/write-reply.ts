import type { JsonObject } from '#shared/json.ts'
import { type Reply, textOf, type ToolCallBlock } from '#shared/neutral.ts'
import { ownId, unixTime, wireStopReason } from '../serving/openai-replies.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { ENDINGS, writeUsage } from './mappings.ts'

/** Goes with `reasoning_content`, so that a message which comes back whole is known to hold another model's thoughts. */
export const REASONING_MARK = { reasoning_signature: ownSignature() }

export function envelope(object: string, model: string): JsonObject {
  return { id: ownId('chatcmpl-'), object, created: unixTime(), model }
}

export function writeCall({ id, name }: ToolCallBlock, text: string): JsonObject {
  return { id, type: 'function', function: { name, arguments: text } }
}

export function writeReply(reply: Reply, model: string): JsonObject {
  const calls = reply.content.filter((block) => block.type === 'tool_call')
  const refusal = textOf(reply.content, 'refusal')
  const reasoning = textOf(reply.content, 'reasoning')
  const message = {
    role: 'assistant',
    content: textOf(reply.content) || (calls.length > 0 || refusal ? null : ''),
    refusal: refusal || null,
    ...(reasoning && { reasoning_content: reasoning, ...REASONING_MARK }),
    tool_calls: calls.length > 0 ? calls.map((call) => writeCall(call, JSON.stringify(call.input))) : undefined,
  }
  return {
    ...envelope('chat.completion', model),
    choices: [{ index: 0, message, logprobs: null, finish_reason: wireStopReason(ENDINGS, reply) }],
    usage: writeUsage(reply.usage),
  }
}
