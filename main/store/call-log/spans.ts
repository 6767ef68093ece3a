// Every request is counted in one roll-up of each span, so a period is a few long spans with shorter ones at its edges.
export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

/** Each divides the next. */
export const SPANS = [5000, MINUTE, 5 * MINUTE, 15 * MINUTE, 2 * HOUR, 12 * HOUR, DAY] as const

/** These take about as much room as the requests themselves, so only recent ones are kept. */
export const FINE_SPANS: number[] = SPANS.filter((span) => span < 15 * MINUTE)

/** In milliseconds since 1970. `to` is excluded. */
export interface Period {
  from: number
  to: number
}

/** Read from the roll-ups of `span`, or from the requests where that is null. */
export interface Piece extends Period {
  span: number | null
}

export const floorTo = (time: number, span: number): number => Math.floor(time / span) * span

/** The `length` milliseconds up to and including `now`, or its local day so far. */
export function periodUntil(now: number, length: number | 'today'): Period {
  return { from: length === 'today' ? localDayOf(now).from : Math.max(0, now - length), to: now + 1 }
}

/** A filter's period, narrowed by its `from` and `to`. */
export function periodOf(filter: Partial<Period> & { now: number; period_ms: number | 'today' }): Period {
  const whole = periodUntil(filter.now, filter.period_ms)
  const from = Math.max(whole.from, filter.from ?? 0)
  return { from, to: Math.max(from, Math.min(whole.to, filter.to ?? Infinity)) }
}

/** It lasts 23 or 25 hours where the clocks change. Every zone's days begin on a quarter hour, so roll-ups cover them. */
export function localDayOf(time: number): Period & { date: string } {
  const at = new Date(time)
  const [year, month, day] = [at.getFullYear(), at.getMonth(), at.getDate()]
  return {
    from: new Date(year, month, day).getTime(),
    to: new Date(year, month, day + 1).getTime(),
    date: new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10),
  }
}

/** Calls before this time have expired. Days go whole, so that no roll-up counts requests that are gone. */
export function expiryCutoff(now: number, retentionDays: number): number {
  return floorTo(now - retentionDays * DAY, DAY)
}

export function isRolledUp(span: number, at: number, fineFrom: number): boolean {
  return at >= fineFrom || !FINE_SPANS.includes(span)
}

/** Splits a period into pieces that hold each of its milliseconds exactly once. */
export function cover({ from, to }: Period, spans: readonly number[], fineFrom: number): Piece[] {
  if (from >= to) return []
  const span = spans.at(-1)
  if (span === undefined) return [{ from, to, span: null }]
  const shorter = spans.slice(0, -1)
  const whole = { from: Math.ceil(from / span) * span, to: floorTo(to, span), span }
  if (whole.from >= whole.to || !isRolledUp(span, whole.from, fineFrom)) return cover({ from, to }, shorter, fineFrom)
  return [
    ...cover({ from, to: whole.from }, shorter, fineFrom),
    whole,
    ...cover({ from: whole.to, to }, shorter, fineFrom),
  ]
}
