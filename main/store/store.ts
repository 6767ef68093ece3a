import { statSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import { Kysely, sql } from 'kysely'
import type { Logger } from '#main/log/logger.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { connect, type OpenOptions } from './connect.ts'
import { dialectFor } from './dialect.ts'
import { versionReader } from './migrate.ts'
import type { Db, Tables } from './schema.ts'
import { STORE_FILE } from './store-file.ts'

export { STORE_FILE }

const WATCH_INTERVAL_MS = 250

export async function openStore(home: string, log: Logger, options: OpenOptions = {}): Promise<Store> {
  try {
    return new Store(await connect(join(home, STORE_FILE), MIGRATIONS, log, options))
  } catch (error) {
    throw error instanceof ModelbayError ? error : new ModelbayError('STORE_UNREADABLE', {}, { cause: error })
  }
}

/** One connection to the store that every Modelbay process shares. The queries are in the files named for tables. */
export class Store {
  readonly #sqlite: Database
  readonly #db: Db
  readonly #refuseIfNewer: () => void
  readonly #fileId: bigint | undefined
  #replaced = false
  readonly #watchers = new Set<NodeJS.Timeout>()

  constructor(sqlite: Database) {
    this.#sqlite = sqlite
    this.#fileId = fileIdOf(sqlite)
    this.#db = new Kysely<Tables>({ dialect: dialectFor(sqlite) })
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
   * Runs `change` in one transaction, holding the write lock of all processes. It must await nothing but queries on the
   * `db` that it is given: going back to the store would wait for this very transaction.
   */
  async write<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    try {
      return await this.#db.transaction().execute((db) => {
        this.#noticeReplacement()
        this.#refuseIfUnusable()
        return change(db)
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

  /** Calls back after another process has written. Returns the function that stops watching. */
  watch(onForeignWrite: () => void): () => void {
    let seen = this.#dataVersion()
    const timer = setInterval(() => {
      const current = this.#dataVersion()
      if (current === seen) return
      seen = current
      onForeignWrite()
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

  /** Moves when any other connection commits. Becoming unreadable counts as a change, so that windows find out. */
  #dataVersion(): unknown {
    try {
      return this.#noticeReplacement() ? null : this.#sqlite.pragma('data_version', { simple: true })
    } catch {
      return null
    }
  }
}

function fileIdOf({ name }: Database): bigint | undefined {
  return statSync(name, { bigint: true, throwIfNoEntry: false })?.ino
}

function asStoreError(error: unknown, code: 'STORE_UNREADABLE' | 'STORE_WRITE_FAILED'): unknown {
  if (!(error instanceof Sqlite.SqliteError)) return error
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(error.code)) return new ModelbayError('STORE_UNREADABLE', {}, { cause: error })
  return new ModelbayError(code, error.code.startsWith('SQLITE_BUSY') ? { reason: 'store_busy' } : {}, { cause: error })
}
