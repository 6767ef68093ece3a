import { randomUUID } from 'node:crypto'
import { isObject, type JsonObject, parseJson } from '#shared/json.ts'
import { parseBounded } from './bounded-json.ts'

/** A field in which Chat Completions or Messages streams text, and its value inside the quotes. */
const DELTA = /"(?:content|text|thinking|reasoning_content|reasoning|arguments|partial_json)": ?"((?:[^"\\]|\\.)+)"/d
/** The objects that hold such a field. No reader keeps one, so each frame can overwrite it. */
const HOLDERS = new Set(['delta', 'function'])
/** Most deltas are short and have no escapes. A longer slice would keep the whole chunk in memory. */
const PLAIN_TEXT = /^[ !#-[\]-\uFFFF]{0,12}$/
const MAX_FRAME_LENGTH = 1000
const PLACEHOLDER = randomUUID()

/** Where the delta goes in a payload. */
interface Slot {
  holder: JsonObject
  field: string
}

/** A frame without its delta. */
interface Template extends Slot {
  before: string
  after: string
  payload: unknown
}

/**
 * Parses the frames of one stream, as `parseBounded` would. Most differ from the one before only in their delta. Then
 * only the delta is parsed, and written into the same payload: a copy would cost as much as parsing the whole frame.
 */
export class FrameParser {
  #template: Template | undefined
  #misses = 0

  parse(data: string): unknown {
    const template = this.#template
    const delta = template && deltaIn(data, template)
    if (template && delta !== undefined) {
      this.#misses = 0
      template.holder[template.field] = delta
      return template.payload
    }
    // Ever more rarely, since some endpoints number or pad every frame, and a short reply would gain nothing.
    if (++this.#misses >= 8 && Number.isInteger(Math.log2(this.#misses))) this.#template = templateOf(data)
    return parseBounded(data)
  }
}

function deltaIn(data: string, { before, after }: Template): string | undefined {
  const end = data.length - after.length
  if (end < before.length || data.slice(end) !== after || data.slice(0, before.length) !== before) return undefined
  const text = data.slice(before.length, end)
  return PLAIN_TEXT.test(text) ? text : (parseJson(`"${text}"`) as string | undefined)
}

function templateOf(data: string): Template | undefined {
  const span = data.length <= MAX_FRAME_LENGTH && DELTA.exec(data)?.indices?.[1]
  if (!span) return undefined
  const [before, after] = [data.slice(0, span[0]), data.slice(span[1])]
  const payload = parseBounded(before + PLACEHOLDER + after)
  const [slot] = slotsIn(payload)
  return slot && { before, after, payload, ...slot }
}

function slotsIn(value: unknown, name = ''): Slot[] {
  if (Array.isArray(value)) return value.flatMap((item) => slotsIn(item))
  if (!isObject(value)) return []
  return Object.entries(value).flatMap(([field, inner]) =>
    inner === PLACEHOLDER && HOLDERS.has(name) ? [{ holder: value, field }] : slotsIn(inner, field),
  )
}
