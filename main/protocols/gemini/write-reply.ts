import { randomUUID } from 'node:crypto'
import type { GenerateContentResponse, Part } from '@google/genai'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, Reply } from '#shared/neutral.ts'
import type { Failure } from '../serving/adapter.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { FINISH_REASONS, type AsJson, writeUsage } from './mappings.ts'
import { writeGrounding } from './web-search.ts'

/** Signed, so that the thought can be recognised and removed if a client later sends it to Google. */
export const THOUGHT = { thought: true, thoughtSignature: ownSignature() }

const STATUSES = new Map([
  [401, 'UNAUTHENTICATED'],
  [402, 'FAILED_PRECONDITION'],
  [403, 'PERMISSION_DENIED'],
  [404, 'NOT_FOUND'],
  [409, 'FAILED_PRECONDITION'],
  [422, 'FAILED_PRECONDITION'],
  [429, 'RESOURCE_EXHAUSTED'],
  [499, 'CANCELLED'],
  [502, 'UNAVAILABLE'],
  [503, 'UNAVAILABLE'],
  [504, 'DEADLINE_EXCEEDED'],
])

export function writeReply(reply: Reply, model: string, showsThoughts: boolean): JsonObject {
  const shown = reply.content.filter(({ type }) => showsThoughts || type !== 'reasoning')
  return { ...writeChunk(shown.flatMap(writePart), reply), ...newIdentity(model) }
}

export function newIdentity(model: string): Pick<GenerateContentResponse, 'modelVersion' | 'responseId'> {
  return { modelVersion: model, responseId: randomUUID() }
}

/** Pass `ended` for the last chunk, which carries the finish reason and the usage. */
export function writeChunk(
  parts: Part[],
  ended?: Reply,
): AsJson<Pick<GenerateContentResponse, 'candidates' | 'usageMetadata'>> {
  return {
    candidates: [
      {
        content: { role: 'model', parts },
        finishReason: ended && FINISH_REASONS[ended.stop_reason],
        groundingMetadata: ended && writeGrounding(ended),
        index: 0,
      },
    ],
    usageMetadata: ended && writeUsage(ended.usage),
  }
}

export function writePart(block: AssistantBlock): Part[] {
  if (block.type === 'tool_call') {
    // Some clients forget a call's id, but they keep its signature.
    const { id, name, input } = block
    return [{ functionCall: { id, name, args: input }, thoughtSignature: ownSignature(id) }]
  }
  if (block.type === 'opaque' || block.type === 'search' || block.text === '') return []
  return [block.type === 'reasoning' ? { text: block.text, ...THOUGHT } : { text: block.text }]
}

export function writeError({ status, code, message }: Failure): { error: JsonObject } {
  return {
    error: {
      code: status,
      message,
      status: STATUSES.get(status) ?? (status < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL'),
      details: [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: code, domain: 'modelbay' }],
    },
  }
}
