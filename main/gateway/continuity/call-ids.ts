// The ids that clients get for tool calls: `mb_`, 16 random hex digits, `_`, and the endpoint's own id where it fits.
import { randomUUID } from 'node:crypto'

const HEAD_LENGTH = 20
const MINTED = /^mb_[\da-f]{16}_[\w-]{0,40}$/
/** Every driver sends such an id on as it is, without needing to know who issued it. */
const PLAIN = /^[\w-]{1,40}$/
/** The whole value of a field whose name ends in `id`, past the 40 characters that Chat Completions allows. */
const TOO_LONG = /(id":\s*"mb_[\da-f]{16}_)[\w-]{21,40}"/g

export function mintId(original: string): string {
  // Node draws UUIDs from a pool, and their two ends are wholly random.
  const uuid = randomUUID()
  return `mb_${uuid.slice(0, 8)}${uuid.slice(-8)}_${fitsInId(original) ? original : ''}`
}

export function fitsInId(original: string): boolean {
  return PLAIN.test(original)
}

export function isMinted(id: string): boolean {
  return MINTED.test(id)
}

/** The endpoint's id where this one carries it, and otherwise this one. */
export function carriedId(id: string): string {
  return (isMinted(id) && id.slice(HEAD_LENGTH)) || id
}

export function shortenIds(json: string): string {
  return json.replace(TOO_LONG, '$1"')
}
