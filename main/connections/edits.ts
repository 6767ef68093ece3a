// Setting our keys in a file's text, and taking them out again.
import type { Setting } from '#shared/agents.ts'
import { isObject } from '#shared/json.ts'
import { type KeyPath, startsWith } from './formats/format.ts'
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

/** The agents' name for the gateway among their providers. */
const OUR_PROVIDER = 'modelbay'

/** What was written to a file. It holds digests, since one of the values is the token. */
export interface Written extends SettingsFile {
  digest: string
  keys: { key: KeyPath; digest: string }[]
}

export function apply(
  file: SettingsFile,
  original: Text,
  values: readonly Setting[],
): { text: Text; written: Written } {
  const text = values.reduce<Text>((edited, [key, value]) => withValue(file, edited, key, value), original)
  return { text, written: { path: file.path, format: file.format, digest: digestOf(text), keys: digestsOf(values) } }
}

export function digestsOf(values: readonly Setting[]): Written['keys'] {
  return values.map(([key, value]) => ({ key, digest: digestOf(value) }))
}

/** The keys that no longer have the values that were written. */
export function changedKeys(written: Written, text: Text): KeyPath[] {
  const settings = readSettings(written, text)
  return written.keys
    .filter(({ key, digest }) => digestOf(valueAt(settings, key)) !== digest || !canHold(settings, key))
    .map(({ key }) => key)
}

/**
 * The keys that `undo` leaves: those the user changed, and all of an edited provider entry, since half of one is
 * invalid.
 */
export function keptKeys(written: Written, text: Text): KeyPath[] {
  const settings = readSettings(written, text)
  const changed = changedKeys(written, text)
  const keys = written.keys.map(({ key }) => key)
  function isEdited(entry: KeyPath): boolean {
    const value = valueAt(settings, entry)
    const isIntact = (name: string): boolean =>
      keys.some((key) => startsWith(key, [...entry, name]) && !changed.includes(key))
    return isObject(value) && !Object.keys(value).every(isIntact)
  }
  return keys.filter((key) => changed.includes(key) || (key.at(-2) === OUR_PROVIDER && isEdited(key.slice(0, -1))))
}

/** Puts back what was replaced, and keeps every later edit. Where `original` is lost, our keys are only removed. */
export function undo(written: Written, current: Text, original: Text | undefined): Text {
  if (original !== undefined && digestOf(current) === written.digest) return original
  if (current === null) return null
  const before = readSettings(written, original ?? null)
  const kept = keptKeys(written, current)
  let text: Text = current
  for (const { key } of written.keys.filter((each) => !kept.includes(each.key)).toReversed()) {
    text = withValue(written, text, key, valueAt(before, key))
    for (const parent of parentsOf(key)) {
      const isOurs = !isObject(valueAt(before, parent)) && isEmpty(valueAt(readSettings(written, text), parent))
      if (isOurs) text = withValue(written, text, parent, undefined)
    }
  }
  return original === null && /^[\s{}]*$/.test(text ?? '') ? null : text
}
