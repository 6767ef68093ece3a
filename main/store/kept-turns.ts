// Sealed turns that the gateway keeps between requests. They have a file of their own, which no backup copies and
// which can be thrown away: losing a turn costs a model its earlier reasoning, and nothing else.
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite, { type Database, type Statement } from 'better-sqlite3'
import { DAY, floorTo } from './call-log/spans.ts'
import { createOnce } from './create-once.ts'
import { withDatabase, withoutWaiting } from './sqlite.ts'
import { isBusy, isUnreadable } from './store-errors.ts'
import { SQLITE_SUFFIXES } from './store-file.ts'
import { trustedTime } from './trusted-time.ts'

export const KEPT_TURNS_FILE = 'kept-turns.db'

/** A read meets a lock only for the moment in which another process closes the file. Writes never wait. */
const READ_WAIT_MS = 20
const RETRY_MS = 50
const MAX_UNWRITTEN_TURNS = 1000

const SCHEMA = `
  CREATE TABLE turns (id INTEGER PRIMARY KEY, expires_at INTEGER NOT NULL, sealed TEXT NOT NULL) STRICT;
  CREATE INDEX turns_by_expiry ON turns (expires_at);
  CREATE TABLE calls (key TEXT PRIMARY KEY, turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE) STRICT, WITHOUT ROWID;
  CREATE INDEX calls_by_turn ON calls (turn_id);`

export interface SealedTurn {
  sealed: string
  expires_at: number
}

interface NewTurn {
  keys: readonly string[]
  turn: SealedTurn
}

interface Connection {
  sqlite: Database
  find: Statement<[key: string, now: number], SealedTurn>
  add: (turns: NewTurn[]) => void
}

/** The file appears with the first turn that is kept. */
export class KeptTurns {
  readonly #path: string
  #connection: Connection | undefined
  #unwritten: NewTurn[] = []
  #retryTimer: NodeJS.Timeout | undefined

  constructor(home: string) {
    this.#path = join(home, KEPT_TURNS_FILE)
  }

  /** Any of `keys` finds the turn. While another process is writing, the turn is written a moment later. */
  add(keys: readonly string[], turn: SealedTurn): void {
    if (this.#unwritten.push({ keys, turn }) > MAX_UNWRITTEN_TURNS) this.#unwritten.shift()
    this.#write()
  }

  find(key: string): SealedTurn | undefined {
    return this.#use(({ find }) => find.get(key, Date.now()))
  }

  /** While another process is writing, it leaves them for the next time. */
  deleteExpired(): void {
    this.#tryWrite(({ sqlite }) => {
      const now = sqlite.transaction(timeToDeleteBy).immediate(sqlite)
      const { changes } = sqlite.prepare('DELETE FROM turns WHERE expires_at <= ?').run(now)
      if (changes > 0) sqlite.pragma('wal_checkpoint(TRUNCATE)')
    })
  }

  close(): void {
    this.#writeOrDrop()
    clearTimeout(this.#retryTimer)
    this.#disconnect()
  }

  #write(): void {
    clearTimeout(this.#retryTimer)
    if (this.#unwritten.length === 0) return
    const write = (): boolean => {
      if (!this.#connection && !existsSync(this.#path)) create(this.#path)
      return this.#tryWrite(({ add }) => add(this.#unwritten))
    }
    // A damaged file is gone after the first try.
    if (write() || write()) this.#unwritten = []
    else this.#retryTimer = setTimeout(() => this.#writeOrDrop(), RETRY_MS).unref()
  }

  /** For when no caller is there to hear of a failure. The next `add` reports it, if it lasts. */
  #writeOrDrop(): void {
    try {
      this.#write()
    } catch {
      this.#unwritten = []
    }
  }

  /** False where the file is locked, missing or damaged. */
  #tryWrite(work: (connection: Connection) => void): boolean {
    try {
      const write = (connection: Connection): true => {
        withoutWaiting(connection.sqlite, () => work(connection))
        return true
      }
      return this.#use(write) ?? false
    } catch (error) {
      if (isBusy(error)) return false
      throw error
    }
  }

  #disconnect(): void {
    this.#connection?.sqlite.close()
    this.#connection = undefined
  }

  /** Undefined where there is no file, or a damaged one, which is then deleted. */
  #use<Result>(work: (connection: Connection) => Result): Result | undefined {
    if (!this.#connection && !existsSync(this.#path)) return undefined
    try {
      return work((this.#connection ??= connect(this.#path)))
    } catch (error) {
      if (!isUnreadable(error)) throw error
      this.#disconnect()
      for (const suffix of SQLITE_SUFFIXES.toReversed()) rmSync(this.#path + suffix, { force: true })
      return undefined
    }
  }
}

/** Also notes today as a day of use. */
function timeToDeleteBy(sqlite: Database): number {
  const usedAt = sqlite.prepare<[], number>('DELETE FROM days_of_use RETURNING day').pluck().all()
  const { now, days } = trustedTime(Date.now(), usedAt)
  sqlite.prepare('INSERT INTO days_of_use SELECT value FROM json_each(?)').run(JSON.stringify(days))
  return now
}

function create(path: string): void {
  createOnce(path, (draftPath) => {
    withDatabase(draftPath, (draft) => draft.exec(`${SCHEMA} PRAGMA journal_mode = WAL`))
  })
}

function connect(path: string): Connection {
  const sqlite = new Sqlite(path, { fileMustExist: true, timeout: READ_WAIT_MS })
  try {
    sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON')
    // Not in the schema, since an earlier version may have made the file.
    sqlite.exec('CREATE TABLE IF NOT EXISTS days_of_use (day INTEGER PRIMARY KEY) STRICT')
    const noteDay = sqlite.prepare('INSERT OR IGNORE INTO days_of_use VALUES (?)')
    const addTurn = sqlite.prepare('INSERT INTO turns (expires_at, sealed) VALUES (@expires_at, @sealed)')
    const addCall = sqlite.prepare('REPLACE INTO calls VALUES (?, ?)')
    return {
      sqlite,
      find: sqlite.prepare(
        'SELECT sealed, expires_at FROM calls JOIN turns ON turns.id = turn_id WHERE key = ? AND expires_at > ?',
      ),
      add: sqlite.transaction((turns: NewTurn[]) => {
        noteDay.run(floorTo(Date.now(), DAY))
        for (const { keys, turn } of turns) {
          const { lastInsertRowid } = addTurn.run(turn)
          for (const key of keys) addCall.run(key, lastInsertRowid)
        }
      }),
    }
  } catch (error) {
    sqlite.close()
    throw error
  }
}
