import { existsSync, mkdirSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import type { Logger } from '#main/log/logger.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { createOnce } from './create-once.ts'
import { CREATE_MARKERS, migrate, versionReader } from './migrate.ts'

const LOCK_WAIT_MS = 10_000

/** Opens the store's file, creating or migrating it as needed. A file that is refused has not been written to. */
export function connect(path: string, log: Logger): Database {
  // Looked for first, since another process that is creating the store makes the journal after the file.
  const hasJournal = existsSync(`${path}-wal`)
  if (!existsSync(path)) {
    if (hasJournal) throw new ModelbayError('STORE_UNREADABLE', { reason: 'store_file_missing' })
    create(path, log)
  }
  // SQLite would take an empty file for a new database. Ours appear whole, so an empty one has lost its contents.
  if (statSync(path).size === 0) throw new ModelbayError('STORE_UNREADABLE')

  const sqlite = new Sqlite(path, { fileMustExist: true, timeout: LOCK_WAIT_MS })
  try {
    if (versionReader(sqlite, MIGRATIONS)() === 0 || !modelsAreIntact(sqlite))
      throw new ModelbayError('STORE_UNREADABLE')
    configure(sqlite)
    migrate(sqlite, MIGRATIONS, log)
    return sqlite
  } catch (error) {
    sqlite.close()
    throw error
  }
}

function create(path: string, log: Logger): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    createOnce(path, (draftPath) => {
      const draft = new Sqlite(draftPath)
      try {
        configure(draft)
        draft.exec(CREATE_MARKERS)
        migrate(draft, MIGRATIONS, log)
      } finally {
        draft.close()
      }
    })
  } catch (error) {
    throw new ModelbayError('STORE_WRITE_FAILED', {}, { cause: error })
  }
}

function configure(sqlite: Database): void {
  sqlite.pragma('journal_mode = WAL')
  sqlite.pragma('foreign_keys = ON')
  // An edit that ended trust must not come undone in a power cut.
  sqlite.pragma('synchronous = FULL')
}

/** Checking every table would make each start as slow as the store is large. Damage elsewhere shows when it is read. */
function modelsAreIntact(sqlite: Database): boolean {
  return sqlite.pragma('quick_check(model_configs)', { simple: true }) === 'ok'
}
