import { MAX_TEXT_BYTES, readStart, textOf } from '#main/files/read-file.ts'
import { readVariable } from '#main/models/key-variable.ts'
import type { Platform } from '#main/platform.ts'
import { readForeignRows } from '#main/store/foreign-database.ts'
import { readJsonText } from '#shared/json-text.ts'
import { isObject } from '#shared/json.ts'
import type { ImportRequest } from '#shared/transfer.ts'
import { type Contents, fault, MAX_ENTRIES } from './contents.ts'
import { readLiteLlm } from './litellm/read-config.ts'
import { readModelbayJson } from './modelbay-json.ts'
import { readStaffDeck } from './staffdeck/read-database.ts'
import { isToml, readTomlText } from './toml-text.ts'
import { readToolJson, readToolRows, readToolToml } from './tools/read-tool.ts'
import { readYamlText } from './yaml-text.ts'

const SQLITE_HEADER = 'SQLite format 3\0'
const CC_SWITCH_EXPORT = '-- CC Switch'
const JSON_START = /^\s*[{[/]/

/** The contents decide the format, so a file may have any name. */
export async function readSource(
  { path, tenant, app_secret }: ImportRequest,
  { env, home }: Pick<Platform, 'env' | 'home'>,
): Promise<Contents> {
  const bytes = await readStart(path, MAX_TEXT_BYTES, 'path')
  if (bytes.toString('latin1', 0, SQLITE_HEADER.length) !== SQLITE_HEADER) {
    const contents = readText(textOf(bytes, 'path'), path, env)
    if (!contents) throw fault('path', 'format_unknown')
    return contents
  }

  const { format, rows } = await readForeignRows(path, home, MAX_ENTRIES + 1)
  if (rows.length > MAX_ENTRIES) throw fault('path', 'too_many_entries', { max: MAX_ENTRIES })
  if (format !== 'staffdeck') return readToolRows(format, rows, path, env)
  return readStaffDeck(rows, tenant, app_secret || readVariable(env, 'APP_SECRET'))
}

function readText(text: string, path: string, env: Platform['env']): Contents | undefined {
  if (text.startsWith(CC_SWITCH_EXPORT)) throw fault('path', 'tool_sql_export')
  if (isToml(text)) return readToolToml(readTomlText(text, 'path'), path, env)
  const isJson = JSON_START.test(text)
  const document = isJson ? readJsonText(text, 'path') : readYamlText(text, 'path')
  if (!isObject(document)) return undefined
  if ('model_list' in document || 'include' in document) return readLiteLlm(document, env)
  if ('models' in document || document.format === 'modelbay') return readModelbayJson(document)
  return isJson ? readToolJson(document, path, env) : undefined
}
