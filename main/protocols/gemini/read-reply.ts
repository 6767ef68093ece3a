import { isObject, type JsonObject } from '#shared/json.ts'
import type { OpaqueBlock } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'
import { argumentsText, type ReplyBuilder } from '../reading/reply-builder.ts'
import type { PayloadReader } from '../reading/reply-reader.ts'
import { ENDINGS, readBilling, readUsage } from './mappings.ts'
import { readGrounding } from './web-search.ts'

export function recognises(payload: JsonObject): boolean {
  return 'candidates' in payload || 'promptFeedback' in payload || 'usageMetadata' in payload
}

function mediaIn({ inlineData, fileData }: JsonObject): OpaqueBlock['media'] {
  const { mimeType, data, fileUri } = object(inlineData ?? fileData)
  if (!data && !fileUri) return undefined
  return (['image', 'audio'] as const).find((kind) => string(mimeType).startsWith(kind)) ?? 'file'
}

export function createReader(reply: ReplyBuilder): PayloadReader {
  // Counts may arrive in different chunks. They are merged first, since our totals add several.
  const usage: JsonObject = {}
  let grounding: JsonObject | undefined

  function readPart(part: JsonObject): void {
    const signature = string(part.thoughtSignature) || undefined
    if (isObject(part.functionCall) && (part.functionCall.name || !part.text)) {
      const { id, name, args } = part.functionCall
      const call = reply.openCall(string(id), string(name), {
        ...(string(id) && { id }),
        ...(signature && { signature }),
      })
      reply.appendArguments(call, argumentsText(args))
      return reply.endCall(call)
    }
    const media = mediaIn(part)
    if (media && !part.text) return reply.opaque(part, media)
    if (!('text' in part) && Object.keys(part).some((key) => !key.startsWith('thought'))) return reply.opaque(part)
    const type = part.thought ? 'reasoning' : 'text'
    reply.append(type, string(part.text))
    if (!signature) return
    // A signature belongs to its part, so the text after it starts another.
    reply.annotate(type, { signature })
    reply.endProse()
  }

  function readCandidate(candidate: JsonObject): void {
    reply.answered = true
    if (Object.keys(object(candidate.groundingMetadata)).length > 0) grounding = object(candidate.groundingMetadata)
    // A stream may repeat its grounding, so only the last is read. A signature in the last part would end the cited text.
    if (grounding && (candidate.finishReason || reply.ending)) {
      readGrounding(grounding, reply)
      grounding = undefined
    }
    for (const part of objects(object(candidate.content).parts)) readPart(part)
    const finish = string(candidate.finishReason)
    if (finish && finish !== 'FINISH_REASON_UNSPECIFIED') reply.ending = ENDINGS.get(finish) ?? 'other'
  }

  return (payload) => {
    reply.response_id ??= string(payload.responseId) || null
    reply.reported_model ??= string(payload.modelVersion) || null
    if (isObject(payload.usageMetadata)) reply.report(readUsage(Object.assign(usage, payload.usageMetadata)))
    if (object(payload.promptFeedback).blockReason) reply.ending = 'content_filter'
    const [candidate] = objects(payload.candidates)
    if (candidate) readCandidate(candidate)
    if (reply.ending || !candidate) reply.billing = readBilling(usage, reply.searches > 0)
  }
}
