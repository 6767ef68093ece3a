// A request as a model would take it in: counted in tokens, and cut to what it reads.
import { hash } from 'node:crypto'
import QuickLRU from 'quick-lru'
import type { AssistantBlock, Message, ModelRequest, UserBlock } from '#shared/neutral.ts'

/** A word, a sign, a Chinese character or a few digits, which is close to what real tokenizers make of prose. */
const TOKEN = /[A-Za-z]{1,12}|\d{1,3}|\S/gu
const MIN_CACHED_TOKENS = 1024
const TOKENS_PER_TURN = 4
const TOKENS_PER_ATTACHMENT = 85

const tokensIn = (text: string): number => text.match(TOKEN)?.length ?? 0

function tokensOfBlock(block: UserBlock | AssistantBlock): number {
  if ('text' in block) return tokensIn(block.text)
  if (block.type === 'tool_call') return tokensIn(JSON.stringify(block.input))
  return block.type === 'tool_result' ? tokensOfBlocks(block.content) : TOKENS_PER_ATTACHMENT
}

function tokensOfBlocks(blocks: (UserBlock | AssistantBlock)[]): number {
  return blocks.reduce((sum, block) => sum + tokensOfBlock(block), 0)
}

export function promptTokens({ system = '', tools, messages }: ModelRequest): number {
  const fixed = tokensIn(system) + (tools?.length ? tokensIn(JSON.stringify(tools)) : 0)
  return messages.reduce((sum, { content }) => sum + TOKENS_PER_TURN + tokensOfBlocks(content), fixed)
}

/** Drops text from the start of the conversation until the request has at most so many tokens. */
export function cutTo(request: ModelRequest, tokens: number): ModelRequest {
  let excess = promptTokens(request) - tokens
  if (excess <= 0) return request
  const messages: Message[] = structuredClone(request.messages)
  for (const block of messages.flatMap<UserBlock | AssistantBlock>(({ content }) => content)) {
    if (block.type !== 'text' || excess <= 0) continue
    const starts = Array.from(block.text.matchAll(TOKEN), ({ index }) => index)
    block.text = block.text.slice(starts[excess] ?? Infinity)
    excess -= starts.length
  }
  return { ...request, messages }
}

/** Remembers recent long system prompts, since several demo models may be inspected at once. */
export class PromptCache {
  readonly #seen = new QuickLRU<string, true>({ maxSize: 100 })

  /** Caches the system prompt, and returns how many of its tokens were cached already. */
  read({ system = '' }: ModelRequest): number {
    const tokens = tokensIn(system)
    if (tokens < MIN_CACHED_TOKENS) return 0
    const digest = hash('sha256', system)
    const isCached = this.#seen.has(digest)
    this.#seen.set(digest, true)
    return isCached ? tokens : 0
  }
}
