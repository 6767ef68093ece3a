// A backup is a whole store in one SQLite file, with one more table where it carries the master key.
import { statSync } from 'node:fs'
import Sqlite, { type Database } from 'better-sqlite3'
import { MIGRATIONS } from '#migrations/index.ts'
import type { StoreCounts } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { StoreInfo } from './schema.ts'
import { countContents } from './store-counts.ts'

export interface BackupContents {
  info: StoreInfo
  wrapped_key: string | undefined
}

export function addWrappedKey(copy: Database, wrapped: string): void {
  copy.exec('CREATE TABLE backup_key (wrapped TEXT NOT NULL) STRICT')
  copy.prepare('INSERT INTO backup_key VALUES (?)').run(wrapped)
}

/** Checks every page of a private copy of a backup, and takes the wrapped key out, which leaves a plain store. */
export function unpackBackup(path: string): BackupContents {
  return opened(path, (sqlite) => {
    const one = <Value>(sql: string): Value | undefined => sqlite.prepare<[], Value>(sql).pluck().get()
    const hasTable = (name: string): boolean => one(`SELECT 1 FROM sqlite_schema WHERE name = '${name}'`) === 1
    // SQLite reads a last page that is cut short as if it ended in zeros.
    const wholePages = statSync(path).size % (one<number>('PRAGMA page_size') ?? 1) === 0
    if (one('PRAGMA integrity_check') !== 'ok' || !wholePages) throw refusal('backup_damaged')
    if (!hasTable('app_data_migrations') || !hasTable('store_info')) throw refusal('backup_foreign')
    if ((one<number>('SELECT max(version) FROM app_data_migrations') ?? 0) > MIGRATIONS.length)
      throw refusal('backup_too_new')
    const info = sqlite.prepare<[], StoreInfo>('SELECT * FROM store_info').get()
    if (!info) throw refusal('backup_damaged')
    const wrapped_key = hasTable('backup_key') ? one<string>('SELECT wrapped FROM backup_key') : undefined
    sqlite.exec('PRAGMA secure_delete = ON; DROP TABLE IF EXISTS backup_key')
    return { info, wrapped_key }
  })
}

/** Null where the store cannot be read. */
export function countsOf(path: string): StoreCounts | null {
  try {
    return opened(path, countContents)
  } catch {
    return null
  }
}

/** Whether SQLite can read all of a store. */
export function isIntact(path: string): boolean {
  try {
    return opened(
      path,
      (sqlite) =>
        sqlite.pragma('page_count', { simple: true }) !== 0 && sqlite.pragma('quick_check', { simple: true }) === 'ok',
    )
  } catch {
    return false
  }
}

function opened<Result>(path: string, read: (sqlite: Database) => Result): Result {
  const sqlite = new Sqlite(path, { fileMustExist: true })
  try {
    return read(sqlite)
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error
    throw refusal(error.code === 'SQLITE_NOTADB' ? 'backup_foreign' : 'backup_damaged')
  } finally {
    sqlite.close()
  }
}

function refusal(reason: 'backup_damaged' | 'backup_foreign' | 'backup_too_new'): ModelbayError {
  return new ModelbayError('BACKUP_INVALID', { field: 'path', reason })
}
