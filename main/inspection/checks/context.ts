// How much of a prompt does the endpoint really read?
import { asModelbayError } from '#shared/errors.ts'
import type { Sentence } from '#shared/inspection.ts'
import { Unaffordable } from '../allowance.ts'
import type { Check, Outcome } from '../check.ts'
import { failureOf, say } from '../evidence.ts'
import type { Subject } from '../session.ts'
import type { Cut } from './context/cuts.ts'
import { HIGHEST_RATE, promptLengthsFor, Search } from './context/search.ts'
import { ANSWER_TOKENS, CONTROL_SIZES, recalledIn, type Step, Steps } from './context/steps.ts'

const UNCLAIMED_GOAL = 32_000
/** A limit below this share of the claimed window falls short of the claim. */
const MIN_SHARE_OF_CLAIM = 0.8
/** OpenAI's windows include this much that only the output may use. */
const RESERVED_OUTPUT = 128_000

export const context: Check = {
  estimate({ claimed_window }) {
    const sizes = [...CONTROL_SIZES, ...promptLengthsFor(claimed_window ?? UNCLAIMED_GOAL)]
    const input_tokens = sizes.reduce((sum, size) => sum + size)
    return { requests: sizes.length, input_tokens, output_tokens: sizes.length * 80 }
  },

  async run(session) {
    const { subject } = session
    const steps = new Steps(session)
    await steps.sendControls()
    const search = new Search(steps)
    const failure = await search.run(subject.claimed_window ?? UNCLAIMED_GOAL).catch((thrown: unknown) => {
      const error = thrown instanceof Unaffordable ? thrown : asModelbayError(thrown)
      if ('code' in error && error.code === 'INTERNAL_ERROR') throw thrown
      return error
    })
    const outcome = outcomeOf(search, steps, subject, failure ?? undefined)
    const evidence = steps.all.flatMap(evidenceOf)
    if (failure && !(failure instanceof Unaffordable)) evidence.push(failureOf(failure))
    const recall = steps.all
      .toSorted((a, b) => a.size - b.size)
      .map(({ tokens, markers, refusal }) => ({
        tokens,
        recalled: refusal ? null : markers.map(({ is_recalled }) => is_recalled),
      }))
    return { ...outcome, claimed: subject.claimed_window, evidence, data: { recall } }
  },
}

function outcomeOf(search: Search, steps: Steps, subject: Subject, failure: Error | undefined): Outcome {
  const { cut, suspect, refused, named, taken } = search
  const { tokens } = taken
  if (cut) return afterCut(cut, subject)
  if (suspect) return { verdict: 'unknown', sentence: say('may_cut', { tokens: suspect.tokens }) }
  if (named) return afterRefusal(named, named, subject)
  if (refused && !failure) {
    if (steps.isCounted) return afterRefusal(tokens, refused.tokens + ANSWER_TOKENS, subject)
    const outcome = afterRefusal(tokens, refused.size * HIGHEST_RATE, subject)
    return outcome.verdict === 'fault' ? outcome : { verdict: 'unknown', sentence: say('uncounted', { tokens }) }
  }

  const reachesBothEnds = [taken.markers.slice(0, 2), taken.markers.slice(-2)].every((end) =>
    end.some(({ is_recalled }) => is_recalled),
  )
  const isRead = reachesBothEnds && recalledIn(taken) > taken.markers.length / 2
  const window = { at_least: tokens, shown_by: isRead ? 'markers' : 'bill' } as const
  const seen = isRead || (steps.isCounted && !taken.is_underbilled) ? { window } : {}
  if (failure) {
    const key = failure instanceof Unaffordable ? 'capped' : 'broken_off'
    return { ...seen, verdict: 'unknown', sentence: say(key, { tokens }) }
  }
  if (!isRead) return { ...seen, verdict: 'unknown', sentence: say('poor_memory', { tokens }) }
  const key = subject.claimed_window ? 'reads' : 'reads_unclaimed'
  return { ...seen, verdict: 'ok', measured: tokens, sentence: say(key, { tokens }) }
}

function afterCut({ tokens, shown_by }: Cut, { claimed_window }: Subject): Outcome {
  const found = { measured: tokens, window: { tokens, cut: shown_by } }
  return claimed_window && tokens >= claimed_window * 0.95
    ? { ...found, verdict: 'ok', sentence: say('cuts_past_claim', { tokens }) }
    : { ...found, verdict: 'fault', sentence: say('cuts', { tokens }) }
}

/** The window is at least `tokens`, and no more than `at_most`. */
function afterRefusal(tokens: number, at_most: number, { claimed_window: claimed, snapshot }: Subject): Outcome {
  const { context_window, max_output } = snapshot.facts
  const found = { measured: tokens, window: { tokens } }
  const isReservedForOutput = (output = 0): boolean =>
    output < tokens && Math.abs(tokens + output - (claimed ?? 0)) < tokens * 0.1
  if (
    !claimed ||
    at_most >= claimed * MIN_SHARE_OF_CLAIM ||
    [max_output?.value, RESERVED_OUTPUT].some(isReservedForOutput)
  )
    return { ...found, verdict: 'ok', sentence: say('refuses', { tokens }) }
  // The figure is the model's maker's, which this endpoint never promised.
  if (context_window?.source === 'list_price' && context_window.value === claimed)
    return { ...found, verdict: 'unknown', sentence: say('under_maker', { tokens, claimed }) }
  return { ...found, verdict: 'fault', sentence: say('under_claim', { tokens, claimed }) }
}

function evidenceOf(step: Step): Sentence[] {
  const { tokens, billed, markers, refusal } = step
  if (refusal) return [say('step_refused', { tokens }), failureOf(refusal)]
  const params = { tokens, recalled: recalledIn(step), markers: markers.length }
  return [billed === null ? say('step_unbilled', params) : say('step', { ...params, billed })]
}
