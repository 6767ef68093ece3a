// The gateway mints the tool-call ids that clients see: `mb_`, 16 random hex digits, `_`, and the endpoint's id if it
// fits.
import { randomUUID } from 'node:crypto'

const HEAD_LENGTH = 20
const MINTED = /^mb_[\da-f]{16}_[\w-]{0,40}$/
/** An id of this form is valid in every protocol. */
const PLAIN = /^[\w-]{1,40}$/
/** Matches a minted id in JSON that is longer than the 40 characters which Chat Completions allows. */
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

/** Extracts the endpoint's id from a minted one. Returns any other id unchanged. */
export function carriedId(id: string): string {
  return (isMinted(id) && id.slice(HEAD_LENGTH)) || id
}

export function shortenIds(json: string): string {
  return json.replace(TOO_LONG, '$1"')
}
