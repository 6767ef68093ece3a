import type { JsonObject } from '#shared/json.ts'

const NUMERIC_FIELD = /^(?:version|order|temperature|top_p|seed|\w+_penalty|max_\w*tokens)$/
const DECIMAL = /^-?\d+(?:\.\d+)?$/

/** People and templates put numbers in quotes. Where a field can only be a number, that is not ambiguous. */
export function unquoteNumbers(fields: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name,
      typeof value === 'string' && NUMERIC_FIELD.test(name) && DECIMAL.test(value) ? Number(value) : value,
    ]),
  )
}
