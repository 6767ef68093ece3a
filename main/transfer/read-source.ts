import { MAX_TEXT_BYTES, readStart, textOf } from '#main/files/read-file.ts'
import { readVariable } from '#main/models/key-variable.ts'
import type { Platform } from '#main/platform.ts'
import { readJsonText } from '#shared/json-text.ts'
import { isObject } from '#shared/json.ts'
import type { ImportRequest } from '#shared/transfer.ts'
import { type Contents, fault } from './contents.ts'
import { readLiteLlm } from './litellm/read-config.ts'
import { readModelbayJson } from './modelbay-json.ts'
import { readStaffDeck } from './staffdeck/read-database.ts'
import { readYamlText } from './yaml-text.ts'

const SQLITE_HEADER = 'SQLite format 3\0'
const JSON_START = /^\s*[{[/]/

/** The contents decide the format, so a file may have any name. */
export async function readSource(
  { path, tenant, app_secret }: ImportRequest,
  { env, home }: Pick<Platform, 'env' | 'home'>,
): Promise<Contents> {
  const bytes = await readStart(path, MAX_TEXT_BYTES, 'path')
  if (bytes.toString('latin1', 0, SQLITE_HEADER.length) === SQLITE_HEADER)
    return readStaffDeck(path, home, tenant, app_secret || readVariable(env, 'APP_SECRET'))

  const text = textOf(bytes, 'path')
  const document = JSON_START.test(text) ? readJsonText(text, 'path') : readYamlText(text, 'path')
  if (isObject(document) && ('model_list' in document || 'include' in document)) return readLiteLlm(document, env)
  if (isObject(document) && ('models' in document || document.format === 'modelbay')) return readModelbayJson(document)
  throw fault('path', 'format_unknown')
}
