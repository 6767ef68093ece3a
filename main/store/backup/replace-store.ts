import { existsSync, linkSync, renameSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { backupPath } from './backup-folder.ts'
import { type CopyOptions, copyStore, overwriteStore } from './copy-store.ts'
import { isIntact } from './examine.ts'
import { applyRevocations } from './revocations.ts'
import { obstacleOf } from '../store-errors.ts'
import { STORE_FILE } from '../store-file.ts'
import type { Store } from '../store.ts'
import { writeBackup } from './write-backup.ts'

/** An open store in a draft of the data folder. */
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
  let kept = ''
  // Under the lock, so that every write is in the safety copy or comes after the swap, and so is every revocation.
  async function keepPresentStore(): Promise<void> {
    const path = await backupPath(home, 'restore')
    await writeBackup(home, path, options)
    kept = path
    await applyRevocations(home, store)
  }
  try {
    await overwriteStore(file, join(home, STORE_FILE), keepPresentStore, options.signal)
    return kept
  } catch (error) {
    // Nothing was replaced, and the copy may be taking the last of the room.
    if (kept && (options.signal?.aborted || obstacleOf(error))) await rm(kept, { force: true })
    throw error
  }
}

/** SQLite cannot copy a damaged store, so its files are moved aside as they are. */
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

  const exists = existsSync(live)
  // Linked rather than moved: if the name were free for a moment, a start would make an empty store.
  if (exists) linkSync(live, kept)
  for (const suffix of ['-shm', '-wal']) if (existsSync(live + suffix)) renameSync(live + suffix, kept + suffix)
  renameSync(whole, live)
  return exists ? kept : null
}
