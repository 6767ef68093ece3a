// Other tools' files are written by hand and by many versions, so a field of the wrong type reads as absent.
import { isObject, type JsonObject } from '#shared/json.ts'

export const mapping = (value: unknown): JsonObject => (isObject(value) ? value : {})

export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** The first of the values that is text, and not blank. */
export function text(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value.trim() !== '')?.trim()
}

/** People and forms put numbers in quotes. Other text stays as it is, so that it is reported. */
export function numeric(value: unknown): unknown {
  if (typeof value !== 'string') return value ?? undefined
  if (value.trim() === '') return undefined
  return Number.isFinite(Number(value)) ? Number(value) : value
}

export function isOff(value: unknown): boolean {
  return value === false || value === 0 || (typeof value === 'string' && /^(?:false|0|no|off)$/i.test(value.trim()))
}

export function defined(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
}

/** `over` laid on `base`, table by table, as tools combine their files. */
export function layered(base: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([name, value]) => {
    const under = Object.hasOwn(base, name) ? base[name] : undefined
    return [name, isObject(under) && isObject(value) ? layered(under, value) : value] as const
  })
  return { ...base, ...Object.fromEntries(merged) }
}

/** Splits at the first match of `separator`, which must be one character. */
export function splitOnce(whole: string, separator: RegExp): [before: string, after: string] {
  const at = whole.search(separator)
  return at < 0 ? [whole, ''] : [whole.slice(0, at).trim(), whole.slice(at + 1).trim()]
}
