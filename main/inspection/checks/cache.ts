import { randomCode } from '#main/verification/random-code.ts'
import { userMessage } from '#shared/neutral.ts'
import { isOverflow, MIN_SLOPE } from '../billing/measure.ts'
import { sellerOf } from '../billing/seller.ts'
import type { Check, Outcome } from '../check.ts'
import { say } from '../evidence.ts'
import { prose } from '../prose.ts'
import type { Session, Subject } from '../session.ts'

/** Some models cache nothing under 4,096 tokens, and most nothing under 1,024. */
const PREFIX_TOKENS = 4300
const SMALL_PREFIX_TOKENS = 1200
const QUESTION_TOKENS = 20
/** One to write, one to read, and one to confirm a miss. */
const MAX_REQUESTS = 3
const QUICKER_SHARE = 0.8

interface Sent {
  input: number
  read: number
  written: number
  ms: number
}

const prefixFor = ({ claimed_window }: Subject): number =>
  (claimed_window ?? Infinity) < 1.5 * PREFIX_TOKENS ? SMALL_PREFIX_TOKENS : PREFIX_TOKENS

async function send(session: Session, system: string, tokens: number): Promise<Sent> {
  // A new question each time, so that a cache of whole replies cannot answer.
  const { reply, request } = await session.ask(
    { system, messages: [userMessage(`Say only OK. (${randomCode()})`)], cache: true },
    { input_tokens: tokens + QUESTION_TOKENS },
  )
  const { input_tokens, cache_read_tokens, cache_write_tokens } = reply.usage
  const ms = Math.round(request.latency_ms)
  return { input: input_tokens ?? 0, read: cache_read_tokens ?? 0, written: cache_write_tokens ?? 0, ms }
}

async function runAt(session: Session, size: number): Promise<Outcome> {
  const { snapshot } = session.subject
  const { paragraphs, tokens } = await prose(size)
  const system = paragraphs.join('\n\n')
  const first = await send(session, system, tokens)
  if (first.input === 0) return { verdict: 'unknown', sentence: say('no_usage') }
  const sent = [first]
  const finding = (verdict: Outcome['verdict'], key: string, params?: Record<string, number>): Outcome => ({
    verdict,
    measured: verdict === 'unknown' ? null : (params?.percent ?? 0),
    sentence: say(key, params),
    evidence: sent.map((each, index) => {
      const line = each.read + each.written > 0 ? 'request' : 'plain_request'
      return say(line, { ...each, number: index + 1 })
    }),
  })

  while (sent.length < MAX_REQUESTS) {
    const repeat = await send(session, system, tokens)
    sent.push(repeat)
    const { input, read, ms } = repeat
    // What the first request read was the endpoint's own prompt, unless a retry had already cached ours.
    if (read - first.read < tokens / 4 && (read < tokens / 4 || input - read > tokens / 2)) continue
    const percent = Math.min(100, Math.round((100 * read) / Math.max(input, read)))
    return finding('ok', ms < first.ms * QUICKER_SHARE ? 'quicker' : 'cached', { percent })
  }

  if (snapshot.key_count > 1) return finding('unknown', 'several_keys')
  // A cut at the start moves the prefix, so that no cache could match it.
  if (first.input < tokens * MIN_SLOPE) return finding('unknown', 'small_window')
  const writes = sent.filter(({ written }) => written > tokens / 2).length
  if (writes === MAX_REQUESTS && (await sellerOf(snapshot)) !== 'vendor') return finding('fault', 'never_read')
  if (writes > 0) return finding('unknown', 'missed')
  return size < PREFIX_TOKENS ? finding('unknown', 'small_window') : finding('unsupported', 'none')
}

export const cache: Check = {
  estimate: (subject) => ({
    requests: MAX_REQUESTS,
    input_tokens: MAX_REQUESTS * (prefixFor(subject) + QUESTION_TOKENS),
    output_tokens: MAX_REQUESTS * 5,
  }),
  run(session) {
    const size = prefixFor(session.subject)
    return runAt(session, size).catch((thrown: unknown) => {
      if (!isOverflow(thrown)) throw thrown
      if (size > SMALL_PREFIX_TOKENS) return runAt(session, SMALL_PREFIX_TOKENS)
      return { verdict: 'unknown', sentence: say('small_window') }
    })
  },
}
