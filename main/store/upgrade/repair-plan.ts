import { createHash } from 'node:crypto'
import Sqlite, { type Database } from 'better-sqlite3'
import { applyMigration, type Migration } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CALL_TABLES } from '../call-log/schema.ts'
import { hasTable } from '../sqlite.ts'

/** Columns in which an empty or default value would drop a secret or calls, alter trust or lift a restriction. */
const NEVER_GUESSED =
  /sealed|master_key|fingerprint|trust|enabled|revision|revoked|expires|allowed|limit|budget|log_key/

export interface SchemaObject {
  type: 'table' | 'index' | 'trigger' | 'view'
  name: string
  sql: string
}

interface Column {
  name: string
  notnull: number
  pk: number
  dflt_value: string | null
}

export interface RepairPlan {
  /** Tables that lack a column, each with the columns that it still has. */
  rebuilds: (SchemaObject & { kept: string[] })[]
  /** Indexes, triggers and views that are missing, altered, or about to go with a rebuilt table. */
  recreations: SchemaObject[]
}

/** Records that the schema is as the migrations make it, which saves later starts from working that out. */
export function stampSchema(sqlite: Database, version: number): void {
  sqlite.pragma(`user_version = ${checksum(sqlite, version)}`)
}

/** What the store lacks of the schema that `applied` makes, if anything. Refuses a loss that only a backup can undo. */
export function planRepair(sqlite: Database, applied: readonly Migration[]): RepairPlan | undefined {
  if (sqlite.pragma('user_version', { simple: true }) === checksum(sqlite, applied.length)) return undefined
  const expected = new Sqlite(':memory:')
  try {
    for (const migration of applied) applyMigration(expected, migration)
    const plan = compareSchemas(sqlite, expected)
    return plan.rebuilds.length + plan.recreations.length > 0 ? plan : undefined
  } finally {
    expected.close()
  }
}

function compareSchemas(sqlite: Database, expected: Database): RepairPlan {
  const present = new Set(objectsOf(sqlite).map(({ sql }) => sql))
  const objects = objectsOf(expected)
  const rebuilds = objects
    .filter(({ type, sql }) => type === 'table' && !present.has(sql))
    .flatMap((table) => {
      const kept = columnsOf(sqlite, table.name).map(({ name }) => name)
      const wanted = columnsOf(expected, table.name)
      const lost = wanted.filter(({ name }) => !kept.includes(name))
      if (lost.length === 0) return []
      // A column that no migration made may be the lost one under another name. Rebuilding would discard it.
      const hasStrangeColumn = kept.length + lost.length > wanted.length
      if (kept.length === 0 || hasStrangeColumn || (!lost.every(canBeRefilled) && hasRows(sqlite, table.name)))
        throw new ModelbayError('STORE_UNREADABLE')
      return [{ ...table, kept }]
    })
  const recreations = objects.filter(
    ({ type, sql, tbl_name }) =>
      type !== 'table' && (!present.has(sql) || rebuilds.some(({ name }) => name === tbl_name)),
  )
  return { rebuilds, recreations }
}

function canBeRefilled({ name, notnull, pk, dflt_value }: Column): boolean {
  return !pk && (!notnull || dflt_value !== null) && !NEVER_GUESSED.test(name)
}

function hasRows(sqlite: Database, table: string): boolean {
  return sqlite.prepare(`SELECT 1 FROM "${table}" LIMIT 1`).get() !== undefined
}

function columnsOf(sqlite: Database, table: string): Column[] {
  return sqlite.prepare<[string], Column>('SELECT * FROM pragma_table_info(?)').all(table)
}

/** From format 8 on, call tables are in the store only until they are moved out, and are not part of its schema. */
function objectsOf(sqlite: Database): (SchemaObject & { tbl_name: string })[] {
  const passingThrough = hasTable(sqlite, 'call_log_file') ? CALL_TABLES : []
  return sqlite
    .prepare<[], SchemaObject & { tbl_name: string }>(
      "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY type = 'trigger', name",
    )
    .all()
    .filter(({ tbl_name }) => !passingThrough.includes(tbl_name))
}

function checksum(sqlite: Database, version: number): number {
  return createHash('sha256')
    .update(JSON.stringify([version, objectsOf(sqlite)]))
    .digest()
    .readInt32BE()
}
