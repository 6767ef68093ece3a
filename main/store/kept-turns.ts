// Sealed turns that the gateway keeps between requests. They have a file of their own, which no backup copies and
// which can be thrown away: losing a turn costs a model its earlier reasoning, and nothing else.
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite, { type Database, type Statement } from 'better-sqlite3'
import { DAY, floorTo } from './call-log/spans.ts'
import { createOnce } from './create-once.ts'
import { trustedTime } from './trusted-time.ts'

export const KEPT_TURNS_FILE = 'kept-turns.db'

/** Short, since every stream of this process waits too. */
const LOCK_WAIT_MS = 1000

const SCHEMA = `
  CREATE TABLE turns (id INTEGER PRIMARY KEY, expires_at INTEGER NOT NULL, sealed TEXT NOT NULL) STRICT;
  CREATE INDEX turns_by_expiry ON turns (expires_at);
  CREATE TABLE calls (key TEXT PRIMARY KEY, turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE) STRICT, WITHOUT ROWID;
  CREATE INDEX calls_by_turn ON calls (turn_id);`

export interface SealedTurn {
  sealed: string
  expires_at: number
}

interface Connection {
  sqlite: Database
  find: Statement<[key: string, now: number], SealedTurn>
  add: (keys: readonly string[], turn: SealedTurn) => void
}

/** The file appears with the first turn that is kept. */
export class KeptTurns {
  readonly #path: string
  #connection: Connection | undefined

  constructor(home: string) {
    this.#path = join(home, KEPT_TURNS_FILE)
  }

  /** Any of `keys` finds the turn. */
  add(keys: readonly string[], turn: SealedTurn): void {
    const write = (): true | undefined => {
      if (!this.#connection && !existsSync(this.#path)) create(this.#path)
      return this.#use(({ add }) => {
        add(keys, turn)
        return true
      })
    }
    // A damaged file is gone after the first try.
    if (!write()) write()
  }

  find(key: string): SealedTurn | undefined {
    return this.#use(({ find }) => find.get(key, Date.now()))
  }

  deleteExpired(): void {
    this.#use(({ sqlite }) => {
      const now = sqlite.transaction(timeToDeleteBy).immediate(sqlite)
      const { changes } = sqlite.prepare('DELETE FROM turns WHERE expires_at <= ?').run(now)
      if (changes > 0) sqlite.pragma('wal_checkpoint(TRUNCATE)')
    })
  }

  close(): void {
    this.#connection?.sqlite.close()
    this.#connection = undefined
  }

  /** Undefined where there is no file, or a damaged one, which is then deleted. */
  #use<Result>(work: (connection: Connection) => Result): Result | undefined {
    if (!this.#connection && !existsSync(this.#path)) return undefined
    try {
      return work((this.#connection ??= connect(this.#path)))
    } catch (error) {
      // The plain error is what a missing table gives.
      if (!(error instanceof Sqlite.SqliteError && /^SQLITE_(CORRUPT|NOTADB|ERROR$)/.test(error.code))) throw error
      this.close()
      for (const suffix of ['-wal', '-shm', '']) rmSync(this.#path + suffix, { force: true })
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
    const draft = new Sqlite(draftPath)
    try {
      draft.exec(`${SCHEMA} PRAGMA journal_mode = WAL`)
    } finally {
      draft.close()
    }
  })
}

function connect(path: string): Connection {
  const sqlite = new Sqlite(path, { fileMustExist: true, timeout: LOCK_WAIT_MS })
  try {
    sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON')
    // Not in the schema, since an earlier version may have made the file.
    sqlite.exec('CREATE TABLE IF NOT EXISTS days_of_use (day INTEGER PRIMARY KEY) STRICT')
    const noteDay = sqlite.prepare('INSERT OR IGNORE INTO days_of_use VALUES (?)')
    const addTurn = sqlite.prepare('INSERT INTO turns (expires_at, sealed) VALUES (@expires_at, @sealed)')
    const addCall = sqlite.prepare('INSERT INTO calls VALUES (?, ?)')
    return {
      sqlite,
      find: sqlite.prepare(
        'SELECT sealed, expires_at FROM calls JOIN turns ON turns.id = turn_id WHERE key = ? AND expires_at > ?',
      ),
      add: sqlite.transaction((keys: readonly string[], turn: SealedTurn) => {
        noteDay.run(floorTo(Date.now(), DAY))
        const { lastInsertRowid } = addTurn.run(turn)
        for (const key of keys) addCall.run(key, lastInsertRowid)
      }),
    }
  } catch (error) {
    sqlite.close()
    throw error
  }
}
