// Lenient accessors for untrusted JSON. A value of the wrong type reads as empty instead of throwing.
import { isObject, type JsonObject } from '#shared/json.ts'

const NOTHING: JsonObject = Object.freeze({})

export function object(value: unknown): JsonObject {
  return isObject(value) ? value : NOTHING
}

export function objects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : []
}

export function string(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

export function count(value: unknown): number | null {
  return Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : null
}

/** The sum of the counts that are known, or null where none is. */
export function sum(...values: unknown[]): number | null {
  const known = values.map(count).filter((value) => value !== null)
  return known.length > 0 ? known.reduce((total, value) => total + value) : null
}
