import { randomUUID } from 'node:crypto'
import { rename, rm, writeFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite, { type Database } from 'better-sqlite3'
import type { Progress } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'

const PAGES_PER_STEP = 1000
const BUSY_RETRIES = 200
const BUSY_PAUSE_MS = 50

export type OnProgress = (progress: Progress) => void

export interface CopyOptions {
  onProgress?: OnProgress
  signal?: AbortSignal
  /** Changes the copy before it appears. */
  amend?: (copy: Database) => void
}

/** Copies a store that is in use. It takes no write lock, and the copy is one file that appears whole or not at all. */
export async function copyStore(from: string, to: string, { amend, ...watching }: CopyOptions = {}): Promise<void> {
  const draft = `${to}.${randomUUID()}.draft`
  try {
    await writeFile(draft, '', { mode: 0o600, flag: 'wx' })
    await transfer(from, draft, PAGES_PER_STEP, watching)
    const copy = new Sqlite(draft)
    try {
      copy.pragma('journal_mode = DELETE')
      copy.pragma('secure_delete = ON')
      amend?.(copy)
    } finally {
      copy.close()
    }
    await rename(draft, to)
  } finally {
    await rm(draft, { force: true })
  }
}

/** Replaces a store's contents in one transaction, so that processes that have it open simply see a change. */
export function overwriteStore(from: string, live: string): Promise<void> {
  return transfer(from, live, Infinity)
}

async function transfer(
  from: string,
  to: string,
  pagesPerStep: number,
  { onProgress, signal }: CopyOptions = {},
): Promise<void> {
  const source = new Sqlite(from, { fileMustExist: true })
  const progress = ({ totalPages, remainingPages }: Sqlite.BackupMetadata): number => {
    onProgress?.({ done: totalPages - remainingPages, total: totalPages })
    signal?.throwIfAborted()
    return pagesPerStep
  }
  try {
    // Without a snapshot to read from, every write by another process would start the copy again.
    source.exec('BEGIN; SELECT count(*) FROM sqlite_schema')
    // The library reports a destination that is locked as a finished copy of no pages.
    for (let tries = 0; (await source.backup(to, { progress })).totalPages === 0; tries++) {
      if (tries === BUSY_RETRIES) throw new ModelbayError('STORE_WRITE_FAILED', { reason: 'store_busy' })
      await sleep(BUSY_PAUSE_MS)
    }
  } finally {
    source.close()
  }
}
