// Validators for the fields of a gateway client's request. Each throws a 400 that names the field `at`. Pass a constant
// there, so that reading a large request builds no strings. An optional field that is null counts as absent.
import { ModelbayError } from '#shared/errors.ts'
import { approximate, isObject, type JsonObject } from '#shared/json.ts'

export function asString(value: unknown, at: string): string {
  if (typeof value === 'string') return value
  throw badRequest(`${at} must be a string`)
}

/** A string that is not empty, such as an id. */
export function asName(value: unknown, at: string): string {
  if (typeof value === 'string' && value !== '') return value
  throw badRequest(`${at} must be a string that is not empty`)
}

export function asNumber(value: unknown, at: string): number {
  const number = approximate(value)
  if (typeof number === 'number' && Number.isFinite(number)) return number
  throw badRequest(`${at} must be a number`)
}

export function asCount(value: unknown, at: string): number {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= 0) return value
  throw badRequest(`${at} must be a whole number, 0 or more`)
}

export function asBoolean(value: unknown, at: string): boolean {
  if (typeof value === 'boolean') return value
  throw badRequest(`${at} must be true or false`)
}

export function asObject(value: unknown, at: string): JsonObject {
  if (isObject(value)) return value
  throw badRequest(`${at} must be an object`)
}

export function asObjects(value: unknown, at: string): JsonObject[] {
  if (Array.isArray(value) && value.every(isObject)) return value
  throw badRequest(`${at} must be a list of objects`)
}

export function asStrings(value: unknown, at: string): string[] {
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value
  throw badRequest(`${at} must be a list of strings`)
}

export function asOneOf<Choice extends string>(value: unknown, at: string, choices: readonly Choice[]): Choice {
  const found = choices.find((choice) => choice === value)
  if (found !== undefined) return found
  throw badRequest(`${at} must be one of ${choices.join(', ')}`)
}

/** As in `optional(asNumber, body.top_p, 'top_p')`. */
export function optional<Value>(
  read: (value: unknown, at: string) => Value,
  value: unknown,
  at: string,
): Value | undefined {
  return value === undefined || value === null ? undefined : read(value, at)
}

/** Makes a client's field or type name safe to log. Anything that does not look like a name might be user content. */
export function nameOf(value: unknown): string {
  return typeof value === 'string' && /^[\w.-]{1,64}$/.test(value) ? value : '(unnamed)'
}

/** `problem` is in English, for the client's developer. It may name fields and types, but must not quote content. */
export function badRequest(problem: string): ModelbayError {
  return new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'bad_request', params: { problem } })
}

export function untranslatable(what: string): ModelbayError {
  return badRequest(`${what} cannot be translated to the protocol of this model`)
}

export type KnownNames = Pick<ReadonlySet<string>, 'has'>

/** The names of the fields that are set and not `known`, each after `prefix`. An empty list counts as not set. */
export function unknownFields(fields: JsonObject, known: KnownNames, prefix = ''): string[] {
  const names: string[] = []
  for (const name in fields) if (!known.has(name) && isSet(fields[name])) names.push(prefix + nameOf(name))
  return names
}

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== null && value !== undefined
}

/** The names of the fields that translating a request leaves out or moves. */
export class DroppedFields extends Set<string> {
  readonly #hostedTools = new Set<string>()

  get report(): { dropped: string[]; hosted_tools: string[] } {
    return { dropped: [...this], hosted_tools: [...this.#hostedTools] }
  }

  hostedTool(name: string): void {
    this.add(name)
    this.#hostedTools.add(name)
  }

  unknown(fields: JsonObject, known: KnownNames, prefix = ''): void {
    for (const name of unknownFields(fields, known, prefix)) this.add(name)
  }
}
