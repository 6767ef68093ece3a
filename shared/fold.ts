import type { AssistantBlock, StreamEvent } from './neutral.ts'

/** Applies one event to the blocks that have arrived so far. Blocks are replaced, never changed in place. */
export function foldEvent(content: AssistantBlock[], event: StreamEvent): void {
  if (event.type === 'block_start' || event.type === 'block_end') content[event.index] = event.block
  if (event.type !== 'block_delta') return
  const block = content[event.index]
  if (block && 'text' in block) content[event.index] = { ...block, text: block.text + event.delta }
}
