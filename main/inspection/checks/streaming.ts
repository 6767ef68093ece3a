import type { Check, Outcome } from '../check.ts'
import { say } from '../evidence.ts'
import type { Answer, Session } from '../session.ts'
import { asking } from './common.ts'
import { estimateRuns, LONG_TOKENS, RUNS, timingOf } from './timed-runs.ts'

/** A server that writes the whole reply in less time is simply fast. */
const HELD_MS = 500
/** A bill of this many tokens for each that we can see leaves room for hidden reasoning. */
const HIDDEN_RATIO = 2

function mayHaveThought(answer: Answer): boolean {
  const { usage, content } = answer.reply
  if (usage.reasoning_tokens || content.some(({ type }) => type !== 'text')) return true
  return usage.output_tokens === null || usage.output_tokens > timingOf(answer).tokens * HIDDEN_RATIO
}

async function run(session: Session): Promise<Outcome> {
  const evidence: Outcome['evidence'] = []
  const unknown = (key: string): Outcome => ({ verdict: 'unknown', sentence: say(key), evidence })
  const waits: number[] = []
  for (const timedRun of RUNS.slice(0, 2)) {
    const answer = await session.shared(timedRun)
    const { tokens, wait_ms, spread_ms, is_burst } = timingOf(answer)
    evidence.push(say('run', { tokens, wait_ms, spread_ms }))
    if (tokens < LONG_TOKENS) return unknown('too_short')
    if (!is_burst) return { verdict: 'ok', sentence: say('gradual'), evidence }
    if (wait_ms < HELD_MS) return unknown('too_fast')
    if (mayHaveThought(answer)) return unknown('may_think')
    waits.push(wait_ms)
  }
  // A queue delays a short reply as much as a long one, and holding a reply back does not.
  const control = timingOf(await session.ask(asking('Answer with the word "ready".'), { stream: true }))
  if (control.tokens < LONG_TOKENS) {
    evidence.push(say('control', { wait_ms: control.wait_ms }))
    if (Math.min(...waits) - control.wait_ms < Math.max(HELD_MS, control.wait_ms)) return unknown('slow_start')
  }
  return { verdict: 'fault', sentence: say('held'), evidence }
}

export const streaming: Check = { estimate: () => estimateRuns(1), run }
