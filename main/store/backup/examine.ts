// Looks into a store or a backup's database without migrating or repairing it.
import { existsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import { MIGRATIONS } from '#migrations/index.ts'
import type { StoreCounts } from '#shared/backups.ts'
import { callLogIdOf, callLogPath } from '../call-log/file.ts'
import type { StoreInfo } from '../schema.ts'
import { hasTable, withDatabase } from '../sqlite.ts'
import { codeOf, obstacleOf } from '../store-errors.ts'
import { invalidBackup } from './backup-format.ts'

const COUNTS = `
  SELECT
    (SELECT count(*) FROM workspaces) AS workspaces,
    (SELECT count(*) FROM model_configs) AS models,
    (SELECT count(*) FROM routes) AS routes,
    (SELECT count(*) FROM gateway_tokens) AS tokens,
    (SELECT count(*) FROM conversations) AS conversations`

export interface BackupContents {
  info: StoreInfo
  /** An earlier version's backup with a passphrase is not encrypted, and has its master key in a table. */
  wrapped_key: string | undefined
}

/** Checks every page of a private copy of a backup's database, and takes any wrapped key out, which leaves a store. */
export function checkBackup(path: string): BackupContents {
  try {
    return withDatabase(path, (sqlite) => {
      const one = <Value>(sql: string): Value | undefined => sqlite.prepare<[], Value>(sql).pluck().get()
      // SQLite reads a last page that is cut short as if it ended in zeros.
      const wholePages = statSync(path).size % (one<number>('PRAGMA page_size') ?? 1) === 0
      if (one('PRAGMA integrity_check') !== 'ok' || !wholePages) throw invalidBackup('backup_damaged')
      if (!hasTable(sqlite, 'app_data_migrations') || !hasTable(sqlite, 'store_info'))
        throw invalidBackup('backup_foreign')
      if ((one<number>('SELECT max(version) FROM app_data_migrations') ?? 0) > MIGRATIONS.length)
        throw invalidBackup('backup_too_new')
      const info = sqlite.prepare<[], StoreInfo>('SELECT * FROM store_info').get()
      if (!info) throw invalidBackup('backup_damaged')
      const wrapped_key = hasTable(sqlite, 'backup_key') ? one<string>('SELECT wrapped FROM backup_key') : undefined
      sqlite.exec('PRAGMA secure_delete = ON; DROP TABLE IF EXISTS backup_key')
      return { info, wrapped_key }
    })
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error
    throw obstacleOf(error) ?? invalidBackup(codeOf(error) === 'SQLITE_NOTADB' ? 'backup_foreign' : 'backup_damaged')
  }
}

/** Null where the store or its call log is damaged. One that does not exist yet holds nothing. */
export function countsOf(path: string): StoreCounts | null {
  if (!existsSync(path) && !existsSync(`${path}-wal`))
    return { workspaces: 0, models: 0, routes: 0, tokens: 0, conversations: 0, calls: 0 }
  try {
    return withDatabase(path, (sqlite) => {
      const counts = sqlite.prepare<[], Omit<StoreCounts, 'calls'>>(COUNTS).get()
      return counts ? { ...counts, calls: countCalls(sqlite) } : null
    })
  } catch (error) {
    throwIfObstacle(error)
    return null
  }
}

/**
 * Counts in the call log or in the store's own tables. The store that a restore replaces may be of an earlier format.
 */
function countCalls(store: Database): number {
  const id = callLogIdOf(store)
  if (id !== undefined) {
    const callLog = callLogPath(dirname(store.name), id)
    if (!existsSync(callLog)) return 0
    store.prepare('ATTACH ? AS call_log').run(callLog)
  }
  const schema = id === undefined ? 'main' : 'call_log'
  const hasWorkspace = hasTable(store, 'call_log_file')
    ? 'workspace_key IN (SELECT log_key FROM workspaces)'
    : 'tenant_id IS NOT NULL'
  const count = `
    SELECT count(*) FROM ${schema}.call_sources CROSS JOIN ${schema}.call_requests ON source_id = call_sources.id
    WHERE ${hasWorkspace} AND attempt = 1`
  return Number(store.prepare(count).pluck().get())
}

/** Whether SQLite can read all of a store. Throws where a lock or the disk keeps it from finding out. */
export function isIntact(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return false
  try {
    return withDatabase(path, (sqlite) => sqlite.pragma('quick_check', { simple: true }) === 'ok')
  } catch (error) {
    throwIfObstacle(error)
    return false
  }
}

/** A lock or a full disk must not pass for damage. */
function throwIfObstacle(error: unknown): void {
  const obstacle = obstacleOf(error)
  if (obstacle) throw obstacle
}
