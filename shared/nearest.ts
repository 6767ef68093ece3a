import { distance } from 'fastest-levenshtein'

/** Relays prefix ids with a vendor, and people mix up dots, dashes and case. */
const essence = (id: string): string =>
  id
    .slice(id.lastIndexOf('/') + 1)
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '')

/** The ids that a person who typed `wanted` most likely meant, best first. */
export function nearestIds(wanted: string, ids: readonly string[], count = 3): string[] {
  const typed = essence(wanted)
  const remoteness = (id: string): number => {
    const candidate = essence(id)
    const edits = distance(typed, candidate) / Math.max(typed.length, candidate.length, 1)
    // An id that only adds a date or a tag is nearer than one that differs in its version.
    return candidate.includes(typed) ? edits / 10 : edits
  }
  return ids
    .filter((id) => id !== wanted)
    .map((id) => ({ id, remoteness: remoteness(id) }))
    .sort((a, b) => a.remoteness - b.remoteness)
    .slice(0, count)
    .map(({ id }) => id)
}
