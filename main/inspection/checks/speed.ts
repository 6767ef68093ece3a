import { median } from '#shared/median.ts'
import { asModelbayError, type ModelbayError } from '#shared/errors.ts'
import type { Sentence } from '#shared/inspection.ts'
import { Unaffordable } from '../allowance.ts'
import type { Check, Outcome } from '../check.ts'
import { failureOf, say } from '../evidence.ts'
import type { Session } from '../session.ts'
import { estimateRuns, LONG_TOKENS, RUNS, type Timing, timingOf } from './timed-runs.ts'

/** A rate over less time would measure the network. */
const SHORTEST_MS = 200
const MAX_TIMEOUTS = 2

/** A reply that came at once is spread over the whole wait for it. */
function rateOf({ tokens, wait_ms, spread_ms, spread_tokens, is_burst }: Timing): number | undefined {
  if (tokens < LONG_TOKENS) return undefined
  if (!is_burst) return (spread_tokens / spread_ms) * 1000
  return wait_ms < SHORTEST_MS ? undefined : (tokens / (wait_ms + spread_ms)) * 1000
}

async function run(session: Session): Promise<Outcome> {
  const timings: Timing[] = []
  const errors: ModelbayError[] = []
  const evidence: Sentence[] = []
  let retried = 0
  for (const timedRun of RUNS) {
    try {
      const answer = await session.shared(timedRun)
      const timing = timingOf(answer)
      timings.push(timing)
      if (answer.was_retried) retried++
      evidence.push(say(answer.was_retried ? 'run_retried' : 'run', { tokens: timing.tokens, ms: timing.first_ms }))
    } catch (thrown) {
      if (thrown instanceof Unaffordable && timings.length > 0) break
      const error = asModelbayError(thrown)
      if (error.code === 'INTERNAL_ERROR' || session.signal.aborted) throw thrown
      errors.push(error)
      evidence.push(failureOf(error))
      if (errors.filter(({ code }) => code === 'MODEL_TIMEOUT').length === MAX_TIMEOUTS) break
    }
  }
  const ms = median(timings.map(({ first_ms }) => first_ms))
  const rate = median(timings.flatMap((timing) => rateOf(timing) ?? []))
  const counts = { runs: timings.length + errors.length, failures: errors.length + retried }
  const data = { speed: { ttft_ms: ms, tokens_per_second: rate, ...counts } }
  if (ms === null) return { verdict: 'unknown', sentence: say('all_failed'), evidence, data }
  const sentence = rate === null ? say('no_rate', { ms, ...counts }) : say('measured', { ms, rate, ...counts })
  return { verdict: 'ok', measured: rate, sentence, evidence, data }
}

export const speed: Check = { estimate: () => estimateRuns(RUNS.length), run }
