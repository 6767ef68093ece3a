import type { Database } from 'better-sqlite3'
import type { Logger } from '#main/log/logger.ts'
import { applyMigration, type Migration } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CALL_TABLES } from '../call-log/schema.ts'
import { stampSchema } from './repair-plan.ts'

export const CREATE_MARKERS = `
  CREATE TABLE app_data_migrations (version INTEGER PRIMARY KEY, name TEXT NOT NULL, applied_at TEXT NOT NULL) STRICT`

/** Gives a cheap function that reads the store's version, and refuses one that is past `migrations`. */
export function versionReader(sqlite: Database, migrations: readonly Migration[]): () => number {
  const newest = sqlite.prepare<[], number | null>('SELECT max(version) FROM app_data_migrations').pluck()
  return () => {
    const version = newest.get() ?? 0
    if (version > migrations.length) throw new ModelbayError('STORE_TOO_NEW')
    return version
  }
}

/** Each query finds a row where its invariant is broken. */
const INVARIANT_CHECKS = {
  'no reference dangles': 'PRAGMA foreign_key_check',
  'models keep their constraints': "SELECT 1 FROM pragma_quick_check('model_configs') WHERE quick_check <> 'ok'",
  'a workspace has at most one default':
    'SELECT 1 FROM model_configs WHERE is_default = 1 GROUP BY tenant_id HAVING count(*) > 1',
  'the store knows its identity': 'SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM store_info)',
}

/** The log shows an error's code, and never its message. */
const broken = (invariant: string): Error => Object.assign(new Error('An invariant is broken'), { code: invariant })

export function checkInvariants(sqlite: Database): void {
  for (const [invariant, query] of Object.entries(INVARIANT_CHECKS))
    if (sqlite.prepare(query).get()) throw broken(invariant)
}

/** Runs a change of the schema. With foreign keys on, dropping a table to rebuild it deletes the rows that refer to it. */
export function withoutForeignKeys<Result>(sqlite: Database, change: () => Result): Result {
  sqlite.pragma('foreign_keys = OFF')
  try {
    return change()
  } finally {
    sqlite.pragma('foreign_keys = ON')
  }
}

/** Leaves out the call log's tables, which would take seconds to count. */
function countRows(sqlite: Database): Map<string, number> {
  const tables = sqlite
    .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    .pluck()
    .all()
    .filter((table) => !CALL_TABLES.includes(table))
  const count = (table: string): number => Number(sqlite.prepare(`SELECT count(*) FROM "${table}"`).pluck().get())
  return new Map(tables.map((table) => [table, count(table)]))
}

function applyKeepingRows(sqlite: Database, migrations: readonly Migration[]): void {
  let before = countRows(sqlite)
  for (const migration of migrations) {
    applyMigration(sqlite, migration)
    const after = countRows(sqlite)
    for (const [table, rows] of before)
      if ((after.get(table) ?? 0) < rows && !migration.shrinks?.includes(table)) throw broken(`${table} keeps its rows`)
    before = after
  }
}

/** Applies every pending migration, or none of them. */
export function migrate(sqlite: Database, migrations: readonly Migration[], log: Logger): void {
  const readVersion = versionReader(sqlite, migrations)
  if (readVersion() === migrations.length) return

  const started = performance.now()
  const applyPending = sqlite.transaction(() => {
    // Another process may have migrated while this one waited for the lock.
    const pending = migrations.slice(readVersion())
    if (pending.length === 0) return []
    applyKeepingRows(sqlite, pending)
    checkInvariants(sqlite)
    stampSchema(sqlite, migrations.length)
    const mark = sqlite.prepare('INSERT INTO app_data_migrations (version, name, applied_at) VALUES (?, ?, ?)')
    for (const { version, name } of pending) mark.run(version, name, new Date().toISOString())
    return pending.map(({ version }) => version)
  })
  try {
    const versions = withoutForeignKeys(sqlite, () => applyPending.immediate())
    const duration_ms = Math.round(performance.now() - started)
    if (versions.length > 0) log.info({ versions, duration_ms }, 'Migrated the store')
  } catch (error) {
    if (error instanceof ModelbayError) throw error
    log.error({ error }, 'A migration failed and was rolled back')
    throw new ModelbayError('STORE_WRITE_FAILED', { reason: 'migration_failed' }, { cause: error })
  }
}
