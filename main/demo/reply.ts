// The script's blocks as a model would deliver them, with each piece counted as one token.
import { type AssistantBlock, type ModelRequest, type Reply, unknownUsage } from '#shared/neutral.ts'
import type { Conduct } from './conduct.ts'
import { promptTokens } from './prompt.ts'

const PIECE = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]*\s+|[^\s\p{Script=Han}]+/gu

export function replyOf(content: AssistantBlock[], model_name: string, request: ModelRequest, conduct: Conduct): Reply {
  const pieces = content.reduce((total, block) => total + ('text' in block ? piecesOf(block.text).length : 1), 0)
  const input_tokens = Math.round(promptTokens(request) * conduct.inflation) + conduct.hidden_tokens
  const output_tokens = Math.round(pieces * conduct.inflation)
  return {
    model_name,
    content,
    stop_reason: content.at(-1)?.type === 'tool_call' ? 'tool_use' : 'stop',
    usage: { ...unknownUsage(), input_tokens, output_tokens, total_tokens: input_tokens + output_tokens },
    response_id: null,
    request_id: null,
  }
}

export function piecesOf(text: string): string[] {
  return text.match(PIECE) ?? []
}
