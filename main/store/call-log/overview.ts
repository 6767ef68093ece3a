import type { Overview, Totals } from '#shared/activity.ts'
import { BREAKDOWNS } from '#shared/spend.ts'
import { groupSources, tallyBySource } from './groups.ts'
import type { CallReader } from './reader.ts'
import { scopeOf } from './sources.ts'
import { floorTo, MINUTE, type Period, periodUntil, SPANS } from './spans.ts'
import { Tally } from './tally.ts'
import { shareOf, totalsOf } from './totals.ts'

const SECOND = 1000
const MIN_STEPS = 60
const MAX_STEPS = 120

export function overviewOf(reader: CallReader, now: number, period: Period): Overview {
  const { scope } = reader
  const step_ms = stepFor(period.to - 1 - period.from)
  const start = floorTo(period.from, step_ms)
  const steps = Array.from({ length: Math.ceil((period.to - start) / step_ms) }, () => new Tally())
  reader.tally(period, (_, at) => steps[Math.floor((at - start) / step_ms)], step_ms)
  const whole = new Tally()
  for (const step of steps) whole.addTally(step)
  const bySource = tallyBySource(reader, period)
  const breakdowns = BREAKDOWNS.map((by) => {
    const groups = groupSources(bySource, by, scopeOf(reader.filter, by), shareOf)
    // Calls that reached no model or provider are nobody's share.
    return [by, groups.filter(({ key }) => key !== null || by === 'token')]
  })

  // Each rolling window contains the one before it, so only the difference is read.
  const recent = new Tally()
  let to = now + 1
  const extendTo = (minutes: number): Totals => {
    const { from } = periodUntil(now, minutes * MINUTE)
    recent.addTally(reader.sum({ from, to }))
    to = from
    return totalsOf(recent, scope)
  }
  return {
    totals: totalsOf(whole, scope),
    rolling: { '5m': extendTo(5), '15m': extendTo(15), '60m': extendTo(60) },
    series: steps.map((step, nth) => ({ at: start + nth * step_ms, ...totalsOf(step, scope) })),
    step_ms,
    breakdowns: Object.fromEntries(breakdowns) as Overview['breakdowns'],
  }
}

/** A multiple of the longest span that gives enough steps, so that few roll-ups are read. */
function stepFor(length: number): number {
  const span = SPANS.findLast((candidate) => candidate * MIN_STEPS <= length) ?? SECOND
  return Math.max(1, Math.ceil(length / MAX_STEPS / span)) * span
}
