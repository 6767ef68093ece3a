import type { Period } from '#shared/budgets.ts'
import type { Entry, Tally } from './entries.ts'

let latest = { second: Number.NaN, day: 0 }

/** The local date, as in 20270301. Every request asks, so it is worked out once a second. */
export function localDay(time = Date.now()): number {
  const second = Math.floor(time / 1000)
  if (second !== latest.second) {
    const now = new Date(second * 1000)
    latest = { second, day: now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate() }
  }
  return latest.day
}

export function firstDayOf(per: Period, today: number): number {
  if (per === 'total') return 0
  return per === 'day' ? today : today - (today % 100) + 1
}

export function nextReset(per: Exclude<Period, 'total'>, now = new Date()): Date {
  const [year, month] = [now.getFullYear(), now.getMonth()]
  return per === 'day' ? new Date(year, month, now.getDate() + 1) : new Date(year, month + 1, 1)
}

/**
 * What the present period holds. An entry that is dated after today means that the clock has been set back. It counts on
 * the day of the next entry that is not, so that setting the clock back refills nothing, and a clock that was once years
 * ahead does not block the token for years.
 */
export function tallyOf(entries: readonly Entry[], per: Period, today: number): Tally {
  const firstDay = firstDayOf(per, today)
  const tally = { nanos: 0, unpriced_requests: 0 }
  let countsOn = today
  for (const { day, nanos, unpriced_requests } of entries.toReversed()) {
    if (day > 0 && day <= today) countsOn = day
    if (countsOn < firstDay) continue
    tally.nanos += nanos
    tally.unpriced_requests += unpriced_requests
  }
  return tally
}
