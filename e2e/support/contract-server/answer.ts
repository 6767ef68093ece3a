import type { JsonObject } from '#shared/json.ts'

/** Counted as the neutral format counts: input includes the cache, and output includes reasoning. */
export interface TokenCounts {
  input: number
  output: number
  cache_read?: number
  cache_write?: number
  reasoning?: number
}

export interface ToolCall {
  /** If it is empty, Gemini sends none, as its models before version 3 do. */
  id: string
  name: string
  input: JsonObject
}

export interface Search {
  query: string
  sources: { url: string; title: string }[]
}

export type Stop = 'stop' | 'max_tokens' | 'tool_use' | 'content_filter'

/** What a model says, in no vendor's terms. A string streams word by word; a list gives the deltas exactly. */
export interface Answer {
  /** The id that the reply gives for the model. */
  model?: string
  text?: string | string[]
  reasoning?: string | string[]
  signature?: string
  tool_calls?: ToolCall[]
  search?: Search
  stop?: Stop
  /** Null for a server that reports none. */
  usage?: TokenCounts | null
}

export interface FullAnswer {
  model: string
  text: string[]
  reasoning: string[]
  signature: string
  tool_calls: ToolCall[]
  search?: Search
  stop: Stop
  usage: TokenCounts | null
}

export const MODEL_ID = 'contract-model'
export const MODEL_IDS = [MODEL_ID, 'contract-model-mini']
export const RESPONSE_ID = 'contract-response'
export const GREETING = 'Hello from the contract server.'

export function complete({ text = [], reasoning = [], tool_calls = [], ...answer }: Answer): FullAnswer {
  return {
    model: answer.model ?? MODEL_ID,
    text: deltasOf(text),
    reasoning: deltasOf(reasoning),
    signature: answer.signature ?? 'c2lnbmVk',
    tool_calls,
    search: answer.search,
    stop: answer.stop ?? (tool_calls.length > 0 ? 'tool_use' : 'stop'),
    usage: answer.usage === undefined ? { input: 11, output: 7 } : answer.usage,
  }
}

function deltasOf(text: string | string[]): string[] {
  return (typeof text === 'string' ? text.split(/(?= )/) : text).filter(Boolean)
}

/** A call's arguments in two pieces, neither of which parses alone. */
export function argumentDeltas({ input }: ToolCall): string[] {
  const characters = Array.from(JSON.stringify(input))
  const half = characters.length >> 1
  return [characters.slice(0, half).join(''), characters.slice(half).join('')]
}
