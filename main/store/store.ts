import { dirname, join } from 'node:path'
import type { Database } from 'better-sqlite3'
import { Kysely, SqliteDialect, SqliteDriver } from 'kysely'
import type { Logger } from '#main/log/logger.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CallLogClient } from './call-log/client.ts'
import { connect, type OpenOptions } from './connect.ts'
import { sweepDrafts } from './drafts.ts'
import type { Db, Tables } from './schema.ts'
import { LOCK_WAIT_MS, type Prepare, retryWhileBusy, statementCache, withoutWaiting } from './sqlite.ts'
import { asStoreError, obstacleOf, storeBusy } from './store-errors.ts'
import { fileIdOf, STORE_FILE } from './store-file.ts'
import { versionReader } from './upgrade/migrate.ts'

export { STORE_FILE }

const WATCH_INTERVAL_MS = 250
const ACTIVITY_INTERVAL_MS = 1000

type Query<Result> = (db: Db) => Promise<Result>

export async function openStore(home: string, log: Logger, options: OpenOptions = {}): Promise<Store> {
  // First, since what a killed backup has left may be what fills the disk.
  await sweepDrafts(home)
  try {
    return new Store(await connect(join(home, STORE_FILE), MIGRATIONS, log, options), log)
  } catch (error) {
    if (error instanceof ModelbayError) throw error
    throw obstacleOf(error) ?? new ModelbayError('STORE_UNREADABLE', {}, { cause: error })
  }
}

/** One connection to the store that every Modelbay process shares. The queries are in `tables/`. */
export class Store {
  /** The call log, which has a file of its own. */
  readonly calls: CallLogClient
  readonly #sqlite: Database
  readonly #db: Db
  readonly #prepare: Prepare
  readonly #refuseIfNewer: () => void
  readonly #fileId: string | undefined
  readonly #watchers = new Set<NodeJS.Timeout>()
  #lastWrite: Promise<unknown> = Promise.resolve()
  #replaced = false
  #commits = 0
  #dataVersionThisTurn: number | undefined

  constructor(sqlite: Database, log: Logger) {
    this.calls = new CallLogClient(dirname(sqlite.name), log)
    this.#sqlite = sqlite
    this.#fileId = fileIdOf(sqlite.name)
    this.#prepare = statementCache(sqlite)
    this.#db = new Kysely<Tables>({ dialect: dialectFor(sqlite) })
    this.#refuseIfNewer = versionReader(sqlite, MIGRATIONS)
  }

