import type { JsonObject } from '#shared/json.ts'
import type { Reply } from '#shared/neutral.ts'
import type { StreamWriter } from './adapter.ts'

export function dataFrame(payload: object): string {
  return `data: ${JSON.stringify(payload)}\n\n`
}

/** An event named after its payload's `type`. */
export function eventFrame(payload: JsonObject & { type: string }): string {
  return `event: ${payload.type}\n${dataFrame(payload)}`
}

/** Encodes a complete reply as an event stream. */
export function replay(writer: StreamWriter, reply: Reply): string {
  const blocks = reply.content.map((block, index) => {
    const opening =
      block.type === 'tool_call' ? { ...block, input: {} } : 'text' in block ? { ...block, text: '' } : block
    const delta = block.type === 'tool_call' ? JSON.stringify(block.input) : 'text' in block ? block.text : ''
    return (
      writer.block({ type: 'block_start', index, block: opening }) +
      (delta && writer.block({ type: 'block_delta', index, delta })) +
      writer.block({ type: 'block_end', index, block })
    )
  })
  return blocks.join('') + writer.end(reply)
}
