import type { Database } from 'better-sqlite3'
import type { Logger } from '#main/log/logger.ts'
import type { Migration } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { checkInvariants, versionReader, withoutForeignKeys } from './migrate.ts'
import { clearDuplicateDefaults } from './repair-defaults.ts'
import { planRepair, type RepairPlan, stampSchema } from './repair-plan.ts'
import { obstacleOf } from '../store-errors.ts'

/** Puts back the indexes and columns that the store's markers promise: all of them, or none. */
export function repair(sqlite: Database, migrations: readonly Migration[], log: Logger): void {
  const readVersion = versionReader(sqlite, migrations)
  const applyRepair = sqlite.transaction(() => {
    // Another process may have repaired or migrated while this one waited for the lock.
    const version = readVersion()
    const plan = planRepair(sqlite, migrations.slice(0, version))
    if (!plan) return undefined
    for (const table of plan.rebuilds) rebuild(sqlite, table)
    const cleared = clearDuplicateDefaults(sqlite)
    for (const { type, name, sql } of plan.recreations) sqlite.exec(`DROP ${type} IF EXISTS "${name}"; ${sql}`)
    checkInvariants(sqlite)
    stampSchema(sqlite, version)
    return { cleared, repaired: [...plan.rebuilds, ...plan.recreations].map(({ name }) => name) }
  })

  try {
    const outcome = withoutForeignKeys(sqlite, () => applyRepair.immediate())
    if (!outcome) return
    for (const model_id of outcome.cleared) log.warn({ model_id }, 'Cleared a duplicate default')
    log.warn({ repaired: outcome.repaired }, 'Repaired the store')
  } catch (error) {
    if (error instanceof ModelbayError) throw error
    log.error({ error }, 'A repair failed and was rolled back')
    throw obstacleOf(error) ?? new ModelbayError('STORE_UNREADABLE', {}, { cause: error })
  }
}

/** Adding the column alone would not bring back its constraints. */
function rebuild(sqlite: Database, { name, sql, kept }: RepairPlan['rebuilds'][number]): void {
  const columns = kept.map((column) => `"${column}"`).join(', ')
  sqlite.exec(`
    CREATE TABLE rows_under_repair AS SELECT * FROM "${name}";
    DROP TABLE "${name}";
    ${sql};
    INSERT INTO "${name}" (${columns}) SELECT ${columns} FROM rows_under_repair;
    DROP TABLE rows_under_repair`)
}
