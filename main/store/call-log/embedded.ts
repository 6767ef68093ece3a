// Calls inside a store's own file. That is how formats 4 to 7 kept them, and how a backup carries them. Opening such a
// store moves them out, so a migration and a restore are the same work.
import { existsSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Database } from 'better-sqlite3'
import type { Logger } from '#main/log/logger.ts'
import { withDraft } from '../drafts.ts'
import { hasTable, withDatabase } from '../sqlite.ts'
import { isUnreadable } from '../store-errors.ts'
import { callLogIdOf, callLogPath, createEmptyCallLog, newCallLogId, setCallLogId } from './file.ts'
import { CALL_TABLES, CREATE_CALL_TABLES, INSERT_FIRST_STATE } from './schema.ts'

const DROP_CALL_TABLES = CALL_TABLES.map((table) => `DROP TABLE IF EXISTS main.${table}`).join('; ')
/** Below this share of the store, the room that the calls took is left for the store to grow into. */
const SHARE_WORTH_A_VACUUM = 0.1

/**
 * Puts a call log into a private copy of its store. A log that does not exist has no calls. Gives false, and changes
 * nothing, where the log is damaged or of a later format.
 */
export function embedCalls(storeCopy: string, callLog: string | undefined): boolean {
  return withDatabase(storeCopy, (sqlite) => {
    const exists = callLog !== undefined && existsSync(callLog)
    try {
      if (exists) sqlite.prepare('ATTACH ? AS source').run(callLog)
      if (exists && sqlite.pragma('source.quick_check', { simple: true }) !== 'ok') return false
      sqlite.transaction(() => {
        sqlite.exec(`${DROP_CALL_TABLES}; ${CREATE_CALL_TABLES}`)
        sqlite.exec(exists ? copyStatements(sqlite) : INSERT_FIRST_STATE)
        setCallLogId(sqlite, null)
      })()
      return true
    } catch (error) {
      if (isUnreadable(error)) return false
      throw error
    }
  })
}

/** For a store that has just been made, whose call tables are empty. The file appears on first use. */
export function startWithoutCalls(store: Database): void {
  store.transaction(() => setCallLogId(store.exec(DROP_CALL_TABLES), newCallLogId()))()
}

/**
 * Moves a store's calls to a file of their own. No process writes to these tables once the store has format 8, so they
 * are copied without the write lock. Storing the copy's id is the commit point: until then the next start begins
 * again, and afterwards it only finishes deleting the tables.
 */
export async function moveCallsOut(store: Database, log: Logger): Promise<void> {
  const home = dirname(store.name)
  if (callLogIdOf(store) === undefined) {
    await withDraft(home, async (folder) => {
      const copy = join(folder, 'calls.db')
      await copyCalls(store.name, copy, log)
      const adopt = store.transaction(() => {
        // Another process that started at the same time has been faster.
        if (callLogIdOf(store) !== undefined) return
        const id = newCallLogId()
        renameSync(copy, callLogPath(home, id))
        setCallLogId(store, id)
      })
      adopt.immediate()
    })
  }
  try {
    if (hasTable(store, 'call_log_state')) dropCallTables(store)
  } catch (error) {
    log.warn({ error }, 'The calls were moved, but their old tables could not be deleted yet')
  }
}

async function copyCalls(store: string, copy: string, log: Logger): Promise<void> {
  const { upgradeEarlierCalls } = await import('./earlier-calls.ts')
  writeFileSync(copy, '', { mode: 0o600 })
  withDatabase(copy, (sqlite) => {
    sqlite.prepare('ATTACH ? AS source').run(store)
    const fill = sqlite.transaction(() => {
      const isMoved = sqlite.prepare('SELECT id IS NOT NULL FROM source.call_log_file').pluck().get()
      sqlite.exec(CREATE_CALL_TABLES)
      sqlite.exec(isMoved ? INSERT_FIRST_STATE : copyStatements(sqlite))
      upgradeEarlierCalls(sqlite)
    })
    try {
      fill()
      sqlite.pragma('main.journal_mode = WAL')
    } catch (error) {
      if (!isUnreadable(error)) throw error
      log.error({ error }, 'The calls in the store were damaged, and a new call log was begun')
      createEmptyCallLog(sqlite.exec('DETACH source'))
    }
  })
}

/** Fills in the columns that an earlier format lacks. `ALTER TABLE` would check every row under the write lock. */
function copyStatements(sqlite: Database): string {
  const width = sqlite.prepare<string[], number>('SELECT count(*) FROM pragma_table_info(?, ?)').pluck()
  return CALL_TABLES.map((table) => {
    const missing = (width.get(table, 'main') ?? 0) - (width.get(table, 'source') ?? 0)
    return `INSERT INTO main.${table} SELECT *${', NULL'.repeat(Math.max(0, missing))} FROM source.${table}`
  }).join('; ')
}

/** Each statement takes the write lock anew. `call_log_state` goes last, as the sign that there is work left. */
function dropCallTables(store: Database): void {
  const callLog = callLogPath(dirname(store.name), callLogIdOf(store) ?? '')
  const callBytes = statSync(callLog, { throwIfNoEntry: false })?.size ?? 0
  if (callBytes > SHARE_WORTH_A_VACUUM * statSync(store.name).size) {
    // Overwriting the freed pages would take seconds, and the vacuum cuts them off anyway.
    store.pragma('secure_delete = OFF')
    try {
      store.exec('DROP TABLE IF EXISTS call_requests; DROP TABLE IF EXISTS call_rollups')
      store.exec('VACUUM')
    } finally {
      store.pragma('secure_delete = ON')
    }
  }
  store.exec(DROP_CALL_TABLES)
  // Gives the room back to the disk now, without locking writers out as a full checkpoint would.
  store.pragma('wal_checkpoint(PASSIVE)')
}
