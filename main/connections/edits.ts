// Setting our keys in a file's text, and taking them out again.
import { isObject } from '#shared/json.ts'
import type { KeyPath } from './formats/format.ts'
import {
  canHold,
  digestOf,
  isEmpty,
  parentsOf,
  readSettings,
  type SettingsFile,
  type Text,
  valueAt,
  withValue,
} from './settings-text.ts'

/** Undefined removes the key. An object is one value, which is set and taken out whole. */
export type Values = readonly (readonly [key: KeyPath, value: unknown])[]

/** What was written to a file. It holds digests, since one of the values is the token. */
export interface Written extends SettingsFile {
  digest: string
  keys: { key: KeyPath; digest: string }[]
}

export function apply(file: SettingsFile, original: Text, values: Values): { text: Text; written: Written } {
  const text = values.reduce<Text>((edited, [key, value]) => withValue(file, edited, key, value), original)
  return { text, written: { path: file.path, format: file.format, digest: digestOf(text), keys: digestsOf(values) } }
}

export function digestsOf(values: Values): Written['keys'] {
  return values.map(([key, value]) => ({ key, digest: digestOf(value) }))
}

/** The keys that no longer have the values that were written. */
export function changedKeys(written: Written, text: Text): KeyPath[] {
  const settings = readSettings(written, text)
  return written.keys
    .filter(({ key, digest }) => digestOf(valueAt(settings, key)) !== digest || !canHold(settings, key))
    .map(({ key }) => key)
}

/** Puts back what was replaced, and keeps every later edit. Where `original` is lost, our keys are only removed. */
export function undo(written: Written, current: Text, original: Text | undefined): Text {
  if (original !== undefined && digestOf(current) === written.digest) return original
  if (current === null) return null
  const before = readSettings(written, original ?? null)
  const changed = changedKeys(written, current)
  let text: Text = current
  for (const { key } of written.keys.filter((each) => !changed.includes(each.key)).toReversed()) {
    text = withValue(written, text, key, valueAt(before, key))
    for (const parent of parentsOf(key)) {
      const isOurs = !isObject(valueAt(before, parent)) && isEmpty(valueAt(readSettings(written, text), parent))
      if (isOurs) text = withValue(written, text, parent, undefined)
    }
  }
  return original === null && /^[\s{}]*$/.test(text ?? '') ? null : text
}
