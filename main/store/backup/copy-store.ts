// Copies between SQLite files that other processes may have open.
import { writeFile } from 'node:fs/promises'
import Sqlite from 'better-sqlite3'
import type { Progress } from '#shared/backups.ts'
import { LOCK_WAIT_MS, retryWhileBusy, withDatabase } from '../sqlite.ts'
import { storeBusy } from '../store-errors.ts'

const PAGES_PER_STEP = 1000

export type OnProgress = (progress: Progress) => void

export interface CopyOptions {
  onProgress?: OnProgress
  signal?: AbortSignal
}

/** Copies a store, as it is at one moment, into a new file that needs no journal. It takes no write lock. */
export async function copyStore(from: string, to: string, { onProgress, signal }: CopyOptions = {}): Promise<void> {
  await writeFile(to, '', { mode: 0o600, flag: 'wx' })
  const source = new Sqlite(from, { fileMustExist: true })
  try {
    // Without a snapshot to read from, every write by another process would start the copy again.
    source.exec('BEGIN; SELECT count(*) FROM sqlite_schema')
    await source.backup(to, {
      progress({ totalPages, remainingPages }) {
        onProgress?.({ done: totalPages - remainingPages, total: totalPages })
        signal?.throwIfAborted()
        return PAGES_PER_STEP
      },
    })
  } finally {
    source.close()
  }
  withDatabase(to, (copy) => copy.pragma('journal_mode = DELETE'))
}

/**
 * Replaces a store's contents in one transaction, so that processes that have it open simply see a change.
 * `underLock` runs first, inside that transaction: it can read the store's last state, and still change `from`.
 * If it fails, or `signal` is aborted before it ends, the store stays as it was.
 */
export async function overwriteStore(
  from: string,
  live: string,
  underLock: () => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  let running: Promise<void> | undefined
  let outcome: PromiseSettledResult<void> | undefined
  // SQLite takes the write lock in the first step and keeps it, so steps of no pages hold it while `underLock` runs.
  const progress = (): number => {
    running ??= Promise.allSettled([underLock()]).then(([settled]) => void (outcome = settled))
    if (!outcome) return 0
    if (outcome.status === 'rejected') throw outcome.reason
    signal?.throwIfAborted()
    return Infinity
  }
  const source = new Sqlite(from, { fileMustExist: true })
  const overwrite = async (): Promise<void> => {
    // The library reports a destination that is locked as a finished copy of no pages.
    if ((await source.backup(live, { progress })).totalPages === 0) throw storeBusy()
  }
  try {
    await retryWhileBusy(overwrite, LOCK_WAIT_MS, signal)
  } finally {
    await running
    source.close()
  }
}
