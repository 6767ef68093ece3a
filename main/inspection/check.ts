import type { CutEvidence, StatedFacts } from '#shared/facts.ts'
import type { Estimate, Finding, Sentence } from '#shared/inspection.ts'
import type { Session, Subject } from './session.ts'

/** A real limit, or only a length that the endpoint was seen to take. */
export type MeasuredWindow = { tokens: number; cut?: CutEvidence } | { at_least: number; shown_by: CutEvidence }

export interface Outcome extends Pick<Finding, 'verdict' | 'data'>, Partial<Pick<Finding, 'claimed' | 'measured'>> {
  /** The finding in one plain sentence. */
  sentence: Sentence
  evidence?: Sentence[]
  /** What to keep as the model's measured facts. */
  facts?: StatedFacts
  window?: MeasuredWindow
}

/**
 * One question about an endpoint. A false accusation is worse than a missed one: a fault needs a second request that
 * confirms it, and whatever an honest endpoint could explain is `unknown`.
 */
export interface Check {
  /** Roughly what the check sends to an honest endpoint. */
  estimate(subject: Subject): Estimate
  /** Whatever it throws makes the finding `unknown`, with the reason. */
  run(session: Session): Promise<Outcome>
}
