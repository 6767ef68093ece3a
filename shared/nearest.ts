import { distance } from 'fastest-levenshtein'

/** Relays prefix ids with a vendor, and people mix up dots, dashes and case. */
const normalised = (id: string): string =>
  id
    .slice(id.lastIndexOf('/') + 1)
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '')

/** The ids that a person who typed `wanted` most likely meant, best first. */
export function nearestIds(wanted: string, ids: readonly string[], count = 3): string[] {
  const typed = normalised(wanted)
  const score = (id: string): number => {
    const candidate = normalised(id)
    const edits = distance(typed, candidate) / Math.max(typed.length, candidate.length, 1)
    // An id that only adds a date or a tag is nearer than one that differs in its version.
    return candidate.includes(typed) ? edits / 10 : edits
  }
  return ids
    .filter((id) => id !== wanted)
    .map((id) => ({ id, score: score(id) }))
    .sort((a, b) => a.score - b.score)
    .slice(0, count)
    .map(({ id }) => id)
}
