// A ledger's file is a row of fixed-size entries, one for each process and day. A process appends its own entry and from
// then on overwrites only that one, so no process needs a lock, and the file grows by the day rather than by the call.
import { readSync } from 'node:fs'
import { crc32 } from 'node:zlib'

/** It divides a disk's sector, so a power cut tears no entry. */
export const ENTRY_BYTES = 32
const CHECKED_BYTES = 28
/** A read can meet another process's write half-way. */
const READ_TRIES = 3

export interface Tally {
  /** Billionths of a dollar, which add up exactly. */
  nanos: number
  unpriced_requests: number
}

export interface Entry extends Tally {
  /** The local date, as in 20270301. */
  day: number
  /** Random, and new for each process and day. */
  writer: number
}

const BLANK: Entry = { day: 0, writer: 0, nanos: 0, unpriced_requests: 0 }

// Reused, since each priced request writes an entry.
const encoded = Buffer.alloc(ENTRY_BYTES)
const encodedFields = encoded.subarray(0, CHECKED_BYTES)
let scratch = Buffer.alloc(128 * ENTRY_BYTES)

/** The next call overwrites the buffer that this one returns. */
export function encodeEntry({ day, writer, nanos, unpriced_requests }: Entry): Buffer {
  encoded.writeUInt32LE(day, 0)
  encoded.writeDoubleLE(writer, 4)
  encoded.writeDoubleLE(nanos, 12)
  encoded.writeDoubleLE(unpriced_requests, 20)
  encoded.writeUInt32LE(crc32(encodedFields), CHECKED_BYTES)
  return encoded
}

/** The entries from the one at index `first` on. Throws if the file is damaged. */
export function readEntries(fd: number, first = 0): Entry[] {
  for (let tries = 0; tries < READ_TRIES; tries++) {
    const entries = decodeEntries(readFrom(fd, first * ENTRY_BYTES))
    // Blank from its very start, the file has been wiped.
    if (entries && !(first === 0 && entries[0] === BLANK)) return entries
  }
  throw new Error('A ledger is damaged')
}

/** Gives the number of bytes that are now in `scratch`. */
function readFrom(fd: number, position: number): number {
  for (; ; scratch = Buffer.alloc(scratch.length * 4)) {
    const size = readSync(fd, scratch, 0, scratch.length, position)
    if (size < scratch.length) return size
  }
}

function decodeEntries(size: number): Entry[] | undefined {
  if (size % ENTRY_BYTES !== 0) return undefined
  const entries: Entry[] = []
  for (let at = 0; at < size; at += ENTRY_BYTES) {
    const checked = scratch.subarray(at, at + CHECKED_BYTES)
    if (crc32(checked) === scratch.readUInt32LE(at + CHECKED_BYTES)) {
      entries.push({
        day: scratch.readUInt32LE(at),
        writer: scratch.readDoubleLE(at + 4),
        nanos: scratch.readDoubleLE(at + 12),
        unpriced_requests: scratch.readDoubleLE(at + 20),
      })
    } else if (checked.every((byte) => byte === 0)) {
      // A power cut can leave zeros where an entry had just been appended.
      entries.push(BLANK)
    } else return undefined
  }
  return entries
}
