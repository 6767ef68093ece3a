// Figures by model, provider, token or day. They are sums of requests, so a route's call spends on each member it tried.
import type { Dimension, Totals } from '#shared/activity.ts'
import type { Group, Grouping, Spend } from '#shared/spend.ts'
import type { CallReader } from './reader.ts'
import type { CallSource } from './schema.ts'
import { KEY_OF, type Scope } from './sources.ts'
import { localDayOf, type Period } from './spans.ts'
import { Tally } from './tally.ts'
import { totalsOf } from './totals.ts'

/** Leaves out the groups that have neither calls nor requests. */
export function groupsOf(reader: CallReader, period: Period, by: Grouping): Group<Totals>[] {
  return by === 'day'
    ? groupDays(reader, period)
    : groupSources(tallyBySource(reader, period), by, reader.scope, totalsOf)
}

export function tallyBySource(reader: CallReader, period: Period): Map<CallSource, Tally> {
  const tallies = new Map<CallSource, Tally>()
  reader.tally(period, (source) => tallyAt(tallies, source))
  return tallies
}

/** Sorted by cost and then by requests, the highest first. */
export function groupSources<Figures extends Spend>(
  bySource: Map<CallSource, Tally>,
  by: Dimension,
  scope: Scope,
  figuresOf: (tally: Tally, scope: Scope) => Figures,
): Group<Figures>[] {
  const byKey = new Map<string | null, Tally>()
  for (const [source, tally] of bySource) tallyAt(byKey, KEY_OF[by](source, scope)).addTally(tally)
  return Array.from(byKey, ([key, tally]) => ({ key, ...figuresOf(tally, scope) })).toSorted(
    (a, b) =>
      (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || b.requests - a.requests || ((a.key ?? '') < (b.key ?? '') ? -1 : 1),
  )
}

/** Oldest first. */
function groupDays(reader: CallReader, period: Period): Group<Totals>[] {
  const days: Group<Totals>[] = []
  for (let from = reader.skipEmptyDays(period.from); from < period.to;) {
    const { date, to } = localDayOf(from)
    const totals = totalsOf(reader.sum({ from, to: Math.min(to, period.to) }), reader.scope)
    if (totals.calls + totals.requests > 0) days.push({ key: date, ...totals })
    from = reader.skipEmptyDays(to)
  }
  return days
}

function tallyAt<Key>(tallies: Map<Key, Tally>, key: Key): Tally {
  const tally = tallies.get(key) ?? new Tally()
  tallies.set(key, tally)
  return tally
}
