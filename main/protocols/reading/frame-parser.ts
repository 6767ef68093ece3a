import { randomUUID } from 'node:crypto'
import { mapStrings, parseJson } from '#shared/json.ts'
import { parseBounded } from './bounded-json.ts'

/** A field in which the protocols stream text, and its value. */
const DELTA = /"(?:content|text|thinking|reasoning_content|reasoning|arguments|partial_json)": ?("(?:[^"\\]|\\.)+")/d
const MAX_FRAME_LENGTH = 1000
const PLACEHOLDER = randomUUID()

/** A frame without its delta. */
interface Template {
  before: string
  after: string
  payload: unknown
}

/**
 * Parses the frames of one stream, as `parseBounded` would. Most differ from the one before only in their delta, and then
 * only the delta is parsed.
 */
export class FrameParser {
  #template: Template | undefined
  #misses = 0

  parse(data: string): unknown {
    const template = this.#template
    const delta = template && deltaIn(data, template)
    if (template && delta !== undefined) {
      this.#misses = 0
      return mapStrings(template.payload, (text) => (text === PLACEHOLDER ? delta : text))
    }
    // Ever more rarely, since some endpoints number or pad every frame, and a short reply would gain nothing.
    if (++this.#misses >= 8 && Number.isInteger(Math.log2(this.#misses))) this.#template = templateOf(data)
    return parseBounded(data)
  }
}

function deltaIn(data: string, { before, after }: Template): string | undefined {
  const end = data.length - after.length
  if (data.slice(end) !== after || data.slice(0, before.length) !== before) return undefined
  const delta = data[before.length] === '"' ? parseJson(data.slice(before.length, end)) : undefined
  return typeof delta === 'string' ? delta : undefined
}

function templateOf(data: string): Template | undefined {
  const span = data.length <= MAX_FRAME_LENGTH && DELTA.exec(data)?.indices?.[1]
  if (!span) return undefined
  const [before, after] = [data.slice(0, span[0]), data.slice(span[1])]
  const payload = parseBounded(`${before}"${PLACEHOLDER}"${after}`)
  return payload === undefined ? undefined : { before, after, payload }
}
