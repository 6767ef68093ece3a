export type JsonObject = Record<string, unknown>

/** The parts of the language's JSON that TypeScript's library does not declare yet. */
const json = JSON as unknown as {
  rawJSON(source: string): unknown
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): unknown
}

/** A number whose digits a double would change, such as a 64-bit id. It is written back as it was read. */
export class ExactNumber {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }

  toJSON(): unknown {
    return json.rawJSON(this.source)
  }

  toString(): string {
    return this.source
  }
}

/** A double holds all the digits of a number that is written in this many characters. */
const SAFE_LENGTH = 15

/** The value of a JSON number. */
export function readNumber(source: string): number | ExactNumber {
  const value = Number(source)
  return source.length <= SAFE_LENGTH || String(value) === source ? value : new ExactNumber(source)
}

/** For a number that is used, such as a temperature, rather than passed on. Other values stay as they are. */
export function approximate(value: unknown): unknown {
  return value instanceof ExactNumber ? Number(value.source) : value
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
}

/** The parsed value, or undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** As `parseJson`, but long numbers keep their digits. It is several times slower. */
export function parseExactJson(text: string): unknown {
  try {
    return json.parse(text, (_, value, { source }) => (typeof value === 'number' ? readNumber(source) : value))
  } catch {
    return undefined
  }
}

/** Maps every string but the keys. It leaves `value` as it is, and copies no object that does not change. */
export function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === 'string') return map(value)
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, map))
  if (!isObject(value)) return value
  let copy = value
  for (const key in value) {
    const field = value[key]
    const mapped = mapStrings(field, map)
    if (mapped === field) continue
    if (copy === value) copy = { ...value }
    copy[key] = mapped
  }
  return copy
}
