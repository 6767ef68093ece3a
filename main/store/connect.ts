import { existsSync, mkdirSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import type { Logger } from '#main/log/logger.ts'
import type { Migration } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { backUpOnce } from './backup/backup-folder.ts'
import type { OnProgress } from './backup/copy-store.ts'
import { moveCallsOut, startWithoutCalls } from './call-log/embedded.ts'
import { setAsideUnusedCallLogs } from './call-log/file.ts'
import { createOnce } from './create-once.ts'
import { LOCK_WAIT_MS, withDatabase } from './sqlite.ts'
import { CREATE_MARKERS, migrate, versionReader } from './upgrade/migrate.ts'
import { planRepair } from './upgrade/repair-plan.ts'
import { repair } from './upgrade/repair.ts'
import { obstacleOf } from './store-errors.ts'

export interface OpenOptions {
  /** Follows the backup that comes before a migration or a repair. */
  onProgress?: OnProgress
}

/**
 * Opens the store's file, creating, repairing or migrating it as needed. A file that is refused has not been written to.
 * Only here may a thread wait for a lock, since it serves nothing yet.
 */
export async function connect(
  path: string,
  migrations: readonly Migration[],
  log: Logger,
  { onProgress }: OpenOptions = {},
): Promise<Database> {
  // Looked for first, since another process that is creating the store makes the journal after the file.
  const hasJournal = existsSync(`${path}-wal`)
  if (!existsSync(path)) {
    if (hasJournal) throw new ModelbayError('STORE_UNREADABLE', { reason: 'store_file_missing' })
    create(path, migrations, log)
  }
  // SQLite would take an empty file for a new database. Ours appear whole, so an empty one has lost its contents.
  if (statSync(path).size === 0) throw new ModelbayError('STORE_UNREADABLE')

  const sqlite = new Sqlite(path, { fileMustExist: true, timeout: LOCK_WAIT_MS })
  try {
    const { version, needsRepair } = examine(sqlite, migrations)
    const isBehind = version < migrations.length
    if (needsRepair) await backUp(path, repairLabel(sqlite, version), log, onProgress)
    if (isBehind) await backUp(path, version, log, onProgress)
    configure(sqlite)
    if (needsRepair) repair(sqlite, migrations, log)
    if (isBehind) migrate(sqlite, migrations, log)
    await moveCallsOut(sqlite, log)
    setAsideUnusedCallLogs(sqlite)
    return sqlite
  } catch (error) {
    sqlite.close()
    throw error
  }
}

/** Reads in one transaction, so that the markers and the schema agree even while another process migrates. */
function examine(sqlite: Database, migrations: readonly Migration[]): { version: number; needsRepair: boolean } {
  return sqlite.transaction(() => {
    const version = versionReader(sqlite, migrations)()
    if (version === 0 || !modelsAreIntact(sqlite)) throw new ModelbayError('STORE_UNREADABLE')
    return { version, needsRepair: planRepair(sqlite, migrations.slice(0, version)) !== undefined }
  })()
}

/**
 * Holds SQLite's count of schema changes, so that new damage gets a new backup, but a repair that keeps failing does
 * not.
 */
function repairLabel(sqlite: Database, version: number): string {
  return `${version}-repair-${Number(sqlite.pragma('schema_version', { simple: true }))}`
}

async function backUp(path: string, label: number | string, log: Logger, onProgress?: OnProgress): Promise<void> {
  try {
    await backUpOnce(dirname(path), label, onProgress)
  } catch (error) {
    log.error({ error }, 'The store could not be backed up, so it was left as it is')
    throw new ModelbayError('STORE_WRITE_FAILED', { reason: 'migration_failed' }, { cause: error })
  }
}

function create(path: string, migrations: readonly Migration[], log: Logger): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    createOnce(path, (draftPath) =>
      withDatabase(draftPath, (draft) => {
        configure(draft)
        draft.exec(CREATE_MARKERS)
        migrate(draft, migrations, log)
        startWithoutCalls(draft)
      }),
    )
  } catch (error) {
    throw obstacleOf(error) ?? new ModelbayError('STORE_WRITE_FAILED', {}, { cause: error })
  }
}

function configure(sqlite: Database): void {
  sqlite.pragma('journal_mode = WAL')
  sqlite.pragma('foreign_keys = ON')
  // An edit that ended trust must not come undone in a power cut.
  sqlite.pragma('synchronous = FULL')
  // What is deleted or replaced, a conversation or a sealed key, is overwritten too.
  sqlite.pragma('secure_delete = ON')
}

/** Checking every table would make each start as slow as the store is large. Damage elsewhere shows when it is read. */
function modelsAreIntact(sqlite: Database): boolean {
  return sqlite.pragma('quick_check(model_configs)', { simple: true }) === 'ok'
}
