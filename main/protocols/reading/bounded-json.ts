import { ModelbayError } from '#shared/errors.ts'
import { ExactNumber, parseExactJson, parseJson, readNumber } from '#shared/json.ts'

/** Copying and serialising are recursive, so a deeper value could overflow the stack. */
const MAX_DEPTH = 500
/** Parsed, an empty object takes twenty times the room of its text. */
const MAX_CONTAINERS = 2_000_000

const JSON_START = /^\s*([{["]|null)/
/** Spelt out, since V8 skips ahead for a fixed run but not for a counted one. */
const MAY_HAVE_LONG_NUMBER = new RegExp(String.raw`[\d.]`.repeat(16))
const NUMBER = /-?\d[\d.eE+-]*/y
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}')
const [MINUS = 0, ZERO = 0, NINE = 0] = Buffer.from('-09')

export interface JsonLimits {
  /** Called with roughly how many values the text holds, before it is parsed. It may throw to refuse the text. */
  admit?: (values: number) => void
  /** Skips keeping the digits of long numbers. For documents such as embeddings, where doubles are enough. */
  approximate?: boolean
}

/**
 * Parses an object, a list, a string or null, and keeps the digits of long numbers. One that would exhaust the stack
 * or the memory is refused unbuilt.
 */
export function parseBounded(text: string, limits?: JsonLimits): unknown {
  // A failed parse is slow, and a stream may hold millions of keep-alives.
  if (!JSON_START.test(text)) return undefined
  if (text.length <= 2 * MAX_DEPTH && !MAY_HAVE_LONG_NUMBER.test(text)) return parseJson(text)
  const { values, hasLongNumber } = scan(text, !limits?.approximate)
  limits?.admit?.(values)
  return hasLongNumber ? parseExactJson(text) : parseJson(text)
}

/** Counts values and checks nesting in one pass, skipping over strings. */
function scan(text: string, findsNumbers: boolean): { values: number; hasLongNumber: boolean } {
  let depth = 0
  let containers = 0
  let commas = 0
  let hasLongNumber = false
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at)
    if (unit === QUOTE) at = closingQuote(text, at)
    else if (unit === COMMA) commas++
    else if (unit === CLOSE_LIST || unit === CLOSE_OBJECT) depth--
    else if (unit === OPEN_LIST || unit === OPEN_OBJECT) {
      if (++depth > MAX_DEPTH || ++containers > MAX_CONTAINERS)
        throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'malformed_output' })
    } else if (findsNumbers && !hasLongNumber && (unit === MINUS || (unit >= ZERO && unit <= NINE))) {
      NUMBER.lastIndex = at
      const source = NUMBER.exec(text)?.[0] ?? '0'
      hasLongNumber = readNumber(source) instanceof ExactNumber
      at += source.length - 1
    }
  }
  return { values: containers + commas, hasLongNumber }
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0
    while (text.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes++
    if (escapes % 2 === 0) return at
  }
  return text.length
}