  async read<Result>(query: Query<Result>): Promise<Result> {
    try {
      this.#refuseIfUnusable()
      return await query(this.#db)
    } catch (error) {
      throw asStoreError(error, 'STORE_UNREADABLE')
    }
  }

  /**
   * Runs `change` in one transaction, holding the write lock of all processes. Reads go on while it waits for the lock.
   * It must query only the `db` that it is given, and wait for nothing slow: going back to the store would wait for
   * this very transaction.
   */
  write<Result>(change: Query<Result>): Promise<Result> {
    const giveUpAt = performance.now() + LOCK_WAIT_MS
    // Writes queue, so that two which wait for the lock commit in the order in which they were asked for.
    const writing = this.#lastWrite.then(() =>
      retryWhileBusy(() => this.#transact(this.#db, change), giveUpAt - performance.now()),
    )
    this.#lastWrite = writing.catch(() => {})
    return writing
  }

  /** A write for background bookkeeping: it fails at once where the store is locked, and a power cut may undo it. */
  writeIfFree<Result>(change: Query<Result>): Promise<Result> {
    return this.#db.connection().execute(async (connection) => {
      this.#sqlite.pragma('synchronous = NORMAL')
      return this.#transact(connection, change).finally(() => this.#sqlite.pragma('synchronous = FULL'))
    })
  }

  /** A write that deletes something private. It also empties the journal, which holds the pages as they were. */
  async erase<Result>(change: Query<Result>): Promise<Result> {
    const result = await this.write(change)
    // The write stands even if a reader outlasts the wait.
    await retryWhileBusy(() => this.#db.connection().execute(async () => this.#emptyJournal())).catch(() => {})
    return result
  }

  /**
   * Changes with every commit, so that reads can be cached against it. Other processes' commits are looked for once in
   * each turn of the event loop, which is enough, since that turn's requests had all arrived before it began.
   */
  version(): string {
    if (this.#dataVersionThisTurn === undefined) {
      this.#dataVersionThisTurn = this.#dataVersion()
      setImmediate(() => (this.#dataVersionThisTurn = undefined))
    }
    return `${this.#dataVersionThisTurn} ${this.#commits} ${this.#replaced}`
  }

  /**
   * Calls back after another process or thread has written: with `activity`, at most once a second, for the call log,
   * and with `store` for anything else. Returns the function that stops watching.
   */
  watch(onForeignWrite: (topic: 'store' | 'activity') => void): () => void {
    let [seen, seenCalls] = [this.#dataVersionIfReadable(), this.calls.version()]
    let msSinceActivity = Infinity
    const timer = setInterval(() => {
      if (this.#sqlite.inTransaction) return
      const now = this.#dataVersionIfReadable()
      if (now !== seen) onForeignWrite('store')
      seen = now

      if ((msSinceActivity += WATCH_INTERVAL_MS) < ACTIVITY_INTERVAL_MS) return
      const nowCalls = this.calls.version()
      if (nowCalls === seenCalls) return
      seenCalls = nowCalls
      msSinceActivity = 0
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
    await this.#lastWrite
    this.calls.close()
    // Taking the connection waits for a query that is under way.
    if (this.#sqlite.open) await this.#db.connection().execute(async () => this.#sqlite.close())
  }

  async #transact<Result>(connection: Db, change: Query<Result>): Promise<Result> {
    try {
      const result = await connection.transaction().execute((db) => {
        this.#noticeReplacement()
        this.#refuseIfUnusable()
        return change(db)
      })
      this.#commits++
      return result
    } catch (error) {
      throw asStoreError(error, 'STORE_WRITE_FAILED')
    }
  }

  #emptyJournal(): void {
    const busy = withoutWaiting(this.#sqlite, () => this.#sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true }))
    if (busy) throw storeBusy()
  }

  /** Restoring over a damaged store moves its file aside, and this connection would follow it there. */
  #noticeReplacement(): boolean {
    return (this.#replaced ||= fileIdOf(this.#sqlite.name) !== this.#fileId)
  }

  #refuseIfUnusable(): void {
    if (this.#replaced) throw new ModelbayError('STORE_UNREADABLE', { reason: 'store_replaced' })
    this.#refuseIfNewer()
  }

  /** SQLite's counter that changes when another connection writes to the store. */
  #dataVersion(): number | undefined {
    return this.#prepare<number>('PRAGMA data_version').pluck().get()
  }

  /** Becoming unreadable counts as a change, so that windows find out. */
  #dataVersionIfReadable(): number | undefined {
    try {
      return this.#noticeReplacement() ? undefined : this.#dataVersion()
    } catch {
      return undefined
    }
  }
}

function dialectFor(sqlite: Database): SqliteDialect {
  const database = {
    // Kysely prepares each query anew. Values are always bound, so the distinct statements are few.
    prepare: statementCache(sqlite),
    close: () => sqlite.close(),
    get inTransaction() {
      return sqlite.inTransaction
    },
  }
  const driver = new SqliteDriver({ database })
  // A plain `begin` takes the write lock late, and then fails where another process wrote in between.
  driver.beginTransaction = async () => void withoutWaiting(sqlite, () => sqlite.exec('BEGIN IMMEDIATE'))
  return Object.assign(new SqliteDialect({ database }), { createDriver: () => driver })
}
