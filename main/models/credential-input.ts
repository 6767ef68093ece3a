import { isObject } from '#shared/json.ts'
import { MAX_KEYS } from '#shared/limits.ts'
import type { ModelInput } from './fields.ts'
import { invalid } from './invalid.ts'

export interface CredentialPatch {
  /** Undefined leaves the keys alone. An empty list is the explicit choice of no key. */
  keys: string[] | undefined
  /** This and `replaced` work on the stored keys, so neither comes with `keys`. */
  added: string[]
  replaced: { position: number; key: string } | undefined
  /** By lower-case name. Null removes a header, and a blank value leaves it alone. */
  headers: Map<string, string | null>
}

const MAX_SECRET_LENGTH = 8192

const ZERO_WIDTH = /[\u200B-\u200F\u2060\uFEFF]/g
const NOT_IN_A_KEY = /[^!-~]/

/** What surrounds a key in the places that it is copied from, outermost first. A pattern's last group is the inside. */
const KEY_WRAPPERS = [
  // A header of a curl command.
  /^(?:-H|--header)\s+(["'].+["'])\s*\\?$/,
  // A header, or a field of code, JSON or YAML.
  /^(["']?)(?:authorization|(?:x-(?:goog-)?)?api[-_]?key)\1\s*[:=]\s*([^\s=].*?)[,;]?$/i,
  // A variable in a shell or an .env file. Base64 that ends in = has no underscore, or nothing after its padding.
  /^(?:export\s+|set\s+|\$env:)?[A-Z\d_]+_(?:KEY|TOKEN)\s*=\s*([^\s=].*?);?$/,
  /^["'`“‘](.+)["'`”’],?$/,
  /^bearer\s+(\S.*)$/i,
]
const MAX_WRAPPERS = 5

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/

/** These frame the request or choose its route, so only the transport may set them. */
const TRANSPORT_HEADER =
  /^(?:host|connection|keep-alive|upgrade|expect|te|trailer|(?:transfer|accept)-encoding|content-(?:length|type|encoding)|proxy-.*|__proto__)$/

export function readCredentialPatch(input: ModelInput): CredentialPatch {
  const { keys = [], add_keys = [], replace_key, no_key = false, headers = {} } = input
  if (typeof no_key !== 'boolean') throw invalid('no_key', 'field_wrong_type')
  const given = readKeys('keys', keys)
  if (no_key && given.length > 0) throw invalid('keys', 'key_with_no_key')
  const patch = {
    keys: no_key || given.length > 0 ? given : undefined,
    added: readKeys('add_keys', add_keys),
    replaced: replace_key === undefined ? undefined : readReplacement(replace_key),
    headers: readHeaders(headers),
  }
  if (patch.keys && editsPool(patch)) throw invalid('keys', no_key ? 'key_with_no_key' : 'keys_given_twice')
  return patch
}

/** Whether the patch adds to the stored keys or replaces one of them. */
export function editsPool({ added, replaced }: CredentialPatch): boolean {
  return added.length > 0 || replaced !== undefined
}

/** The keys without repeats, provided that they fit in a pool. */
export function asPool(field: string, keys: string[]): string[] {
  const pool = new Set(keys)
  if (pool.size > MAX_KEYS) throw invalid(field, 'too_many_keys', { max: MAX_KEYS })
  return [...pool]
}

function readKeys(field: string, value: unknown): string[] {
  if (!Array.isArray(value)) throw invalid(field, 'field_wrong_type')
  const keys = value.map((key) => readKey(field, key)).filter((key) => key !== '')
  return asPool(field, keys)
}

function readReplacement(value: unknown): CredentialPatch['replaced'] {
  if (!isObject(value) || typeof value.position !== 'number') throw invalid('replace_key', 'field_wrong_type')
  const key = readKey('replace_key', value.key)
  if (key === '') throw invalid('replace_key', 'field_required')
  return { position: value.position, key }
}

function readHeaders(value: unknown): CredentialPatch['headers'] {
  if (!isObject(value)) throw invalid('headers', 'field_wrong_type')
  const headers: CredentialPatch['headers'] = new Map()
  for (const [typedName, content] of Object.entries(value)) {
    if (!HEADER_NAME.test(typedName.trim())) throw invalid('headers', 'header_name_invalid')
    const name = typedName.trim().toLowerCase()
    if (TRANSPORT_HEADER.test(name)) throw invalid('headers', 'header_reserved', { name })
    // Removing a header and giving it under another spelling, as a form does for a renamed row, replaces it.
    if (content === null) headers.set(name, headers.get(name) ?? null)
    else if (typeof headers.get(name) === 'string') throw invalid('headers', 'header_repeated')
    else headers.set(name, readHeaderValue(content))
  }
  return headers
}

/** Takes the key out of the line that it was copied with. The rest is never altered, since any character may be part of the key. */
function readKey(field: string, value: unknown): string {
  const pasted = readSecret(field, value)
  let key = pasted
  for (let depth = 0; depth < MAX_WRAPPERS; depth++) {
    key = KEY_WRAPPERS.map((wrapper) => wrapper.exec(key)?.at(-1)?.trim()).find(Boolean) ?? key
  }
  const index = key.search(NOT_IN_A_KEY)
  if (index >= 0) throw invalid(field, 'secret_character', { position: pasted.lastIndexOf(key) + index + 1 })
  return key
}

function readHeaderValue(value: unknown): string {
  const text = readSecret('headers', value)
  const index = text.search(/[^ -~]/)
  if (index >= 0) throw invalid('headers', 'secret_character', { position: index + 1 })
  return text
}

/** Drops the invisible characters that copying from a web page adds. */
function readSecret(field: string, value: unknown): string {
  if (typeof value !== 'string') throw invalid(field, 'field_wrong_type')
  const secret = value.replaceAll(ZERO_WIDTH, '').trim()
  if (secret.length > MAX_SECRET_LENGTH) throw invalid(field, 'field_too_long', { max: MAX_SECRET_LENGTH })
  return secret
}
