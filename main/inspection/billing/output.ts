// Compares the output that was billed with the text that came back.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Sentence } from '#shared/inspection.ts'
import { say } from '../evidence.ts'
import type { Measurement, Sample } from './measure.ts'

/** Over less text than this, the tokens that end a reply would decide the slope. */
const MIN_GROWTH = 30
const LETTERS_PER_TOKEN = 4

/** Models that think only when asked to. Others may think unseen, if a relay drops their reasoning count. */
const PLAIN_MODELS = /gpt-(?:3|4)|claude-(?:\w+-)?[34]\b|gemini-(?:1|2\.0)|deepseek-chat|llama|mistral-large/i

export interface OutputLine {
  slope: number
  /** Reasoning that nobody counted could explain a high slope. */
  may_be_reasoning: boolean
  evidence: Sentence[]
}

/** Counts a reply's tokens, erring high: only the prompt's own words are known to be a token each. */
function countReply({ text, prompt }: Sample): number {
  const ours = new Set(prompt.match(/\w+/g))
  const tokensIn = (piece: string): number => {
    if (ours.has(piece)) return 1
    return /^[a-z]+$/i.test(piece) ? Math.ceil(piece.length / LETTERS_PER_TOKEN) : Buffer.byteLength(piece)
  }
  return (text.match(/\w+|[^\w ]| (?= )/gu) ?? []).reduce((sum, piece) => sum + tokensIn(piece), 0)
}

/** The output tokens billed for the text alone. Null where there is no count, or it covers more than the text. */
function billedForText({ reply: { usage, content } }: Sample): number | null {
  const { output_tokens, reasoning_tokens } = usage
  const isApart = content.every(({ type }) => type === 'text' || (type === 'reasoning' && reasoning_tokens))
  return output_tokens && isApart ? output_tokens - (reasoning_tokens ?? 0) : null
}

function mayThink({ model, options }: ModelSnapshot): boolean {
  const isAskedTo = /think|reasoning_effort|"reasoning"/i.test(model + JSON.stringify(options))
  return isAskedTo || !PLAIN_MODELS.test(model)
}

/** Null where the replies do not allow it to be measured. */
export function outputLine({ short, long }: Measurement, snapshot: ModelSnapshot): OutputLine | null {
  const [low, high] = [billedForText(short), billedForText(long)]
  const [few, many] = [countReply(short), countReply(long)]
  if (low === null || high === null || many - few < MIN_GROWTH) return null
  const slope = (high - low) / (many - few)
  const hasSurplus = low - slope * few > MIN_GROWTH
  return {
    slope,
    may_be_reasoning: hasSurplus || (!long.reply.usage.reasoning_tokens && mayThink(snapshot)),
    evidence: [say('output', { counted: few, billed: low }), say('output', { counted: many, billed: high })],
  }
}
