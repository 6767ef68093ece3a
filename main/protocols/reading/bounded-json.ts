import { ModelbayError } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'

/** Whatever later copies or serialises a value does so by recursion. */
const MAX_DEPTH = 500

/** Parsed, an empty object takes twenty times the room of its text. */
const MAX_CONTAINERS = 2_000_000

const JSON_START = /^\s*([{["]|null)/

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}')

/** Parses an object, a list, a string or null. One that would exhaust the stack or the memory is refused unbuilt. */
export function parseBounded(text: string): unknown {
  // A failed parse is slow, and a stream may hold millions of keep-alives.
  if (!JSON_START.test(text)) return undefined
  if (text.length > 2 * MAX_DEPTH && isExcessive(text)) {
    throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'malformed_output' })
  }
  return parseJson(text)
}

function isExcessive(text: string): boolean {
  let depth = 0
  let containers = 0
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at)
    if (unit === QUOTE) at = closingQuote(text, at)
    else if (unit === CLOSE_LIST || unit === CLOSE_OBJECT) depth--
    else if (unit === OPEN_LIST || unit === OPEN_OBJECT) {
      if (++depth > MAX_DEPTH || ++containers > MAX_CONTAINERS) return true
    }
  }
  return false
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0
    while (text.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes++
    if (escapes % 2 === 0) return at
  }
  return text.length
}
