import { setTimeout as sleep } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import {
  type Dialect,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type SqliteStatement,
} from 'kysely'
import { codeOf } from './store-errors.ts'

export const LOCK_WAIT_MS = 10_000
const LOCK_POLL_MS = 5

/** A plain `begin` takes the write lock late, and then fails at once where another process wrote in between. */
class ImmediateDriver extends SqliteDriver {
  readonly #sqlite: Database

  constructor(sqlite: Database) {
    super({ database: withStatementCache(sqlite) })
    this.#sqlite = sqlite
  }

  /** SQLite's own wait would block this thread, and with it a restore of this process that holds the lock. */
  override async beginTransaction(): Promise<void> {
    const giveUpAt = performance.now() + LOCK_WAIT_MS
    for (; ; await sleep(LOCK_POLL_MS)) {
      try {
        this.#sqlite.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE')
        return
      } catch (error) {
        if (!codeOf(error).startsWith('SQLITE_BUSY') || performance.now() >= giveUpAt) throw error
      } finally {
        this.#sqlite.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`)
      }
    }
  }
}

/** Kysely prepares each query anew. Values are always bound, so the distinct statements are few. */
function withStatementCache(sqlite: Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>()
  return {
    prepare(sql) {
      const statement = statements.get(sql) ?? sqlite.prepare(sql)
      statements.set(sql, statement)
      return statement
    },
    close: () => sqlite.close(),
    get inTransaction() {
      return sqlite.inTransaction
    },
  }
}

export function dialectFor(sqlite: Database): Dialect {
  return {
    createDriver: () => new ImmediateDriver(sqlite),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  }
}
