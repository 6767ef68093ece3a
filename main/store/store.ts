import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Database } from 'better-sqlite3'
import { Kysely, sql } from 'kysely'
import type { Logger } from '#main/log/logger.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { type Prepare, preparerFor } from './call-log/statements.ts'
import { connect, type OpenOptions } from './connect.ts'
import { dialectFor, LOCK_WAIT_MS } from './dialect.ts'
import { sweepDrafts } from './drafts.ts'
import { versionReader } from './upgrade/migrate.ts'
import type { Db, Tables } from './schema.ts'
import { asStoreError, obstacleOf } from './store-errors.ts'
import { STORE_FILE } from './store-file.ts'

export { STORE_FILE }

const WATCH_INTERVAL_MS = 250
const ACTIVITY_INTERVAL_MS = 1000

/** Each part moves when another connection commits: `any` always, and the others by what it wrote. */
interface WriteMarks {
  any: unknown
  store: string
  log: number
}

export async function openStore(home: string, log: Logger, options: OpenOptions = {}): Promise<Store> {
  // First, since what a killed backup has left may be what fills the disk.
  await sweepDrafts(home)
  try {
    return new Store(await connect(join(home, STORE_FILE), MIGRATIONS, log, options))
  } catch (error) {
    if (error instanceof ModelbayError) throw error
    throw obstacleOf(error) ?? new ModelbayError('STORE_UNREADABLE', {}, { cause: error })
  }
}

/** One connection to the store that every Modelbay process shares. The queries are in the files named for tables. */
export class Store {
  readonly #sqlite: Database
  readonly #db: Db
  readonly #prepare: Prepare
  readonly #ownWrites = { store_writes: 0, log_writes: 0 }
  readonly #refuseIfNewer: () => void
  readonly #fileId: bigint | undefined
  #replaced = false
  #commits = 0
  #dataVersion: number | undefined
  readonly #watchers = new Set<NodeJS.Timeout>()

  constructor(sqlite: Database) {
    this.#sqlite = sqlite
    this.#fileId = fileIdOf(sqlite)
    this.#db = new Kysely<Tables>({ dialect: dialectFor(sqlite) })
    this.#prepare = preparerFor(sqlite)
    this.#refuseIfNewer = versionReader(sqlite, MIGRATIONS)
  }

