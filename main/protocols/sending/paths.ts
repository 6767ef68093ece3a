// Reads and changes a body's fields by dotted path. A path that reaches a list applies to each of its entries, and a name
// matches in camelCase or snake_case, since Gemini takes both.
import { isObject, type JsonObject } from '#shared/json.ts'

/** Replaces each value at `path` that is set. Whatever holds no changed value is shared, the body included. */
export function mapAt(body: JsonObject, path: string, change: (value: unknown) => unknown): JsonObject {
  const names = path.split('.').map(spellingsOf)
  function visit(value: unknown, depth: number): unknown {
    const spellings = names[depth]
    if (!spellings) return value === undefined ? value : change(value)
    if (Array.isArray(value)) return mapChanged(value, (entry) => visit(entry, depth))
    if (!isObject(value)) return value
    const key = spellings.find((name) => Object.hasOwn(value, name))
    return key === undefined ? value : withField(value, key, visit(value[key], depth + 1))
  }
  return visit(body, 0) as JsonObject
}

export function valuesAt(body: JsonObject, ...paths: readonly string[]): unknown[] {
  const values: unknown[] = []
  for (const path of paths) mapAt(body, path, (value) => (values.push(value), value))
  return values
}

export function without(body: JsonObject, ...paths: readonly string[]): JsonObject {
  return paths.reduce((rest, path) => mapAt(rest, path, () => undefined), body)
}

/** Returns the same object if the field already has that value. */
export function withField(fields: JsonObject, name: string, value: unknown): JsonObject {
  return fields[name] === value ? fields : { ...fields, [name]: value }
}

/** As `map`, but returns the same list if no entry changed. */
export function mapChanged<Entry>(list: Entry[], change: (entry: Entry) => Entry): Entry[] {
  const changed = list.map((entry) => change(entry))
  return changed.some((entry, at) => entry !== list[at]) ? changed : list
}

/** A name without what tells camelCase from snake_case. */
export function plainName(name: string): string {
  return name.replaceAll('_', '').toLowerCase()
}

function spellingsOf(name: string): string[] {
  return [name, name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]
}
