// The script's blocks as a model would deliver them, with each piece counted as one token.
import { type AssistantBlock, type BlockEvent, type Reply, unknownUsage } from '#shared/neutral.ts'

const PIECE = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]*\s+|[^\s\p{Script=Han}]+/gu

export function replyOf(content: AssistantBlock[], model_name: string, input_tokens: number): Reply {
  const output_tokens = content.flatMap(piecesOf).length
  return {
    model_name,
    content,
    stop_reason: content.at(-1)?.type === 'tool_call' ? 'tool_use' : 'stop',
    usage: { ...unknownUsage(), input_tokens, output_tokens, total_tokens: input_tokens + output_tokens },
    response_id: null,
    request_id: null,
  }
}

export function eventsOf({ content }: Reply): BlockEvent[] {
  return content.flatMap((block, index): BlockEvent[] => [
    { type: 'block_start', index, block: emptied(block) },
    ...piecesOf(block).map((delta): BlockEvent => ({ type: 'block_delta', index, delta })),
    { type: 'block_end', index, block },
  ])
}

function emptied(block: AssistantBlock): AssistantBlock {
  if (block.type === 'tool_call') return { ...block, input: {} }
  return 'text' in block ? { ...block, text: '' } : block
}

function piecesOf(block: AssistantBlock): string[] {
  if (block.type === 'tool_call') return [JSON.stringify(block.input)]
  return 'text' in block ? (block.text.match(PIECE) ?? []) : []
}
