// Tells a silent cut from a poor memory: a cut leaves the same length of every prompt, however long the prompt is.
import type { CutEvidence } from '#shared/facts.ts'
import { recalledIn, type Step, type Steps } from './steps.ts'

/** The second prompt is this much longer than what seems to be kept, or than the first. */
const CONFIRMING_GROWTH = 1.2
/** Two bills this close are the same. */
const BILL_TOLERANCE = 0.02
/** No server's window is this small. A model that repeats less than this has a short memory. */
const SMALLEST_WINDOW = 800

export interface Cut {
  /** In the endpoint's own tokens. */
  tokens: number
  shown_by: CutEvidence
}

/** Bounds on a length, by our own count. */
type Length = [at_least: number, at_most: number]

/** How much of the prompt was kept, if the markers that came back are one run that reaches one end. */
function keptOf({ markers, size, is_unfinished }: Step): Length | undefined {
  const pattern = markers.map(({ is_recalled }) => Number(is_recalled)).join('')
  const at = (index: number): number => markers[index]?.at ?? 0
  if (is_unfinished) return undefined
  if (/^1+00+$/.test(pattern)) return [at(pattern.indexOf('0') - 1), at(pattern.indexOf('0'))]
  // Ollama keeps the first few tokens of a prompt that it cuts.
  if (/^1?00+1+$/.test(pattern)) return [size - at(pattern.lastIndexOf('0') + 1), size - at(pattern.lastIndexOf('0'))]
  return undefined
}

function lostMarkers(step: Step, shorter: Step): Length | undefined {
  const kept = keptOf(step)
  const canRepeat = recalledIn(shorter) >= shorter.markers.length - 1
  return kept && canRepeat && kept[1] >= Math.max(shorter.size * 0.9, SMALLEST_WINDOW) ? kept : undefined
}

/** A server may cut to half of its window, but a bill far below an earlier one is not a real count. */
function shortBill(step: Step, shorter: Step): number | undefined {
  const isWhole = recalledIn(step) === step.markers.length
  return step.is_underbilled && !isWhole && step.billed && step.billed > shorter.tokens * 0.45 ? step.billed : undefined
}

/** If the step looks cut, the size of the prompt that would confirm it. `shorter` is the longest that did not. */
export function sizeToConfirm(steps: Steps, step: Step, shorter: Step): number | undefined {
  const billed = shortBill(step, shorter)
  const kept = billed ? steps.sizeOf(billed) : lostMarkers(step, shorter)?.[1]
  if (kept === undefined) return undefined
  const past = Math.max(kept * CONFIRMING_GROWTH * (billed ? CONFIRMING_GROWTH : 1), shorter.size * CONFIRMING_GROWTH)
  return past * CONFIRMING_GROWTH <= step.size ? past : step.size * CONFIRMING_GROWTH
}

/** The cut that two prompts of different lengths agree on. */
export function cutIn(steps: Steps, first: Step, second: Step, shorter: Step): Cut | undefined {
  const [bill, again] = [first, second].map((step) => shortBill(step, shorter))
  if (bill && again && Math.abs(bill - again) <= bill * BILL_TOLERANCE)
    return { tokens: Math.max(bill, again, shorter.tokens), shown_by: 'bill' }

  const [one, other] = [first, second].map((step) => lostMarkers(step, shorter))
  if (!one || !other) return undefined
  const [at_least, at_most] = [Math.max(one[0], other[0]), Math.min(one[1], other[1])]
  if (at_least > at_most * 1.02) return undefined
  return { tokens: steps.tokensOf((at_least + at_most) / 2), shown_by: 'markers' }
}
