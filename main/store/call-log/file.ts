// The call log is a SQLite file beside the store, so that its writes never contend with the store's. The store holds the
// file's id. Changing that id, in one transaction, is how a restore replaces both at once.
import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import type { Logger } from '#main/log/logger.ts'
import { ModelbayError } from '#shared/errors.ts'
import { createOnce } from '../create-once.ts'
import { hasTable, type Prepare, retryWhileBusy, statementCache, withDatabase, withoutWaiting } from '../sqlite.ts'
import { asStoreError, isDamage, isUnreadable, storeBusy } from '../store-errors.ts'
import { BACKUPS_FOLDER, fileIdOf, STORE_FILE } from '../store-file.ts'
import { type CallLogState, CREATE_CALL_TABLES, INSERT_FIRST_STATE } from './schema.ts'

const ID = /^[\da-f]{16}$/
const READ_ID = 'SELECT id FROM call_log_file'
const FILE_NAME = /^calls-([\da-f]{16})\.db(-wal|-shm)?$/

export const newCallLogId = (): string => randomBytes(8).toString('hex')
export const callLogPath = (folder: string, id: string): string => join(folder, `calls-${id}.db`)

/** Undefined where the calls are inside the store, as in a backup or an earlier format. */
export function callLogIdOf(store: Database): string | undefined {
  return hasTable(store, 'call_log_file') ? validId(store.prepare(READ_ID).pluck().get()) : undefined
}

function validId(id: unknown): string | undefined {
  // It may come from a backup, and goes into a path.
  return typeof id === 'string' && ID.test(id) ? id : undefined
}

/** The path of the call log beside a store's file. */
export function callLogOf(storeFile: string): string | undefined {
  const id = withDatabase(storeFile, callLogIdOf)
  return id && callLogPath(dirname(storeFile), id)
}

export function setCallLogId(store: Database, id: string | null): void {
  store.prepare('UPDATE call_log_file SET id = ?').run(id)
}

/** Makes the file if it is missing. The connection never waits for a lock. */
export function connectToCallLog(path: string): Database {
  if (!existsSync(path)) {
    // The file may also have appeared just now, with its journal.
    if (existsSync(`${path}-wal`) && !existsSync(path)) throw damaged()
    createOnce(path, (draftPath) => withDatabase(draftPath, createEmptyCallLog))
  }
  const sqlite = new Sqlite(path, { fileMustExist: true, timeout: 0 })
  try {
    // A power cut may undo the last writes, but cannot damage the file.
    sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON')
    sqlite.prepare('SELECT model_error, call_id, figures FROM call_sources, call_requests, call_rollups')
    return sqlite
  } catch (error) {
    sqlite.close()
    throw isUnreadable(error) ? damaged(error) : error
  }
}

export function createEmptyCallLog(sqlite: Database): void {
  sqlite.exec(`BEGIN; ${CREATE_CALL_TABLES} ${INSERT_FIRST_STATE}; COMMIT; PRAGMA journal_mode = WAL`)
}

/**
 * Moves to `backups` each call log that the store does not name: a damaged one, or that of a store which was replaced
 * by hand or by an earlier version. It never fails, since the next start tries again.
 */
export function setAsideUnusedCallLogs(store: Database): void {
  const home = dirname(store.name)
  const unused = (): string[] => {
    const id = callLogIdOf(store)
    return readdirSync(home).filter((name) => FILE_NAME.test(name) && FILE_NAME.exec(name)?.[1] !== id)
  }
  // Under the lock, since a restore that holds it has put its call log here before the store names it.
  const move = store.transaction(() => {
    mkdirSync(join(home, BACKUPS_FOLDER), { recursive: true, mode: 0o700 })
    for (const name of unused()) renameSync(join(home, name), join(home, BACKUPS_FOLDER, name))
  })
  try {
    if (unused().length > 0) withoutWaiting(store, () => move.immediate())
  } catch {
    // The store is locked, or the disk is read-only.
  }
}

export type NamedTable = 'model_configs' | 'providers' | 'routes'

/** What a transaction on the call log works with. */
export interface CallLogTransaction {
  prepare: Prepare
  state: CallLogState
  /** The `log_key` of each workspace, by name. */
  workspaceKeys: Map<string, string>
  /** The present names of those that still exist, by id. */
  namesIn: (table: NamedTable, ids: string[]) => Map<string, string>
}

interface Connection {
  id: string
  fileId: string | undefined
  sqlite: Database
  prepare: Prepare
}

