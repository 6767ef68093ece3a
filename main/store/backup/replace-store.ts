import { existsSync, linkSync, renameSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Database } from 'better-sqlite3'
import { callLogOf, connectToCallLog } from '../call-log/file.ts'
import { LOCK_WAIT_MS, retryWhileBusy } from '../sqlite.ts'
import { isDamage, obstacleOf } from '../store-errors.ts'
import { SQLITE_SUFFIXES, STORE_FILE } from '../store-file.ts'
import type { Store } from '../store.ts'
import { backupPath } from './backup-folder.ts'
import { type CopyOptions, copyStore, overwriteStore } from './copy-store.ts'
import { isIntact } from './examine.ts'
import { applyRevocations } from './revocations.ts'
import { writeBackup } from './write-backup.ts'

/** An open store in a draft of the data folder, with its call log beside it. */
export interface Replacement {
  file: string
  store: Store
}

/** Gives where the store that was replaced now is. Until the swap itself, `signal` stops it and nothing changes. */
export function replaceStore(home: string, replacement: Replacement, options: CopyOptions): Promise<string | null> {
  const replace = isIntact(join(home, STORE_FILE)) ? replaceIntact : replaceDamaged
  return replace(home, replacement, options)
}

async function replaceIntact(home: string, { file, store }: Replacement, options: CopyOptions): Promise<string> {
  const live = join(home, STORE_FILE)
  let kept = ''
  let oldCallLog: Database | undefined
  /**
   * The call log to delete: the new one if the swap fails, or else the old one, provided that the safety copy holds it.
   */
  const spare: { beforeSwap?: string; afterSwap?: string } = {}

  // Under both locks, so that every write and every revocation is in the safety copy or comes after the swap.
  async function keepPresentStore(): Promise<void> {
    oldCallLog = await lockCallLog(callLogOf(live), options.signal)
    const path = await backupPath(home, 'restore')
    const { holdsCalls } = await writeBackup(home, path, options)
    kept = path
    if (holdsCalls) spare.afterSwap = oldCallLog?.name
    await applyRevocations(home, store)
    spare.beforeSwap = bringCallLog(home, file)
  }
  try {
    await overwriteStore(file, live, keepPresentStore, options.signal).finally(() => oldCallLog?.close())
  } catch (error) {
    if (options.signal?.aborted || obstacleOf(error)) {
      // Nothing was replaced, and these files may be filling the disk.
      await Promise.all([kept, spare.beforeSwap].map(removeDatabase))
    }
    throw error
  }
  await removeDatabase(spare.afterSwap)
  return kept
}

/** SQLite cannot copy a damaged store, so its files are moved aside as they are. Its call log follows at the next start. */
async function replaceDamaged(
  home: string,
  { file, store }: Replacement,
  options: CopyOptions,
): Promise<string | null> {
  const [live, whole] = [join(home, STORE_FILE), `${file}.whole`]
  await applyRevocations(home, store)
  await copyStore(file, whole, options)
  const kept = await backupPath(home, 'damaged')
  options.signal?.throwIfAborted()

  bringCallLog(home, file)
  const exists = existsSync(live)
  // Linked rather than moved: if the name were free for a moment, a start would make an empty store.
  if (exists) linkSync(live, kept)
  for (const suffix of ['-shm', '-wal']) if (existsSync(live + suffix)) renameSync(live + suffix, kept + suffix)
  renameSync(whole, live)
  return exists ? kept : null
}

/** Gives the connection that holds the write lock. Nobody can write to a damaged log, so that needs none. */
function lockCallLog(path: string | undefined, signal?: AbortSignal): Promise<Database | undefined> {
  const lock = (): Database | undefined => {
    let sqlite: Database | undefined
    try {
      sqlite = path === undefined ? undefined : connectToCallLog(path)
      return sqlite?.exec('BEGIN IMMEDIATE')
    } catch (error) {
      sqlite?.close()
      if (isDamage(error)) return undefined
      throw error
    }
  }
  return retryWhileBusy(lock, LOCK_WAIT_MS, signal)
}

/** Moves the backup's call log into the data folder. Its name is new there, so nothing uses it until the swap. */
function bringCallLog(home: string, storeFile: string): string | undefined {
  const callLog = callLogOf(storeFile)
  if (callLog === undefined) return undefined
  const target = join(home, basename(callLog))
  renameSync(callLog, target)
  return target
}

/** Windows refuses while another process has the file open. A later start then sets it aside. */
async function removeDatabase(path: string | undefined): Promise<void> {
  if (path) await Promise.allSettled(SQLITE_SUFFIXES.map((suffix) => rm(path + suffix, { force: true })))
}
