// An agent sends its whole conversation again with every turn, and nearly all of its bytes are in long strings. So each
// long string is decoded once, and is sent on as the bytes that it came in. Only the JSON around them is read and written anew.
import { isUtf8 } from 'node:buffer'
import { randomBytes } from 'node:crypto'
import { mapStrings } from '#shared/json.ts'
import { type JsonLimits, parseBounded } from './bounded-json.ts'
import { type KnownString, StringCache } from './string-cache.ts'

/** Below these sizes, the bookkeeping costs more than it saves. */
const MIN_STRING = 96
const MIN_BODY = 8192

/** With a number after it, stands in for a long string. No client can write it, since it never leaves this file. */
const PLACEHOLDER = randomBytes(9).toString('base64url')
const PLACEHOLDERS = new RegExp(`"${PLACEHOLDER}(\\d+)"`)

const QUOTE = 0x22
const BACKSLASH = 0x5c
const COLON = 0x3a
const SPACE = 0x20
const OPEN = -1

const cache = new StringCache()

/** Gives what `parseBounded` gives for the decoded bytes. */
export function parseBody(bytes: Buffer, limits?: JsonLimits): unknown {
  if (bytes.length < MIN_BODY || bytes.length > StringCache.CAPACITY || !isUtf8(bytes)) {
    return parseBounded(bytes.toString(), limits)
  }
  const strings: string[] = []
  const outline = Buffer.allocUnsafe(bytes.length)
  let length = 0
  let before = 0
  for (let start = 0, end = 1; start < bytes.length; start = end++) {
    if (bytes[start] === QUOTE) end = stringEnd(bytes, start, start + MIN_STRING)
    if (end === OPEN) {
      // A string is looked up by how it and the one before it begin, so that a known one need not be read to its end.
      const opening = hashOf(bytes, start)
      const key = (opening ^ (before >>> 1)) & 0x3fff_ffff
      before = opening
      const known = cache.recall(key, bytes, start) ?? cache.decode(key, bytes, start, stringEnd(bytes, start))
      if (!known) return undefined
      end = start + known.end - known.start
      if (!isKey(bytes, end)) {
        length += outline.write(`"${PLACEHOLDER}${strings.push(known.value) - 1}"`, length, 'latin1')
        continue
      }
    }
    while (start < end) outline[length++] = bytes[start++] ?? 0
  }
  return mapStrings(parseBounded(outline.toString('utf8', 0, length), limits), (text) =>
    text.startsWith(PLACEHOLDER) ? (strings[Number(text.slice(PLACEHOLDER.length))] ?? text) : text,
  )
}

/** JSON that means what `JSON.stringify` would write. `edit` is given it without the long strings that are known. */
export function serializeBody(body: unknown, edit = (json: string): string => json): string | Buffer {
  const known: KnownString[] = []
  const hide = (text: string): string => {
    const found = text.length >= MIN_STRING && cache.find(text)
    return found ? `${PLACEHOLDER}${known.push(found) - 1}` : text
  }
  const outline = edit(JSON.stringify(cache.isEmpty ? body : mapStrings(body, hide)))
  if (known.length === 0) return outline
  const bytes = Buffer.allocUnsafe(known.reduce((sum, { start, end }) => sum + end - start, 3 * outline.length))
  let length = 0
  for (const [at, piece] of outline.split(PLACEHOLDERS).entries()) {
    const string = at % 2 === 1 && known[Number(piece)]
    length += string ? string.store.copy(bytes, length, string.start, string.end) : bytes.write(piece, length)
  }
  return bytes.subarray(0, length)
}

/** The position after the string that opens at `start`, or `OPEN` if it has not closed by `limit`. */
function stringEnd(bytes: Buffer, start: number, limit = Infinity): number {
  const last = Math.min(limit, bytes.length)
  for (let at = start + 1; at < last; at++) {
    const byte = bytes[at]
    if (byte === QUOTE) return at + 1
    if (byte === BACKSLASH) at++
  }
  return OPEN
}

function hashOf(bytes: Buffer, start: number): number {
  let hash = 0
  for (let at = start; at < start + MIN_STRING; at += 3) hash = Math.imul(hash, 31) + (bytes[at] ?? 0)
  return hash
}

function isKey(bytes: Buffer, end: number): boolean {
  while ((bytes[end] ?? COLON) <= SPACE) end++
  return bytes[end] === COLON
}
