import type { JsonObject } from '#shared/json.ts'
import type { Failure, StreamWriter } from '../serving/adapter.ts'
import { dataFrame } from '../serving/streams.ts'
import { newIdentity, THOUGHT, writeChunk, writeError, writePart } from './write-reply.ts'

/** Google's SDKs cannot all parse a comment. */
export const KEEP_ALIVE = '\n\n'

const BEFORE_TEXT = 'data: {"candidates":[{"content":{"role":"model","parts":[{"text":'

/** Older SDKs take an error event for an empty chunk, and throw only on bare JSON, so the error goes in both forms. */
export function errorEvent(failure: Failure): string {
  const error = writeError(failure)
  return `${dataFrame(error)}${JSON.stringify(error)}\n`
}

export function createStream(model: string, showsThoughts: boolean): StreamWriter {
  const identity = newIdentity(model)
  const afterText = `}]},"index":0}],${JSON.stringify(identity).slice(1)}\n\n`
  const afterThought = `,"thought":true${afterText}`
  /** For each streamed block, the JSON that follows a delta's text. Tool calls are sent whole. */
  const suffixes = new Map<number, string>()
  const frame = (chunk: JsonObject): string => dataFrame({ ...chunk, ...identity })

  return {
    block(event) {
      if (event.type === 'block_delta') {
        const suffix = suffixes.get(event.index)
        return suffix ? BEFORE_TEXT + JSON.stringify(event.delta) + suffix : ''
      }
      const { type } = event.block
      if (event.type === 'block_end') {
        if (type === 'tool_call') return frame(writeChunk(writePart(event.block)))
        // A signature ends its part, so it follows a thought's last piece.
        return type === 'reasoning' && showsThoughts ? frame(writeChunk([{ text: '', ...THOUGHT }])) : ''
      }
      if (type === 'text' || type === 'refusal') suffixes.set(event.index, afterText)
      else if (type === 'reasoning' && showsThoughts) suffixes.set(event.index, afterThought)
      return ''
    },
    // The SDK's chat forgets a whole reply if one chunk has no part.
    end: (reply) => frame(writeChunk([{ text: '' }], reply)),
    fail: errorEvent,
    keepAlive: () => KEEP_ALIVE,
  }
}
