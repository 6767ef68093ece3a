import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { readJsonText } from '#shared/json-text.ts'

/** An agent's JSON settings file. A missing one is empty. */
export async function readSettings(path: string): Promise<JsonObject> {
  return existsSync(path) ? parseSettings(readFile(path, 'utf8'), path) : {}
}

/** `path` names the file or the variable, for the error. */
export async function parseSettings(text: Promise<string> | string, path: string): Promise<JsonObject> {
  const settings = await Promise.resolve(text)
    .then((json) => readJsonText(json, 'settings'))
    .catch(() => undefined)
  if (isObject(settings)) return settings
  throw new ModelbayError('INPUT_INVALID', { reason: 'agent_settings_unreadable', params: { path } })
}

export function section(value: unknown): JsonObject {
  return isObject(value) ? value : {}
}

/** Sets one key, and keeps those beside it. */
export function setIn(settings: JsonObject, [key = '', ...rest]: string[], value: unknown): JsonObject {
  return { ...settings, [key]: rest.length === 0 ? value : setIn(section(settings[key]), rest, value) }
}
