import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { ModelbayError } from '#shared/errors.ts'
import { copyDatabase } from './backup/copy-database.ts'
import { withDraft } from './drafts.ts'
import { obstacleOf } from './store-errors.ts'

const FIRST_COLUMNS = [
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
export type StaffDeckRow = Record<(typeof FIRST_COLUMNS)[number], unknown> & Partial<Record<LaterColumn, unknown>>

/** Reads a private copy, because even a read-only connection makes files beside a database that is in WAL mode. */
export async function readStaffDeckRows(path: string, dataFolder: string, limit: number): Promise<StaffDeckRow[]> {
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

function selectRows(path: string, limit: number): StaffDeckRow[] {
  const sqlite = new Sqlite(path, { fileMustExist: true })
  try {
    // Only a plain table will do: a view of that name could run for ever.
    const columns = sqlite
      .prepare(
        `SELECT info.name FROM pragma_table_list('model_configs') AS list, pragma_table_info(list.name) AS info
         WHERE list.type = 'table'`,
      )
      .pluck()
      .all()
    if (!FIRST_COLUMNS.every((name) => columns.includes(name))) {
      // A young database has all its tables in its journal, which is easily left behind.
      const reason = sqlite.prepare('SELECT 1 FROM sqlite_schema').get() ? 'database_foreign' : 'database_damaged'
      throw new ModelbayError('INPUT_INVALID', { field: 'path', reason })
    }
    return sqlite.prepare<[number], StaffDeckRow>('SELECT * FROM model_configs ORDER BY id LIMIT ?').all(limit)
  } finally {
    sqlite.close()
  }
}