/** One thread's connection to whichever call log the store names. A damaged log is set aside, and a new one begun. */
export class CallLogFile {
  readonly home: string
  readonly #log: Logger
  #store: { sqlite: Database; prepare: Prepare } | undefined
  #connection: Connection | undefined

  constructor(home: string, log: Logger) {
    this.home = home
    this.#log = log
  }

  read<Result>(query: (transaction: CallLogTransaction) => Result): Promise<Result> {
    return retryWhileBusy(() => this.#transact('deferred', query))
  }

  write<Result>(change: (transaction: CallLogTransaction) => Result, waitMs?: number): Promise<Result> {
    return retryWhileBusy(() => this.#transact('immediate', change), waitMs)
  }

  /** Changes when another connection writes. Undefined while the file cannot be read. */
  version(): string | undefined {
    try {
      const { id, prepare } = this.#connect(this.#currentId())
      return `${id} ${prepare<number>('PRAGMA data_version').pluck().get()}`
    } catch {
      return undefined
    }
  }

  close(): void {
    this.#disconnect()
    this.#store?.sqlite.close()
    this.#store = undefined
  }

  #transact<Result>(mode: 'deferred' | 'immediate', work: (transaction: CallLogTransaction) => Result): Result {
    const attempt = (id: string): Result => {
      const { sqlite, prepare } = this.#connect(id)
      const transaction = sqlite.transaction(() => {
        const state = prepare<CallLogState>('SELECT * FROM call_log_state').get()
        if (!state) throw damaged()
        // A restore holds this lock until it has swapped, so a write that passes here is in its safety copy or after it.
        if (this.#currentId() !== id) throw storeBusy()
        return work({ prepare, state, workspaceKeys: this.#workspaceKeys(), namesIn: this.#namesIn })
      })
      return transaction[mode]()
    }
    try {
      const id = this.#currentId()
      try {
        return attempt(id)
      } catch (error) {
        if (!isDamage(error)) throw error
        return attempt(this.#startNewLog(id, error))
      }
    } catch (error) {
      throw asStoreError(error, 'STORE_WRITE_FAILED')
    }
  }

  #connect(id: string): Connection {
    const path = callLogPath(this.home, id)
    if (this.#connection?.id === id && this.#connection.fileId === fileIdOf(path)) return this.#connection
    this.#disconnect()
    const sqlite = connectToCallLog(path)
    return (this.#connection = { id, fileId: fileIdOf(path), sqlite, prepare: statementCache(sqlite) })
  }

  #disconnect(): void {
    this.#connection?.sqlite.close()
    this.#connection = undefined
  }

  /** Gives the new log's id. Another process may have begun one first. */
  #startNewLog(damagedId: string, error: unknown): string {
    this.#disconnect()
    this.#onStore((store) => {
      const { changes } = store.prepare('UPDATE call_log_file SET id = ? WHERE id = ?').run(newCallLogId(), damagedId)
      if (changes > 0) this.#log.error({ error }, 'The call log was damaged, and a new one was begun')
      setAsideUnusedCallLogs(store)
    })
    return this.#currentId()
  }

  #currentId(): string {
    const id = validId(this.#onStore((_, prepare) => prepare(READ_ID).pluck().get()))
    if (id === undefined) throw new ModelbayError('STORE_UNREADABLE', { reason: 'store_replaced' })
    return id
  }

  #workspaceKeys(): Map<string, string> {
    const query = 'SELECT id, log_key FROM workspaces'
    return new Map(this.#onStore((_, prepare) => prepare<[string, string]>(query).raw().all()))
  }

  readonly #namesIn: CallLogTransaction['namesIn'] = (table, ids) => {
    const query = `SELECT id, name FROM ${table} WHERE id IN (SELECT value FROM json_each(?))`
    return new Map(this.#onStore((_, prepare) => prepare<[string, string]>(query).raw().all(JSON.stringify(ids))))
  }

  /** Converts errors at once, so that damage to the store is never taken for damage to the call log. */
  #onStore<Result>(work: (store: Database, prepare: Prepare) => Result): Result {
    try {
      if (!this.#store) {
        const sqlite = new Sqlite(join(this.home, STORE_FILE), { fileMustExist: true, timeout: 0 })
        this.#store = { sqlite, prepare: statementCache(sqlite) }
      }
      return work(this.#store.sqlite, this.#store.prepare)
    } catch (error) {
      throw asStoreError(error, 'STORE_UNREADABLE')
    }
  }
}

function damaged(cause?: unknown): Error {
  return Object.assign(new Sqlite.SqliteError('The call log is damaged', 'SQLITE_CORRUPT'), { cause })
}
