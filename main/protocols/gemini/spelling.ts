// Google takes each field in camelCase or snake_case, and one item in place of a list.
import { isObject, type JsonObject } from '#shared/json.ts'
import { asObject, asObjects, type KnownNames, optional } from '../serving/fields.ts'

export function camelCase(name: string): string {
  return name.replaceAll(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase())
}

/** Converts the top-level keys to camelCase. Returns the same object if none needs it. */
export function camelCased(fields: JsonObject): JsonObject {
  if (!Object.keys(fields).some((name) => name.includes('_'))) return fields
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [camelCase(name), value]))
}

/** The key that `fields` uses for this camelCase name, or the name itself if it has none. */
export function spelling(fields: JsonObject, name: string): string {
  return name in fields ? name : (Object.keys(fields).find((key) => camelCase(key) === name) ?? name)
}

/** These names in either spelling, so that an unknown field can be reported as the client wrote it. */
export function eitherSpelling(names: string[]): KnownNames {
  const known = new Set(names)
  return { has: (name) => known.has(name) || known.has(camelCase(name)) }
}

/** An optional object's fields. */
export function fieldsOf(value: unknown, at: string): JsonObject {
  return camelCased(optional(asObject, value, at) ?? {})
}

export function listOf(value: unknown, at: string): JsonObject[] {
  return isObject(value) ? [value] : asObjects(value, at)
}
