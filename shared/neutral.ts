// The one format that every protocol translates to and from. It is no vendor's own format.
import type { ErrorInfo } from './errors.ts'
import type { JsonObject } from './json.ts'

/**
 * Data that a vendor needs back on later turns, such as a signature. It is sent only to the model and key that issued
 * it.
 */
export interface Native {
  issuer: string
  data: JsonObject
}

export interface WebSource {
  url: string
  title: string
}

/** `start` and `end` mark the passage of its block that the source supports. `quote` is what the source says. */
export interface Citation extends WebSource {
  start: number
  end: number
  quote?: string
}

export interface TextBlock {
  type: 'text'
  text: string
  citations?: Citation[]
  native?: Native
}

export interface ImageBlock {
  type: 'image'
  source: { media_type: string; data: string } | { url: string }
  detail?: 'auto' | 'low' | 'high'
}

/** A document, or a recording of sound or film. A text document has its UTF-8 bytes in `data`, like any other. */
export interface FileBlock {
  type: 'file'
  /** `data` is Base64. The type of a file at a URL may be unknown. */
  source: { media_type: string; data: string } | { url: string; media_type?: string }
  name?: string
}

export interface ReasoningBlock {
  type: 'reasoning'
  text: string
  native?: Native
}

export interface RefusalBlock {
  type: 'refusal'
  text: string
  native?: Native
}

export interface ToolCallBlock {
  type: 'tool_call'
  id: string
  name: string
  input: JsonObject
  native?: Native
}

export interface ToolResultBlock {
  type: 'tool_result'
  tool_call_id: string
  content: InputBlock[]
  is_error?: boolean
}

/** A web search that the vendor ran. It is for the reader: what the vendor needs back is in opaque blocks beside it. */
export interface SearchBlock {
  type: 'search'
  queries: string[]
  sources: WebSource[]
  failed?: true
  native?: undefined
}

/** A vendor's own item, such as the record of a hosted tool. */
export interface OpaqueBlock {
  type: 'opaque'
  native: Native
  /** Set if the item is media that the model made, which Modelbay does not deliver. */
  media?: 'image' | 'audio' | 'file'
}

/** What a user or a tool can give a model. */
export type InputBlock = TextBlock | ImageBlock | FileBlock
export type UserBlock = InputBlock | ToolResultBlock
export type AssistantBlock = TextBlock | ReasoningBlock | RefusalBlock | ToolCallBlock | SearchBlock | OpaqueBlock
export type Message = { role: 'user'; content: UserBlock[] } | { role: 'assistant'; content: AssistantBlock[] }

export interface ToolDefinition {
  name: string
  description?: string
  parameters: JsonObject
  strict?: boolean
}

export type ToolChoice = 'auto' | 'none' | 'required' | { name: string }

/** The rules for a web search that the model's vendor runs. */
export interface WebSearch {
  /** The model must search, where otherwise it may. */
  required?: true
  allowed_domains?: string[]
  blocked_domains?: string[]
  max_uses?: number
  location?: { city?: string; region?: string; country?: string; timezone?: string }
}

export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number]

/** Tuning that a request leaves unset comes from the model; what both leave unset is not sent. */
export interface ModelRequest {
  system?: string
  messages: Message[]
  tools?: ToolDefinition[]
  tool_choice?: ToolChoice
  web_search?: WebSearch
  temperature?: number
  top_p?: number
  /** Sent only where the protocol has it. */
  top_k?: number
  max_output_tokens?: number
  reasoning_effort?: ReasoningEffort
  stop?: string[]
  /** False asks for at most one call in a turn. */
  parallel_tool_calls?: boolean
  /** The next request will start with the same prefix, so turn on prompt caching where that is not automatic. */
  cache?: boolean
  /** Asks for a JSON object, of this schema if one is given. */
  json?: { schema?: JsonObject }
}

export type StopReason = 'stop' | 'max_tokens' | 'tool_use' | 'stop_sequence' | 'content_filter' | 'refusal' | 'other'

/** Input includes cache reads and writes, and output includes reasoning. Unknown is null, never 0. */
export interface Usage {
  input_tokens: number | null
  output_tokens: number | null
  total_tokens: number | null
  cache_read_tokens: number | null
  cache_write_tokens: number | null
  reasoning_tokens: number | null
}

export interface Reply {
  /** Who answered. */
  model_name: string
  /** The model's id as the endpoint's reply gives it, which may not be the one that was asked for. */
  reported_model?: string | null
  content: AssistantBlock[]
  stop_reason: StopReason
  /** The stop sequence that matched, where that is known. */
  stop_sequence?: string
  usage: Usage
  response_id: string | null
  request_id: string | null
}

/** A tool call's deltas are pieces of its arguments' JSON; its `block_end` has them parsed. */
export type BlockEvent =
  | { type: 'block_start'; index: number; block: AssistantBlock }
  | { type: 'block_delta'; index: number; delta: string }
  | { type: 'block_end'; index: number; block: AssistantBlock }

/** Every stream ends with exactly one of these, which carries all of the reply that arrived. */
export type TerminalEvent =
  | { type: 'completed'; reply: Reply }
  | { type: 'failed'; error: ErrorInfo; reply: Reply }
  | { type: 'cancelled'; reply: Reply }

export type StreamEvent = { type: 'start' } | BlockEvent | { type: 'usage'; usage: Usage } | TerminalEvent

export function unknownUsage(): Usage {
  return {
    input_tokens: null,
    output_tokens: null,
    total_tokens: null,
    cache_read_tokens: null,
    cache_write_tokens: null,
    reasoning_tokens: null,
  }
}

/** Each count summed over the requests that reported it. */
export function totalUsage(usages: readonly Usage[]): Usage {
  const total = unknownUsage()
  for (const usage of usages) {
    for (const key of Object.keys(total) as (keyof Usage)[])
      if (usage[key] !== null) total[key] = (total[key] ?? 0) + usage[key]
  }
  return total
}

export function userMessage(text: string): Message {
  return { role: 'user', content: [{ type: 'text', text }] }
}

/** The joined text of one kind of block. */
export function textOf(content: readonly AssistantBlock[], type: 'text' | 'reasoning' | 'refusal' = 'text'): string {
  return content.map((block) => (block.type === type ? block.text : '')).join('')
}
