import {
  addsInput,
  inputEvidence,
  MAX_SLOPE,
  measure,
  measureAgain,
  MEASUREMENT,
  MIN_SLOPE,
} from '../billing/measure.ts'
import { sellerOf } from '../billing/seller.ts'
import type { Check, Outcome } from '../check.ts'
import { say } from '../evidence.ts'
import type { Session } from '../session.ts'

const MAX_HIDDEN_TOKENS = 200
/** The most that a known model's chat template takes, before any inflation. */
const TEMPLATE_TOKENS = 70

/** The makers of these put instructions of their own before every prompt, whoever sells them. */
const INSTRUCTED_MODELS = /grok|gpt-oss|(?:mi|mini|magi|dev)stral/i
const MAX_MAKERS_TOKENS = 1000

async function run(session: Session): Promise<Outcome> {
  const { snapshot } = session.subject
  const first = await session.shared(measure)
  if (!first) return { verdict: 'unknown', sentence: say('no_usage') }
  const { short, slope, intercept } = first
  const evidence = inputEvidence(first)
  const finding = (verdict: Outcome['verdict'], key: string, tokens = intercept): Outcome => ({
    verdict,
    measured: tokens,
    sentence: say(key, { tokens }),
    evidence,
  })

  const isHigh = intercept > MAX_HIDDEN_TOKENS
  if (slope < MIN_SLOPE && (isHigh || short.billed < short.counted))
    return { verdict: 'unknown', sentence: say('no_growth'), evidence }
  if (!isHigh) return finding('ok', 'none')
  if (addsInput(snapshot)) return finding('unknown', 'own_options')
  const seller = await sellerOf(snapshot)
  if (seller === 'vendor' || (INSTRUCTED_MODELS.test(snapshot.model) && intercept <= MAX_MAKERS_TOKENS * slope))
    return finding('unknown', 'makers_own')
  // Whatever multiplies our text multiplies an ordinary template too.
  const ordinary = seller === 'unknown' ? MAX_HIDDEN_TOKENS : TEMPLATE_TOKENS
  if (slope > MAX_SLOPE && intercept <= ordinary * slope) return finding('unknown', 'template')

  const second = await session.shared(measureAgain)
  if (second) evidence.push(...inputEvidence(second))
  if (!second || second.intercept <= MAX_HIDDEN_TOKENS) return finding('unknown', 'once')
  return finding('fault', 'hidden', Math.min(intercept, second.intercept))
}

export const hiddenPrompt: Check = { estimate: () => MEASUREMENT, run }
