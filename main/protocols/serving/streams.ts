import type { JsonObject } from '#shared/json.ts'
import type { BlockEvent, Reply } from '#shared/neutral.ts'
import type { StreamWriter } from './adapter.ts'

export function dataFrame(payload: object): string {
  return `data: ${JSON.stringify(payload)}\n\n`
}

/** An event named after its payload's `type`. */
export function eventFrame(payload: JsonObject & { type: string }): string {
  return `event: ${payload.type}\n${dataFrame(payload)}`
}

/** The events that would have carried a complete reply. `split` cuts a text into its deltas. */
export function eventsOf({ content }: Reply, split = (text: string): string[] => (text ? [text] : [])): BlockEvent[] {
  return content.flatMap((block, index): BlockEvent[] => {
    const empty =
      block.type === 'tool_call' ? { ...block, input: {} } : 'text' in block ? { ...block, text: '' } : block
    const deltas = block.type === 'tool_call' ? [JSON.stringify(block.input)] : 'text' in block ? split(block.text) : []
    return [
      { type: 'block_start', index, block: empty },
      ...deltas.map((delta): BlockEvent => ({ type: 'block_delta', index, delta })),
      { type: 'block_end', index, block },
    ]
  })
}

/** Encodes a complete reply as an event stream. */
export function replay(writer: StreamWriter, reply: Reply): string {
  return eventsOf(reply).reduce((frames, event) => frames + writer.block(event), '') + writer.end(reply)
}
