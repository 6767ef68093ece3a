import { isObject, type JsonObject, parseExactJson } from '#shared/json.ts'

/** Bounds the work on a reply that is full of braces. */
const MAX_CANDIDATES = 100

/** The JSON object in a reply: all of it, or the longest one inside a fence or prose. */
export function findObject(text: string): JsonObject | undefined {
  const whole = parseExactJson(text)
  if (whole !== undefined) return isObject(whole) ? whole : undefined
  return outermostBraces(text)
    .sort((a, b) => b.length - a.length)
    .map(parseExactJson)
    .find(isObject)
}

/** An object that is never closed ends the search, so that a piece of a cut object is not taken for the whole. */
function outermostBraces(text: string): string[] {
  const found: string[] = []
  const opening = /\{(?=\s*["}])/g
  for (let match; found.length < MAX_CANDIDATES && (match = opening.exec(text));) {
    const end = closingBrace(text, match.index)
    if (end < 0) break
    found.push(text.slice(match.index, end + 1))
    opening.lastIndex = end + 1
  }
  return found
}

/** Where the brace at `start` closes, or -1. */
function closingBrace(text: string, start: number): number {
  let depth = 0
  let quoted = false
  for (let at = start; at < text.length; at++) {
    const letter = text[at]
    if (letter === '"') quoted = !quoted
    else if (quoted) at += letter === '\\' ? 1 : 0
    else if (letter === '{') depth++
    else if (letter === '}' && --depth === 0) return at
  }
  return -1
}
