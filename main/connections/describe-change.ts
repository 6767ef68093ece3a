// What a preview shows of a file. Any value may be a secret, so only those known to be harmless are shown.
import { scrub } from '#main/log/scrub.ts'
import type { FileChange, KeyChange } from '#shared/connections.ts'
import { isObject } from '#shared/json.ts'
import { type Edit, isReadableByAll } from './disk.ts'
import { digestOf, readSettings } from './settings-text.ts'

const HIDDEN = '[hidden]'
const SECRET_KEY = /(?<!env_?)key$|token$|secret|password|header[s.]/i
const HARMLESS_KEY =
  /(model|provider|profile|name|type|npm|wire_api|id|env_?key|(providers|input|output)\.\d+|protocol\.\w+)$/i
const HARMLESS_TEXT = /^(true|false|\d{0,8})$/
/** Some relays take the key as a part of the path. */
const LONG_SEGMENT = /[^/]{16,}/g

/** Leaves out the files that stay as they are. */
export function describeFiles(edits: readonly Edit[], token?: string): Promise<FileChange[]> {
  return Promise.all(
    edits
      .filter(({ before, after }) => before !== after)
      .map(async (edit) => ({
        path: edit.path,
        action: edit.before === null ? 'create' : edit.after === null ? 'delete' : 'edit',
        keys: describeKeys(edit),
        is_exposed: token !== undefined && edit.after?.includes(token) === true && (await isReadableByAll(edit.path)),
      })),
  )
}

function describeKeys(edit: Edit): KeyChange[] {
  const old = new Map(leavesOf(readSettings(edit, edit.before)))
  const next = new Map(leavesOf(readSettings(edit, edit.after)))
  return [...new Set([...next.keys(), ...old.keys()])]
    .filter((key) => digestOf(old.get(key)) !== digestOf(next.get(key)))
    .map((key) => ({ key, before: show(key, old.get(key)), after: show(key, next.get(key)) }))
}

function leavesOf(value: unknown, key = ''): [string, unknown][] {
  if (!isObject(value) && !Array.isArray(value)) return [[key, value]]
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, key ? `${key}.${name}` : name))
}

function show(key: string, value: unknown): string | null {
  if (value === undefined) return null
  if (value === '') return '""'
  if (SECRET_KEY.test(key)) return HIDDEN
  if (typeof value !== 'string') return JSON.stringify(value)
  const url = /^https?:/.test(value) ? URL.parse(value) : null
  if (url) return url.origin + url.pathname.replace(/\/$/, '').replaceAll(LONG_SEGMENT, HIDDEN)
  return HARMLESS_TEXT.test(value) || (HARMLESS_KEY.test(key) && !value.includes('://')) ? scrub(value) : HIDDEN
}