  async read<Result>(query: (db: Db) => Promise<Result>): Promise<Result> {
    try {
      this.#refuseIfUnusable()
      return await query(this.#db)
    } catch (error) {
      throw asStoreError(error, 'STORE_UNREADABLE')
    }
  }

  /**
   * Runs `change` in one transaction, holding the write lock of all processes. It must query only the `db` that it is
   * given, and wait for nothing slow: going back to the store would wait for this very transaction.
   */
  async write<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    try {
      return await this.#db.connection().execute(async (connection) => {
        let counted = 0
        const result = await connection.transaction().execute(async (db) => {
          const count = this.#beginWrite('store_writes')
          const changed = await change(db)
          counted = count()
          return changed
        })
        this.#ownWrites.store_writes += counted
        this.#commits++
        return result
      })
    } catch (error) {
      throw asStoreError(error, 'STORE_WRITE_FAILED')
    }
  }

  /** A write that deletes something private. It also empties the journal, which holds the pages as they were. */
  async erase<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    const result = await this.write(change)
    await this.read((db) => sql`pragma wal_checkpoint(truncate)`.execute(db))
    return result
  }

  /**
   * A cheap mark that moves on any commit but this process's writes to the call log, to cache reads against. Other
   * processes are asked about once for each turn of the event loop, whose requests had all arrived before it began.
   */
  version(): string {
    if (this.#dataVersion === undefined) {
      this.#dataVersion = this.#prepare<number>('PRAGMA data_version').pluck().get()
      setImmediate(() => (this.#dataVersion = undefined))
    }
    return `${this.#dataVersion} ${this.#commits} ${this.#replaced}`
  }

  readLog<Result>(query: (prepare: Prepare) => Result): Promise<Result> {
    return this.read((db) => db.connection().execute(async () => query(this.#prepare)))
  }

  /**
   * A transaction on the call log, which must not hold up the event loop: it fails at once where the store is locked,
   * and does not wait for the disk. A power cut may undo it, but cannot damage the store.
   */
  async writeLog<Result>(change: (prepare: Prepare) => Result): Promise<Result> {
    const transact = (): [result: Result, counted: number] => {
      const count = this.#beginWrite('log_writes')
      return [change(this.#prepare), count()]
    }
    try {
      return await this.#db.connection().execute(async () => {
        try {
          this.#sqlite.exec('PRAGMA busy_timeout = 0; PRAGMA synchronous = NORMAL')
          const [result, counted] = this.#sqlite.transaction(transact).immediate()
          this.#ownWrites.log_writes += counted
          return result
        } finally {
          this.#sqlite.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA synchronous = FULL`)
        }
      })
    } catch (error) {
      throw asStoreError(error, 'STORE_WRITE_FAILED')
    }
  }

  /**
   * Calls back after another process has written: with `activity`, at most once a second, for the call log, and with
   * `store` for anything else. Returns the function that stops watching.
   */
  watch(onForeignWrite: (topic: 'store' | 'activity') => void): () => void {
    let seen = this.#writeMarks()
    let hasNewCalls = false
    let ticksSinceActivity = Infinity
    const timer = setInterval(() => {
      if (this.#sqlite.inTransaction) return
      const [before, now] = [seen, this.#writeMarks()]
      seen = now
      const logMoved = now?.log !== before?.log
      // Another program counts nothing, so a write that is not known to be the log's may be anything.
      if (now?.store !== before?.store || (now?.any !== before?.any && !logMoved)) onForeignWrite('store')
      hasNewCalls ||= logMoved && now !== undefined
      if (++ticksSinceActivity * WATCH_INTERVAL_MS < ACTIVITY_INTERVAL_MS || !hasNewCalls) return
      hasNewCalls = false
      ticksSinceActivity = 0
      onForeignWrite('activity')
    }, WATCH_INTERVAL_MS).unref()
    this.#watchers.add(timer)
    return () => {
      clearInterval(timer)
      this.#watchers.delete(timer)
    }
  }

  async close(): Promise<void> {
    for (const timer of this.#watchers) clearInterval(timer)
    // Taking the connection waits for a transaction that is under way.
    if (this.#sqlite.open) await this.#db.connection().execute(async () => this.#sqlite.close())
  }

  /** Restoring over a damaged store moves its file aside, and this connection would follow it there. */
  #noticeReplacement(): boolean {
    return (this.#replaced ||= fileIdOf(this.#sqlite) !== this.#fileId)
  }

  #refuseIfUnusable(): void {
    if (this.#replaced) throw new ModelbayError('STORE_UNREADABLE', { reason: 'store_replaced' })
    this.#refuseIfNewer()
  }

  /** Gives the function that ends the write: it counts it for watchers, and returns 1, unless nothing has changed. */
  #beginWrite(counter: 'store_writes' | 'log_writes'): () => number {
    this.#noticeReplacement()
    this.#refuseIfUnusable()
    const before = this.#prepare('SELECT total_changes()').pluck().get()
    return () =>
      this.#prepare(`UPDATE write_counts SET ${counter} = ${counter} + 1 WHERE total_changes() > ?`).run(before).changes
  }

  /** Undefined while the store is unreadable. That counts as a change, so that windows find out. */
  #writeMarks(): WriteMarks | undefined {
    try {
      if (this.#noticeReplacement()) return undefined
      // A restore or a migration moves the schema's version, whatever it does to the counts.
      return this.#prepare<WriteMarks>(
        `SELECT data_version AS any, schema_version || ' ' || (store_writes - :store_writes) AS store,
           log_writes - :log_writes AS log
         FROM write_counts, pragma_data_version, pragma_schema_version`,
      ).get(this.#ownWrites)
    } catch {
      return undefined
    }
  }
}

function fileIdOf({ name }: Database): bigint | undefined {
  return statSync(name, { bigint: true, throwIfNoEntry: false })?.ino
}
