// An agent's settings file as text. Every edit is checked by parsing its result.
import { hash } from 'node:crypto'
import canonicalize from 'canonicalize'
import { invalidInput } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { dotenv } from './formats/dotenv.ts'
import { type KeyPath, SyntaxFault } from './formats/format.ts'
import { json } from './formats/json.ts'
import { toml } from './formats/toml.ts'

const FORMATS = { json, toml, dotenv }
const BOM = '\uFEFF'

export interface SettingsFile {
  path: string
  format: keyof typeof FORMATS
}

/** Null is a file that does not exist. */
export type Text = string | null

export function readSettings({ path, format }: SettingsFile, text: Text): JsonObject {
  try {
    return FORMATS[format].read(withoutBom(text))
  } catch (error) {
    if (error instanceof SyntaxFault) throw invalidInput(null, 'connect_syntax', { path, line: error.line })
    throw error instanceof RangeError ? invalidInput(null, 'connect_unreadable', { path }) : error
  }
}

export function valueAt(settings: unknown, path: KeyPath): unknown {
  return path.reduce(
    (parent, key) => (isObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined),
    settings,
  )
}

/** Undefined removes the key. */
export function withValue(file: SettingsFile, text: Text, key: KeyPath, value: unknown): Text {
  const before = readSettings(file, text)
  if (digestOf(valueAt(before, key)) === digestOf(value)) return text
  const refusal = invalidInput(null, 'connect_uneditable', { path: file.path, key: key.join('.') })
  if (!canHold(before, key)) throw refusal

  const format = FORMATS[file.format]
  const body = withoutBom(text)
  const edited = value === undefined ? format.remove(body, key) : format.set(body, key, value)
  try {
    const after = format.read(edited)
    const isRight = digestOf([valueAt(after, key), without(after, key)]) === digestOf([value, without(before, key)])
    if (isRight) return (text?.startsWith(BOM) ? BOM : '') + edited
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error
  }
  throw refusal
}

/** False where one of the key's parents is some other value, such as a list. */
export function canHold(settings: JsonObject, key: KeyPath): boolean {
  return parentsOf(key).every((path) => valueAt(settings, path) === undefined || isObject(valueAt(settings, path)))
}

/** The nearest first. */
export function parentsOf(key: KeyPath): KeyPath[] {
  return key.slice(1).map((_, index) => key.slice(0, -1 - index))
}

export function isEmpty(value: unknown): boolean {
  return isObject(value) && Object.keys(value).length === 0
}

/** The same for equal values, whatever the order of their keys. */
export function digestOf(value: unknown): string {
  // Through JSON first, since `canonicalize` refuses what TOML allows, such as infinity.
  const plain = JSON.stringify(value, (_, inner: unknown) => (typeof inner === 'string' ? inner.toWellFormed() : inner))
  return hash('sha256', (plain && canonicalize(JSON.parse(plain))) ?? '')
}

/** The settings without one key, and without any parent that this leaves empty. */
function without(settings: JsonObject, [first = '', ...rest]: KeyPath): JsonObject {
  const { [first]: child, ...others } = settings
  const inner = rest.length > 0 && isObject(child) ? without(child, rest) : {}
  return isEmpty(inner) ? others : { ...others, [first]: inner }
}

function withoutBom(text: Text): string {
  return text?.startsWith(BOM) ? text.slice(1) : (text ?? '')
}
