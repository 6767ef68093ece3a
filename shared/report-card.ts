// What a model's inspections add up to, and what several models' cards say side by side.
import { FACT_ORDER } from './facts.ts'
import { CHECK_IDS, type Finding, type FindingData, type PastInspection, type Verdict } from './inspection.ts'
import type { ModelView } from './models.ts'

/** Worst first, which is the order in which findings are shown. */
export const VERDICTS = ['fault', 'unknown', 'unsupported', 'ok'] as const satisfies Verdict[]

export const MAX_COMPARED = 12

/** The sentence keys of a check that ended before it measured anything. */
const NOT_CHECKED = new Set(['unaffordable', 'rate_limited', 'timed_out', 'failed'])

/** A smaller ratio between two speeds is within the noise between runs. */
const CLEAR_LEAD = 1.2

export interface DatedFinding extends Finding {
  inspected_at: string
}

export interface ReportCard {
  latest: PastInspection
  /** One for each check that has run, faults first. */
  findings: DatedFinding[]
  /** `sound` needs an answer from most checks, since finding no fault in a few says little. */
  standing: 'faulty' | 'sound' | 'inconclusive'
  counts: Record<Verdict, number>
}

/** A model with its card, if it has been inspected. */
export interface Report {
  model: Pick<ModelView, 'id' | 'name' | 'model' | 'facts'>
  card: ReportCard | null
}

/** Each check's newest finding under the newest inspection's configuration. `history` is newest first. */
export function cardOf(history: PastInspection[]): ReportCard | null {
  const latest = history.find(({ is_current }) => is_current) ?? history[0]
  if (!latest) return null
  const all = history
    .filter(({ security_revision }) => security_revision === latest.security_revision)
    .flatMap(({ findings, inspected_at }) => findings.map((finding) => ({ ...finding, inspected_at })))
  const findings = CHECK_IDS.flatMap((check) => {
    const ofCheck = all.filter(({ id }) => id === check)
    return ofCheck.find(wasChecked) ?? ofCheck[0] ?? []
  }).toSorted((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict))
  const counts = { fault: 0, unknown: 0, unsupported: 0, ok: 0 }
  for (const { verdict } of findings) counts[verdict]++
  const isAnswered = counts.ok + counts.unsupported > CHECK_IDS.length / 2
  return { latest, findings, counts, standing: counts.fault > 0 ? 'faulty' : isAnswered ? 'sound' : 'inconclusive' }
}

function wasChecked({ verdict, sentence }: Finding): boolean {
  return verdict !== 'unknown' || !NOT_CHECKED.has(sentence.key)
}

/** A card of an older configuration says nothing about the model as it is now. */
export function standingOf(card: ReportCard | null): ReportCard['standing'] | 'outdated' | 'uninspected' {
  if (!card) return 'uninspected'
  return card.latest.is_current ? card.standing : 'outdated'
}

export function dataOf<Key extends keyof FindingData>(card: ReportCard | null, key: Key): FindingData[Key] {
  return card?.findings.find(({ data }) => data?.[key])?.data?.[key]
}

export interface Choice {
  sound: Report[]
  faulty: Report[]
  /** Those about which too little is known. */
  open: Report[]
  /** Among the sound ones, and only where the figure is known for each. */
  cheapest?: Report
  fastest?: Report
}

export function choiceAmong(reports: Report[]): Choice {
  const { sound = [], faulty = [] } = Object.groupBy(reports, ({ card }) => standingOf(card))
  return {
    sound,
    faulty,
    open: reports.filter((report) => !sound.includes(report) && !faulty.includes(report)),
    cheapest: lowest(sound, ({ model }) => FACT_ORDER.price(model.facts), 1),
    fastest: lowest(sound, secondsPerToken, CLEAR_LEAD),
  }
}

function secondsPerToken({ card }: Report): number | undefined {
  const rate = dataOf(card, 'speed')?.tokens_per_second
  return rate ? 1 / rate : undefined
}

function lowest(reports: Report[], figureOf: (report: Report) => number | undefined, lead: number): Report | undefined {
  const figures = reports.map(figureOf)
  if (!figures.every((figure) => figure !== undefined)) return undefined
  const [best = 0, next = 0] = figures.toSorted((a, b) => a - b)
  return best * lead < next ? reports[figures.indexOf(best)] : undefined
}
