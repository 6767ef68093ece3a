// Whatever deletes by age takes the time from here. A clock that is wrongly far ahead looks just like a long absence,
// so neither counts until Modelbay has been used on several days since.
import { DAY, floorTo } from './call-log/spans.ts'

/** A jump of the clock is trusted after this many days of use, counting the day of the jump. */
export const DAYS_TO_CONFIRM = 5
/** A longer gap between days of use is a jump. A weekend away is not. */
const LONGEST_STEP = 3 * DAY

export interface TrustedTime {
  /** The time, less the jumps that are not yet confirmed. */
  now: number
  /** The latest days of use, oldest first, to be stored for the next call. */
  days: number[]
}

/** `usedAt` holds earlier times of use. Those after today were stamped by a wrong clock, and prove nothing. */
export function trustedTime(clock: number, usedAt: readonly number[]): TrustedTime {
  const today = floorTo(clock, DAY)
  const earlier = new Set(usedAt.map((time) => floorTo(time, DAY)).filter((day) => day < today))
  const days = [...earlier, today].sort((a, b) => a - b).slice(-DAYS_TO_CONFIRM)
  const jumps = days.map((day, index) => day - (days[index - 1] ?? day)).filter((step) => step > LONGEST_STEP)
  return { now: jumps.reduce((time, jump) => time - jump, clock), days }
}
