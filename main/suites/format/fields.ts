// Reading the parts of a parsed document, whatever was typed in their place.
import { isObject, type JsonObject } from '#shared/json.ts'
import type { Place } from './place.ts'

/** A mapping with no keys but the `known`. */
export function fieldsOf(value: unknown, known: string[], place: Place): JsonObject {
  const fields = mappingOf(value, place)
  const other = Object.keys(fields).find((key) => !known.includes(key))
  if (other !== undefined) throw place.at(other).unsupported(other)
  return fields
}

export function mappingOf(value: unknown, place: Place): JsonObject {
  if (value === undefined || value === null) return {}
  if (!isObject(value)) throw place.fault('suite_mapping_expected')
  return value
}

/** The items of a list, or a lone item, each with its place. */
export function itemsOf(value: unknown, place: Place): { value: unknown; place: Place }[] {
  if (Array.isArray(value)) return value.map((item: unknown, index) => ({ value: item, place: place.at(index) }))
  return value === undefined || value === null ? [] : [{ value, place }]
}

export function scalarText(value: unknown, place: Place): string {
  if (value === undefined || value === null) return ''
  if (typeof value === 'string') return value
  if (typeof value === 'boolean') return String(value)
  // A larger number is refused, since parsing has already lost some of its digits.
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value)
  throw place.fault('suite_text_expected')
}
