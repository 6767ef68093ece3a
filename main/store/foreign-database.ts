// Reads another product's SQLite file, for an import.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { copyDatabase } from './backup/copy-database.ts'
import { withDraft } from './drafts.ts'
import { obstacleOf } from './store-errors.ts'

const STAFFDECK_COLUMNS = [
  'id',
  'tenant_id',
  'name',
  'base_url',
  'api_key_encrypted',
  'model',
  'temperature',
  'max_output_tokens',
  'is_default',
  'enabled',
  'updated_at',
] as const

type LaterColumn = 'extra_body_json' | 'api_protocol' | 'protocol_options_json' | 'legacy_unmapped_options_json'

/** SQLite lets any column hold any type. */
export type StaffDeckRow = Record<(typeof STAFFDECK_COLUMNS)[number], unknown> & Partial<Record<LaterColumn, unknown>>

/** The table by which each product is known, with the columns that every version has. The first orders its rows. */
const TABLES = [
  { format: 'staffdeck', table: 'model_configs', columns: STAFFDECK_COLUMNS },
  { format: 'cc-switch', table: 'providers', columns: ['id', 'app_type', 'name', 'settings_config'] },
  { format: 'claude-code-router', table: 'app_config', columns: ['key', 'value_json'] },
] as const

export type ForeignRows =
  | { format: 'staffdeck'; rows: StaffDeckRow[] }
  | { format: 'cc-switch' | 'claude-code-router'; rows: JsonObject[] }

/** Reads a private copy, because even a read-only connection makes files beside a database that is in WAL mode. */
export async function readForeignRows(path: string, dataFolder: string, limit: number): Promise<ForeignRows> {
  try {
    return await withDraft(dataFolder, async (folder) => {
      const copy = join(folder, 'copy.db')
      await copyDatabase(path, copy)
      return selectRows(copy, limit)
    })
  } catch (cause) {
    if (cause instanceof ModelbayError) throw cause
    const reason =
      cause instanceof Sqlite.SqliteError && !obstacleOf(cause) ? 'database_damaged' : 'database_not_copied'
    throw new ModelbayError('INPUT_INVALID', { field: 'path', reason }, { cause })
  }
}

function selectRows(path: string, limit: number): ForeignRows {
  const sqlite = new Sqlite(path, { fileMustExist: true })
  try {
    // Only a plain table will do: a view of that name could run for ever.
    const columnsOf = sqlite
      .prepare(
        `SELECT info.name FROM pragma_table_list(?) AS list, pragma_table_info(list.name) AS info
         WHERE list.type = 'table'`,
      )
      .pluck()
    const known = TABLES.find(({ table, columns }) => columns.every((name) => columnsOf.all(table).includes(name)))
    if (!known) {
      // A young database has all its tables in its journal, which is easily left behind.
      const reason = sqlite.prepare('SELECT 1 FROM sqlite_schema').get() ? 'database_foreign' : 'database_damaged'
      throw new ModelbayError('INPUT_INVALID', { field: 'path', reason })
    }
    const { format, table, columns } = known
    const rows = sqlite
      .prepare<[number], StaffDeckRow>(`SELECT * FROM ${table} ORDER BY ${columns[0]} LIMIT ?`)
      .all(limit)
    return { format, rows }
  } finally {
    sqlite.close()
  }
}
