// Sends our own text at two sizes. Billed against counted tokens is a line: its intercept is what the endpoint adds to
// every prompt, and its slope is how it counts.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { Estimate, Sentence } from '#shared/inspection.ts'
import { userMessage } from '#shared/neutral.ts'
import { say } from '../evidence.ts'
import { countTokens, prose } from '../prose.ts'
import type { Answer, Session } from '../session.ts'

/** The long prompt's size, and a smaller one for a model that refuses it. */
const LONG_TOKENS = 1000
const SMALL_WINDOW_TOKENS = 200
/** The share of the long prompt that the model is asked to copy. */
const COPIED_SHARE = 0.12
const INSTRUCTION_TOKENS = 30
/** With a system prompt of ours, a chat template leaves out its default one. */
const SYSTEM = 'Do as asked.'

/** No tokenizer packs our prose tighter. A lower slope means a cut prompt, a cache or made-up counts. */
export const MIN_SLOPE = 0.7
/** No known model's tokenizer needs this many tokens for each of our words. */
export const MAX_SLOPE = 1.8

export const MEASUREMENT: Estimate = {
  requests: 2,
  input_tokens: LONG_TOKENS + 2 * INSTRUCTION_TOKENS,
  output_tokens: LONG_TOKENS * COPIED_SHARE + 10,
}

export interface Sample extends Answer {
  prompt: string
  counted: number
  billed: number
}

export interface Measurement {
  short: Sample
  long: Sample
  slope: number
  intercept: number
}

/** Null where the endpoint reports no count. Some send a zero for that. */
async function sample(session: Session, prompt: string): Promise<Sample | null> {
  const counted = countTokens(`${SYSTEM} ${prompt}`)
  const answer = await session.ask({ system: SYSTEM, messages: [userMessage(prompt)] }, { input_tokens: counted })
  const billed = answer.reply.usage.input_tokens
  return billed ? { ...answer, prompt, counted, billed } : null
}

async function textOf(tokens: number): Promise<string> {
  return (await prose(tokens)).paragraphs.join(' ')
}

/** Each prompt begins with fresh text, so that no cache has it. */
async function measureAt(session: Session, tokens: number): Promise<Measurement | null> {
  const short = await sample(session, `${await textOf(1)} Say only OK.`)
  if (!short) return null
  const [skipped, copied] = [await textOf(tokens * (1 - COPIED_SHARE)), await textOf(tokens * COPIED_SHARE)]
  const long = await sample(session, `${skipped}\n\nCopy the text below, and write nothing else.\n\n${copied}`)
  if (!long) return null
  const slope = (long.billed - short.billed) / (long.counted - short.counted)
  // A cut prompt lowers the slope, but that hardly moves the intercept, since the short prompt is tiny.
  const intercept = Math.max(0, Math.round(short.billed - Math.max(slope, 1) * short.counted))
  return { short, long, slope, intercept }
}

export const isOverflow = (thrown: unknown): boolean => asModelbayError(thrown).code === 'MODEL_CONTEXT_TOO_LONG'

/** Run it through `session.shared`, so that the checks share one measurement. */
export function measure(session: Session): Promise<Measurement | null> {
  return measureAt(session, LONG_TOKENS).catch((thrown: unknown) => {
    if (!isOverflow(thrown)) throw thrown
    return measureAt(session, SMALL_WINDOW_TOKENS)
  })
}

/** Repeats `measure` at half the size. A count that is not linear in the prompt then gives another slope. */
export async function measureAgain(session: Session): Promise<Measurement | null> {
  const first = await session.shared(measure)
  return first && measureAt(session, first.long.counted / 2)
}

export function inputEvidence({ short, long }: Measurement): Sentence[] {
  return [short, long].map(({ counted, billed }) => say('input', { counted, billed }))
}

/** Searches, hosted tools and the several passes of a `pro` model are all billed as input. */
export function addsInput({ model, options }: ModelSnapshot): boolean {
  const { hosted_tools, extra_body = {} } = options
  return (
    (Array.isArray(hosted_tools) && hosted_tools.length > 0) ||
    /tools|search|plugins|mcp|system|instructions|prompt"|documents|cached_?content|"pro"/i.test(
      JSON.stringify(extra_body),
    ) ||
    /search|sonar|compound|multi-agent|:online|\b(?:gpt-[\d.]+|o\d)-pro/i.test(model)
  )
}
