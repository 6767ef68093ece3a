// Sealed turns that the gateway keeps between requests. Losing one costs a model its earlier reasoning, and nothing else.
import { join } from 'node:path'
import { DisposableFile } from './disposable-file.ts'
import { isBusy } from './store-errors.ts'

export const KEPT_TURNS_FILE = 'kept-turns.db'

const RETRY_MS = 50
const MAX_UNWRITTEN_TURNS = 1000

const SCHEMA = `
  CREATE TABLE turns (id INTEGER PRIMARY KEY, expires_at INTEGER NOT NULL, sealed TEXT NOT NULL) STRICT;
  CREATE INDEX turns_by_expiry ON turns (expires_at);
  CREATE TABLE calls (key TEXT PRIMARY KEY, turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE) STRICT, WITHOUT ROWID;
  CREATE INDEX calls_by_turn ON calls (turn_id);`

const FIND = 'SELECT sealed, expires_at FROM calls JOIN turns ON turns.id = turn_id WHERE key = ? AND expires_at > ?'

export interface SealedTurn {
  sealed: string
  expires_at: number
}

interface NewTurn {
  keys: readonly string[]
  turn: SealedTurn
}

/** The file appears with the first turn that is kept. */
export class KeptTurns {
  readonly #file: DisposableFile
  #unwritten: NewTurn[] = []
  #retryTimer: NodeJS.Timeout | undefined

  constructor(home: string) {
    this.#file = new DisposableFile(join(home, KEPT_TURNS_FILE), SCHEMA)
  }

  /** Any of `keys` finds the turn. While another process is writing, the turn is written a moment later. */
  add(keys: readonly string[], turn: SealedTurn): void {
    if (this.#unwritten.push({ keys, turn }) > MAX_UNWRITTEN_TURNS) this.#unwritten.shift()
    this.#write()
  }

  find(key: string): SealedTurn | undefined {
    return this.#file.read((prepare) => prepare<SealedTurn>(FIND).get(key, Date.now()))
  }

  /** While another process is writing, it leaves them for the next time. */
  deleteExpired(): void {
    unlessBusy(() =>
      this.#file.deleteExpired((prepare, now) => prepare('DELETE FROM turns WHERE expires_at <= ?').run(now).changes),
    )
  }

  close(): void {
    this.#writeOrDrop()
    clearTimeout(this.#retryTimer)
    this.#file.close()
  }

  #write(): void {
    clearTimeout(this.#retryTimer)
    if (this.#unwritten.length === 0) return
    const write = (): void =>
      this.#file.add((prepare) => {
        for (const { keys, turn } of this.#unwritten) {
          const added = prepare('INSERT INTO turns (expires_at, sealed) VALUES (@expires_at, @sealed)').run(turn)
          for (const key of keys) prepare('REPLACE INTO calls VALUES (?, ?)').run(key, added.lastInsertRowid)
        }
      })
    if (unlessBusy(write)) this.#unwritten = []
    else this.#retryTimer = setTimeout(() => this.#writeOrDrop(), RETRY_MS).unref()
  }

  /** For writes that have no caller to throw to. If the failure lasts, the next `add` throws it. */
  #writeOrDrop(): void {
    try {
      this.#write()
    } catch {
      this.#unwritten = []
    }
  }
}

/** False where another process holds the lock. */
function unlessBusy(write: () => unknown): boolean {
  try {
    write()
    return true
  } catch (error) {
    if (isBusy(error)) return false
    throw error
  }
}
