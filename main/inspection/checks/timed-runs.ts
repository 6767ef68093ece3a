// The streamed replies that `streaming` and `speed` share.
import { randomCode } from '#main/verification/random-code.ts'
import type { Estimate } from '#shared/inspection.ts'
import { countTokens } from '../prose.ts'
import type { Answer, Session } from '../session.ts'
import { asking } from './common.ts'

const RUN_TOKENS = 200
/** A shorter reply may honestly arrive in one piece. */
export const LONG_TOKENS = 50
const BURST_MS = 25
const BURST_MS_PER_TOKEN = 1
const BURST_SHARE = 0.1

export interface Timing {
  /** The text's length by our own count, so that an inflated bill cannot look like speed. */
  tokens: number
  /** When the first output of any kind came, in milliseconds since the request began. */
  first_ms: number
  /** When a tenth of the text had come. A relay may send its first word early, and hold the rest. */
  wait_ms: number
  /** From then until nine tenths had come. */
  spread_ms: number
  /** The tokens that came in that time. */
  spread_tokens: number
  is_burst: boolean
}

export const estimateRuns = (requests: number): Estimate => ({
  requests,
  input_tokens: 40 * requests,
  output_tokens: RUN_TOKENS * requests,
})

/** One function for each run, since a session shares a measurement by its function. */
export const RUNS = Array.from({ length: 5 }, () => (session: Session): Promise<Answer> => {
  // The number keeps a relay from answering out of its cache.
  const prompt = `Exercise ${randomCode().slice(1)}. In about 130 words of plain prose, describe a harbour at dawn.`
  return session.ask(asking(prompt), { stream: true, answer_tokens: RUN_TOKENS })
})

export function timingOf({ events, text }: Answer): Timing {
  const texts = new Set(
    events.flatMap((one) => (one.type === 'block_start' && one.block.type === 'text' ? one.index : [])),
  )
  let length = 0
  const pieces = events.flatMap((event) =>
    event.type === 'block_delta' && texts.has(event.index)
      ? { at: event.at, length: (length += event.delta.length) }
      : [],
  )
  const [from, to] = [0.1, 0.9].map((share) => pieces.find((piece) => piece.length >= length * share))
  const first_ms = (events.find(({ type }) => type === 'block_delta') ?? events[0])?.at ?? 0
  const tokens = countTokens(text)
  const wait_ms = from?.at ?? first_ms
  const spread_ms = (to?.at ?? wait_ms) - wait_ms
  return {
    tokens,
    first_ms: Math.round(first_ms),
    wait_ms: Math.round(wait_ms),
    spread_ms: Math.round(spread_ms),
    spread_tokens: from && to ? (tokens * (to.length - from.length)) / length : 0,
    // However long the wait was, text that comes at an ordinary pace is no burst.
    is_burst: spread_ms < Math.max(BURST_MS, Math.min(wait_ms * BURST_SHARE, tokens * BURST_MS_PER_TOKEN)),
  }
}
