import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import { type Reply, textOf, type ToolCallBlock } from '#shared/neutral.ts'
import { ownId, unixTime } from '../serving/openai-replies.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { writeFinishReason, writeUsage } from './mappings.ts'
import { writeAnnotations } from './web-search.ts'

/** Sent with `reasoning_content`. If a client sends the message back, this marks its reasoning as another model's. */
export const REASONING_MARK = { reasoning_signature: ownSignature() }

/** The fields that compatible servers add to a message or a delta for reasoning, and our signature of it. */
export type WithReasoning<Fields> = Fields & { reasoning_content?: string; reasoning_signature?: string }

export function envelope(model: string): Pick<OpenAI.ChatCompletion, 'id' | 'created' | 'model'> {
  return { id: ownId('chatcmpl-'), created: unixTime(), model }
}

export function writeCall({ id, name }: ToolCallBlock, text: string): OpenAI.ChatCompletionMessageFunctionToolCall {
  return { id, type: 'function', function: { name, arguments: text } }
}

export function writeReply(reply: Reply, model: string): JsonObject {
  const calls = reply.content.filter((block) => block.type === 'tool_call')
  const refusal = textOf(reply.content, 'refusal')
  const reasoning = textOf(reply.content, 'reasoning')
  const message: WithReasoning<OpenAI.ChatCompletionMessage> = {
    role: 'assistant',
    content: textOf(reply.content) || (calls.length > 0 || refusal ? null : ''),
    refusal: refusal || null,
    annotations: writeAnnotations(reply),
    ...(reasoning && { reasoning_content: reasoning, ...REASONING_MARK }),
    tool_calls: calls.length > 0 ? calls.map((call) => writeCall(call, JSON.stringify(call.input))) : undefined,
  }
  return {
    ...envelope(model),
    object: 'chat.completion',
    choices: [{ index: 0, message, logprobs: null, finish_reason: writeFinishReason(reply) }],
    usage: writeUsage(reply.usage),
  } satisfies OpenAI.ChatCompletion
}
