import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { textOf } from '#shared/neutral.ts'
import type { OpaqueBlock } from '#shared/neutral.ts'
import { readOpenaiBilling } from '../reading/billing.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { ReplyBuilder } from '../reading/reply-builder.ts'
import type { PayloadReader } from '../reading/reply-reader.ts'
import { readAnnotations } from '../serving/openai-citations.ts'
import { ENDINGS, readUsage } from './mappings.ts'
import { createCallReader } from './read-calls.ts'

/** Stop reasons by which DeepSeek, Zhipu and vLLM say that they gave up in mid-reply. */
const ABORTED = new Set(['insufficient_system_resource', 'network_error', 'abort'])

export function recognises(payload: JsonObject): boolean {
  return 'choices' in payload || (isObject(payload.usage) && 'prompt_tokens' in payload.usage)
}

export function createReader(reply: ReplyBuilder): PayloadReader {
  const readCall = createCallReader(reply)
  const details: JsonObject[] = []
  const media = new Set<OpaqueBlock['media']>()
  let hasReasoningField = false
  /** Held until the reply ends, since they may come before the text that they point into. */
  const annotations: JsonObject[] = []

  function addToTrailer(data: JsonObject): void {
    reply.trailer = { ...reply.trailer, ...data }
  }

  function appendReasoning(field: string, piece: string): void {
    reply.append('reasoning', piece)
    reply.annotate('reasoning', { field })
    hasReasoningField = true
  }

  /** Audio comes in many pieces. None of it is kept, since no server takes its own media back. */
  function noteMedia(kind: OpaqueBlock['media']): void {
    if (!media.has(kind)) reply.opaque({}, kind)
    media.add(kind)
  }

  function readMessage(message: JsonObject, whole: boolean): void {
    const { content, reasoning_content, reasoning, reasoning_text, audio, images } = message
    reply.answered = true
    // Some servers send the same reasoning under both names.
    if (string(reasoning_content)) appendReasoning('reasoning_content', string(reasoning_content))
    else if (string(reasoning)) appendReasoning('reasoning', string(reasoning))
    else if (string(reasoning_text)) appendReasoning('reasoning_text', string(reasoning_text))
    if (message.reasoning_details) readDetails(objects(message.reasoning_details))
    if (typeof content === 'string') reply.append('text', content)
    else for (const part of objects(content)) readPart(part)
    reply.append('refusal', string(message.refusal))
    if (message.annotations) for (const annotation of objects(message.annotations)) annotations.push(annotation)
    if (message.tool_calls) for (const call of objects(message.tool_calls)) readCall(call, whole)
    if (isObject(message.function_call)) readCall({ function: message.function_call }, whole)
    if (message.extra_content) addToTrailer({ extra_content: message.extra_content })
    if (images && objects(images).length > 0) noteMedia('image')
    if (isObject(audio)) {
      if (audio.data) noteMedia('audio')
      if (!content) reply.append('text', string(audio.transcript))
    }
  }

  /** OpenRouter repeats the reasoning here, but Snowflake sends it nowhere else. */
  function readDetails(pieces: JsonObject[]): void {
    for (const piece of pieces) {
      addDetail(details, piece)
      if (!hasReasoningField) reply.append('reasoning', string(piece.text ?? piece.summary))
    }
    if (details.length > 0) addToTrailer({ reasoning_details: details })
  }

  function readPart(part: JsonObject): void {
    if (part.type === 'refusal') return reply.append('refusal', string(part.refusal))
    if (part.type === 'image_url') return noteMedia('image')
    if (part.type !== 'thinking') return reply.append('text', string(part.text))
    const thought =
      string(part.thinking) ||
      objects(part.thinking)
        .map(({ text }) => string(text))
        .join('')
    if (thought) appendReasoning('content', thought)
  }

  return (payload) => {
    reply.response_id ??= string(payload.id) || null
    reply.reported_model ??= string(payload.model) || null
    const choice = object(Array.isArray(payload.choices) ? payload.choices[0] : undefined)
    const usage = payload.usage ?? choice.usage ?? object(payload.x_groq).usage
    if (isObject(usage) && !isZeroed(usage)) {
      reply.report(readUsage(usage))
      reply.billing = readOpenaiBilling(usage, payload.service_tier)
    }
    if (isObject(choice.delta)) readMessage(choice.delta, false)
    // Some streams repeat all that they have sent as `message`, and some whole replies have an empty delta beside it.
    if (isObject(choice.message) && reply.pieces === 0) readMessage(choice.message, true)
    const finish = string(choice.finish_reason).toLowerCase()
    if (annotations.length > 0 && (finish || !choice.delta))
      readAnnotations(annotations.splice(0), textOf(reply.content), reply)
    if (ABORTED.has(finish)) throw new ModelbayError('MODEL_UPSTREAM_ERROR')
    if (finish && finish !== 'null') reply.ending = ENDINGS.get(finish) ?? 'other'
  }
}

/** No request has zero tokens. A server that says so has not counted. */
function isZeroed({ prompt_tokens, completion_tokens, total_tokens, input_tokens }: JsonObject): boolean {
  return prompt_tokens === 0 && !completion_tokens && !total_tokens && !input_tokens
}

/** OpenRouter streams each detail in pieces that share its index and type. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1)
  const field = ['text', 'summary'].find((name) => last && name in last)
  if (!last || !field || last.type !== piece.type || last.index !== piece.index) return void details.push({ ...piece })
  Object.assign(last, piece, {
    [field]: string(last[field]) + string(piece[field]),
    signature: piece.signature || last.signature,
  })
}
