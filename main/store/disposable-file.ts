// A SQLite file beside the store for what the gateway keeps for some days. No backup copies it, and it can be thrown away.
import { existsSync, rmSync } from 'node:fs'
import Sqlite, { type Database } from 'better-sqlite3'
import { DAY, floorTo } from './call-log/spans.ts'
import { createOnce } from './create-once.ts'
import { type Prepare, statementCache, withDatabase, withoutWaiting } from './sqlite.ts'
import { isUnreadable } from './store-errors.ts'
import { SQLITE_SUFFIXES } from './store-file.ts'
import { trustedTime } from './trusted-time.ts'

/** A read meets a lock only for the moment in which another process closes the file. Writes never wait. */
const READ_WAIT_MS = 20

export const BYTES_IN_USE =
  'SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size'

type Work<Result> = (prepare: Prepare) => Result

interface Connection {
  sqlite: Database
  prepare: Prepare
}

/** The file appears with the first `add`. Where it is missing, or damaged and then deleted, work gives undefined. */
export class DisposableFile {
  readonly #path: string
  readonly #schema: string
  #connection: Connection | undefined

  constructor(path: string, schema: string) {
    this.#path = path
    this.#schema = schema
  }

  read<Result>(work: Work<Result>): Result | undefined {
    return this.#use(({ sqlite, prepare }) => sqlite.transaction(work)(prepare))
  }

  /** Throws at once while another connection is writing. */
  write<Result>(work: Work<Result>): Result | undefined {
    return this.#use(({ sqlite, prepare }) => withoutWaiting(sqlite, () => sqlite.transaction(work).immediate(prepare)))
  }

  /** As `write`, but makes the file if need be. */
  add(work: Work<void>): void {
    const attempt = (): true | undefined => {
      if (!this.#connection && !existsSync(this.#path)) this.#create()
      return this.write((prepare) => {
        prepare('INSERT OR IGNORE INTO days_of_use VALUES (?)').run(floorTo(Date.now(), DAY))
        work(prepare)
        return true
      })
    }
    // A damaged file is gone after the first try.
    if (!attempt()) attempt()
  }

  /** `work` deletes what had expired by `now`, and says how much. Today is noted as a day of use. */
  deleteExpired(work: (prepare: Prepare, now: number) => number): number {
    const deleted = this.write((prepare) => {
      const usedAt = prepare<number>('DELETE FROM days_of_use RETURNING day').pluck().all()
      const { now, days } = trustedTime(Date.now(), usedAt)
      prepare('INSERT INTO days_of_use SELECT value FROM json_each(?)').run(JSON.stringify(days))
      return work(prepare, now)
    })
    const shrink = 'PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)'
    if (deleted) this.#use(({ sqlite }) => withoutWaiting(sqlite, () => sqlite.exec(shrink)))
    return deleted ?? 0
  }

  close(): void {
    this.#connection?.sqlite.close()
    this.#connection = undefined
  }

  #create(): void {
    createOnce(this.#path, (draftPath) => {
      withDatabase(draftPath, (draft) => draft.exec(`${this.#schema} PRAGMA journal_mode = WAL`))
    })
  }

  #use<Result>(work: (connection: Connection) => Result): Result | undefined {
    if (!this.#connection && !existsSync(this.#path)) return undefined
    try {
      return work((this.#connection ??= connect(this.#path)))
    } catch (error) {
      if (!isUnreadable(error)) throw error
      this.close()
      for (const suffix of SQLITE_SUFFIXES.toReversed()) rmSync(this.#path + suffix, { force: true })
      return undefined
    }
  }
}

function connect(path: string): Connection {
  const sqlite = new Sqlite(path, { fileMustExist: true, timeout: READ_WAIT_MS })
  try {
    sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON')
    // Not in the schema, since an earlier version may have made the file.
    sqlite.exec('CREATE TABLE IF NOT EXISTS days_of_use (day INTEGER PRIMARY KEY) STRICT')
    return { sqlite, prepare: statementCache(sqlite) }
  } catch (error) {
    sqlite.close()
    throw error
  }
}
