// A call's id begins with its time, which is what the log is ordered by, so finding a call needs no index of its own.
import { randomBytes } from 'node:crypto'

const TIME_LENGTH = 9
const ID = /^[\da-z]{9}-[\da-f]{8}[\da-z]+$/

const thisProcess = randomBytes(4).toString('hex')
let made = 0

/** `started_at` must be the call's own, in whole milliseconds since 1970. */
export function newCallId(started_at: number): string {
  return `${started_at.toString(36).padStart(TIME_LENGTH, '0')}-${thisProcess}${(made++).toString(36)}`
}

/** Undefined for anything else, such as the plain numbers of calls that an earlier version logged. */
export function timeOfCallId(id: string): number | undefined {
  return ID.test(id) ? Number.parseInt(id.slice(0, TIME_LENGTH), 36) : undefined
}
