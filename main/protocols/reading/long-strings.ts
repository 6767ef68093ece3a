// An agent sends its whole conversation again with every turn, and nearly all of its bytes are in long strings. So each
// long string is decoded once, and is sent on as the bytes that it came in. Only the JSON around them is read and written anew.
import { isUtf8 } from 'node:buffer'
import { randomBytes } from 'node:crypto'
import { closingQuote, type JsonLimits, parseBounded } from './bounded-json.ts'
import { type KnownString, StringCache } from './string-cache.ts'

/** Below these sizes, the bookkeeping costs more than it saves. */
const MIN_STRING = 128
const MIN_BODY = 8192

/** Stands in for a long string. No client can write it, since it never leaves this file. */
const PLACEHOLDER = randomBytes(12).toString('base64url')
const BEFORE_COLON = /[ \t\r\n]*:/y

const cache = new StringCache()

/** Gives what `parseBounded` gives for the decoded bytes. */
export function parseBody(bytes: Buffer, limits?: JsonLimits): unknown {
  if (bytes.length < MIN_BODY || bytes.length > StringCache.CAPACITY || !isUtf8(bytes)) {
    return parseBounded(bytes.toString(), limits)
  }
  // One character for each byte, so that a position in it is a position in the bytes.
  const raw = bytes.toString('latin1')
  const strings: string[] = []
  let outline = ''
  let copied = 0
  for (let start = raw.indexOf('"'), end = 0; start >= 0; start = raw.indexOf('"', end)) {
    end = closingQuote(raw, start) + 1
    if (end > raw.length) return undefined
    if (end - start < MIN_STRING || isKey(raw, end)) continue
    const value = cache.decode(bytes, raw, start, end)
    if (value === undefined) return undefined
    outline += `${raw.slice(copied, start)}"${PLACEHOLDER}${strings.push(value) - 1}"`
    copied = end
  }
  return fillIn(parseBounded(Buffer.from(outline + raw.slice(copied), 'latin1').toString(), limits), strings)
}

/** JSON that means what `JSON.stringify` would write. `edit` is given it without the long strings that are known. */
export function serializeBody(body: unknown, edit = (json: string): string => json): string | Buffer {
  if (cache.isEmpty) return edit(JSON.stringify(body))
  const known: KnownString[] = []
  const outline = edit(
    JSON.stringify(body, (_, value: unknown) => {
      const found = typeof value === 'string' && value.length >= MIN_STRING && cache.find(value)
      return found ? (known.push(found), PLACEHOLDER) : value
    }),
  )
  if (known.length === 0) return outline
  const bytes = Buffer.allocUnsafe(known.reduce((sum, { start, end }) => sum + end - start, Buffer.byteLength(outline)))
  let length = 0
  for (const [index, between] of outline.split(`"${PLACEHOLDER}"`).entries()) {
    length += bytes.write(between, length)
    const next = known[index]
    if (next) length += next.store.copy(bytes, length, next.start, next.end)
  }
  return bytes.subarray(0, length)
}

function isKey(raw: string, end: number): boolean {
  BEFORE_COLON.lastIndex = end
  return BEFORE_COLON.test(raw)
}

function fillIn(value: unknown, strings: string[]): unknown {
  if (typeof value === 'string') {
    return value.startsWith(PLACEHOLDER) ? strings[Number(value.slice(PLACEHOLDER.length))] : value
  }
  if (Array.isArray(value)) for (let at = 0; at < value.length; at++) value[at] = fillIn(value[at], strings)
  else if (typeof value === 'object' && value !== null) {
    const fields = value as Record<string, unknown>
    for (const key in fields) fields[key] = fillIn(fields[key], strings)
  }
  return value
}
