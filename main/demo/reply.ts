// The script's blocks as a model would deliver them, with each piece counted as one token.
import { type AssistantBlock, type ModelRequest, type Reply, unknownUsage } from '#shared/neutral.ts'
import type { Behaviour } from './behaviour.ts'
import { promptTokens } from './prompt.ts'

const PIECE = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]*\s+|[^\s\p{Script=Han}]+/gu

type Output = Pick<Reply, 'content' | 'stop_reason' | 'stop_sequence'> & { tokens: number }

export function replyOf(
  content: AssistantBlock[],
  request: ModelRequest,
  behaviour: Behaviour,
  cached: number,
): Omit<Reply, 'model_name'> {
  const { tokens, ...output } = withinLimits(content, request)
  const input_tokens = Math.round(promptTokens(request) * behaviour.inflation) + behaviour.hidden_tokens
  const output_tokens = Math.round(tokens * behaviour.inflation)
  const total_tokens = input_tokens + output_tokens
  return {
    ...output,
    usage: { ...unknownUsage(), input_tokens, output_tokens, total_tokens, cache_read_tokens: cached || null },
    response_id: null,
    request_id: null,
  }
}

/** Ends the blocks at the request's output limit, or at its first stop sequence. */
function withinLimits(blocks: AssistantBlock[], { max_output_tokens = Infinity, stop = [] }: ModelRequest): Output {
  const content: AssistantBlock[] = []
  let tokens = 0
  for (const block of blocks) {
    if (!('text' in block)) {
      content.push(block)
      tokens++
      continue
    }
    const [stop_sequence] = stop
      .filter((sequence) => block.type === 'text' && block.text.includes(sequence))
      .toSorted((a, b) => block.text.indexOf(a) - block.text.indexOf(b))
    const pieces = piecesOf(stop_sequence ? block.text.slice(0, block.text.indexOf(stop_sequence)) : block.text)
    const kept = pieces.slice(0, Math.max(0, max_output_tokens - tokens))
    content.push({ ...block, text: kept.join('') })
    tokens += kept.length
    if (kept.length < pieces.length) return { content, tokens, stop_reason: 'max_tokens' }
    if (stop_sequence) return { content, tokens, stop_reason: 'stop_sequence', stop_sequence }
  }
  return { content, tokens, stop_reason: content.at(-1)?.type === 'tool_call' ? 'tool_use' : 'stop' }
}

export function piecesOf(text: string): string[] {
  return text.match(PIECE) ?? []
}
