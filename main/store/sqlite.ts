// How every SQLite file is used. SQLite's own wait for a lock would stop the thread, and every stream with it, so a
// lock is tried without waiting, and tried again from a timer.
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite, { type Database, type Statement } from 'better-sqlite3'
import { isBusy } from './store-errors.ts'

export const LOCK_WAIT_MS = 10_000
const LOCK_POLL_MS = 5

/** Fails at once where `work` needs a lock that another connection holds. */
export function withoutWaiting<Result>(sqlite: Database, work: () => Result): Result {
  const usual = Number(sqlite.pragma('busy_timeout', { simple: true }))
  sqlite.pragma('busy_timeout = 0')
  try {
    return work()
  } finally {
    sqlite.pragma(`busy_timeout = ${usual}`)
  }
}

/** Always tries once. After `waitMs`, the last failure stands. */
export async function retryWhileBusy<Result>(
  attempt: () => Result | Promise<Result>,
  waitMs = LOCK_WAIT_MS,
  signal?: AbortSignal,
): Promise<Result> {
  const giveUpAt = performance.now() + waitMs
  for (; ; await sleep(LOCK_POLL_MS, undefined, { signal })) {
    try {
      return await attempt()
    } catch (error) {
      if (!isBusy(error) || performance.now() >= giveUpAt) throw error
    }
  }
}

/** Opens a file that exists, for as long as `work` runs. */
export function withDatabase<Result>(path: string, work: (sqlite: Database) => Result): Result {
  const sqlite = new Sqlite(path, { fileMustExist: true })
  try {
    return work(sqlite)
  } finally {
    sqlite.close()
  }
}

export function hasTable(sqlite: Database, name: string): boolean {
  return sqlite.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(name) !== undefined
}

export type Prepare = <Row>(sql: string) => Statement<unknown[], Row>

/** Prepares each statement once. A mode such as `raw` stays set, so a text must always be used in the same one. */
export function statementCache(sqlite: Database): Prepare {
  const statements = new Map<string, Statement>()
  return <Row>(sql: string) => {
    const statement = statements.get(sql) ?? sqlite.prepare(sql)
    statements.set(sql, statement)
    return statement as Statement<unknown[], Row>
  }
}
