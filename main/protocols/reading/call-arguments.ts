import { isObject, type JsonObject } from '#shared/json.ts'
import { parseBounded } from './bounded-json.ts'

/** Undefined where the arguments are broken. */
export function parseArguments(text: string): JsonObject | undefined {
  const parsed = text.trim() === '' ? {} : parseBounded(text)
  // Some relays encode the arguments twice, and some write null for none.
  const input = typeof parsed === 'string' ? parseBounded(parsed) : parsed === null ? {} : parsed
  return isObject(input) ? input : undefined
}

/** A call's arguments as text, whether the endpoint sent them as JSON text or as an object. */
export function argumentsText(value: unknown): string {
  if (value === undefined || value === null) return ''
  return typeof value === 'string' ? value : JSON.stringify(value)
}
