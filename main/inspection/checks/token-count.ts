import {
  addsInput,
  inputEvidence,
  MAX_SLOPE,
  measure,
  measureAgain,
  MEASUREMENT,
  MIN_SLOPE,
} from '../billing/measure.ts'
import { outputLine } from '../billing/output.ts'
import { sellerOf } from '../billing/seller.ts'
import type { Check, Outcome } from '../check.ts'
import { say } from '../evidence.ts'
import type { Session } from '../session.ts'

/** How far two measurements of one slope may differ. */
const TOLERANCE = 0.25

const rounded = (slope: number): number => Math.round(slope * 100) / 100

function confirms(first: number, second = 0): boolean {
  return second > MAX_SLOPE && Math.abs(second - first) <= first * TOLERANCE
}

async function run(session: Session): Promise<Outcome> {
  const { snapshot } = session.subject
  const first = await session.shared(measure)
  if (!first) return { verdict: 'unknown', sentence: say('no_usage') }
  const output = outputLine(first, snapshot)
  const evidence = [...inputEvidence(first), ...(output?.evidence ?? [say('output_unmeasured')])]
  const finding = (verdict: Outcome['verdict'], key: string, slope: number): Outcome => ({
    verdict,
    measured: rounded(slope),
    sentence: say(key, { ratio: rounded(slope) }),
    evidence,
  })

  const outputSlope = output?.slope ?? 0
  const isInputHigh = first.slope > MAX_SLOPE
  if (!isInputHigh && outputSlope <= MAX_SLOPE) {
    if (first.slope < MIN_SLOPE) return { verdict: 'unknown', sentence: say('no_growth'), evidence }
    return finding('ok', output ? 'fair' : 'fair_input', first.slope)
  }
  const slope = isInputHigh ? first.slope : outputSlope
  if (addsInput(snapshot)) return finding('unknown', 'own_options', slope)
  if (!isInputHigh && output?.may_be_reasoning) return finding('unknown', 'reasoning', slope)
  if ((await sellerOf(snapshot)) !== 'reseller') return finding('unknown', 'unknown_tokenizer', slope)

  const second = await session.shared(measureAgain)
  const again = second && outputLine(second, snapshot)
  if (second) evidence.push(...inputEvidence(second), ...(again?.evidence ?? []))
  if (isInputHigh && confirms(slope, second?.slope)) return finding('fault', 'inflated_input', slope)
  if (!isInputHigh && !again?.may_be_reasoning && confirms(slope, again?.slope))
    return finding('fault', 'inflated_output', slope)
  return finding('unknown', 'once', slope)
}

export const tokenCount: Check = { estimate: () => MEASUREMENT, run }
