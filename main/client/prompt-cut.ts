// Tells from a reply's count of input tokens that the endpoint dropped much of the prompt. In doubt, it says no.
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { isObject, type JsonObject } from '#shared/json.ts'

/** A prompt was cut if it has over this many words for each billed token. A word is at least one token. */
const WORDS_PER_BILLED_TOKEN = 3
const MIN_WORD_LENGTH = 3
/** No window is smaller. A lower count is a placeholder, or what a cache left of a repeated prompt. */
const SMALLEST_WINDOW = 1000

/** Signs and white space are not counted, since one token may hold dozens. A run of Base64 is one word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,3}|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Hangul}\d][\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Hangul}\w+/=-]{0,4000}/gu

/** Where the four protocols keep a prompt's text. Tools are left out, since they may be loaded only on demand. */
const TEXT_FIELDS = [
  'system',
  'instructions',
  'systemInstruction',
  'messages',
  'input',
  'contents',
  'content',
  'parts',
  'text',
  'output',
  'functionResponse',
  'response',
]
const MAX_DEPTH = 12
/** Earlier reasoning and the results of hosted tools are often not shown to the model again. */
const UNBILLED_TYPE = /reasoning|thinking|_tool_result$/

/** `longest_read` is at least the highest count that this model has reported before. */
export function isPromptCut({ usage, body, body_length = 0 }: Trace, longest_read: number): boolean {
  if (!usage?.input_tokens || !body) return false
  // Some relays leave cached tokens out of the input that should include them.
  const billed = usage.input_tokens + (usage.cache_read_tokens ?? 0) + (usage.cache_write_tokens ?? 0)
  const expected = billed * WORDS_PER_BILLED_TOKEN
  if (billed < SMALLEST_WINDOW || body_length < expected * MIN_WORD_LENGTH) return false
  const turns = [body.messages ?? body.contents ?? body.input].flat()
  const texts = textsIn(body)
  if (asksToShorten(body, turns) || !hasMoreWords(texts, expected)) return false

  // Some servers count only what their prefix cache lacked. Each sign below makes that unlikely, and two are required.
  const signs = [
    isWindowSize(usage.input_tokens),
    hasMoreWords(textsIn(turns.at(-1)), expected),
    hasMoreWords(texts, longest_read + billed),
  ]
  return signs.filter(Boolean).length >= 2
}

/** A power of two, give or take the few tokens that a server keeps for itself. */
function isWindowSize(tokens: number): boolean {
  return Math.abs(tokens - 2 ** Math.round(Math.log2(tokens))) <= 2
}

function asksToShorten({ context_management, truncation, transforms, plugins }: JsonObject, turns: unknown[]): boolean {
  const isSummary = (item: unknown): boolean => isObject(item) && String(item.type).startsWith('compaction')
  const holdsSummary = (turn: unknown): boolean => isObject(turn) && [turn, turn.content].flat().some(isSummary)
  return Boolean(context_management ?? transforms ?? plugins) || truncation === 'auto' || turns.some(holdsSummary)
}

function textsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value]
  if (depth > MAX_DEPTH) return []
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, depth + 1))
  if (!isObject(value) || value.thought || UNBILLED_TYPE.test(String(value.type))) return []
  const texts = TEXT_FIELDS.flatMap((field) => textsIn(value[field], depth + 1))
  // Chat templates strip the reasoning from earlier answers.
  return value.role === 'assistant' ? texts.filter((text) => !text.startsWith('<think>')) : texts
}

/** Reads no more than it must, and nothing where the texts are too short, as in a body that is mostly files. */
function hasMoreWords(texts: string[], words: number): boolean {
  if (texts.reduce((sum, text) => sum + text.length, 0) < words * MIN_WORD_LENGTH) return false
  let left = words
  for (const text of texts) for (const _ of text.matchAll(WORD)) if (--left < 0) return true
  return false
}
