import { existsSync } from 'node:fs'
import { link, rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { ModelbayError } from '#shared/errors.ts'
import { embedCalls } from '../call-log/embedded.ts'
import { callLogIdOf, callLogOf, callLogPath } from '../call-log/file.ts'
import { withDraft } from '../drafts.ts'
import { withDatabase } from '../sqlite.ts'
import { asStoreError, storeBusy } from '../store-errors.ts'
import { BACKUPS_FOLDER, STORE_FILE } from '../store-file.ts'
import { encryptBackup, type Encryption, markAsBackup } from './backup-format.ts'
import { type CopyOptions, copyStore } from './copy-store.ts'
import { isIntact } from './examine.ts'

export interface BackupOptions extends CopyOptions {
  encryption?: Encryption
  /** Refuses to make a backup of a damaged store, which could never be restored. */
  mustBeIntact?: boolean
}

export const nameIsTaken = (): ModelbayError =>
  new ModelbayError('INPUT_INVALID', { field: 'path', reason: 'file_exists' })

/**
 * Backs up the store in `home`, which may be in use. The file appears whole or not at all, and replaces no other. A call
 * log that is damaged is left out, since the rest matters more.
 */
export async function writeBackup(
  home: string,
  target: string,
  options: BackupOptions = {},
): Promise<{ holdsCalls: boolean }> {
  const { encryption, mustBeIntact, signal } = options
  let holdsCalls = true

  async function snapshotIn(folder: string): Promise<string> {
    const database = join(folder, 'snapshot.draft')
    await copyStore(join(home, STORE_FILE), database, options)
    if (mustBeIntact && !isIntact(database)) throw new ModelbayError('STORE_UNREADABLE')
    holdsCalls = addCalls(home, database)
    return database
  }

  async function writeTarget(fill: (folder: string) => Promise<string>): Promise<void> {
    try {
      await withDraft(dirname(target), async (folder) => {
        const backup = await fill(folder)
        signal?.throwIfAborted()
        await publish(backup, target)
      })
    } catch (cause) {
      const error = asStoreError(cause, 'STORE_WRITE_FAILED')
      const cannotWrite = error instanceof ModelbayError && error.code === 'STORE_WRITE_FAILED'
      if (!cannotWrite || dirname(target) === join(home, BACKUPS_FOLDER)) throw error
      throw new ModelbayError('STORE_WRITE_FAILED', { field: 'path', reason: 'file_unwritable' }, { cause })
    }
  }

  if (!encryption) {
    await writeTarget(async (folder) => {
      const database = await snapshotIn(folder)
      await markAsBackup(database, signal)
      return database
    })
    return { holdsCalls }
  }
  // The snapshot can be read without the passphrase, so it never leaves the data folder.
  await withDraft(home, async (privateFolder) => {
    const database = await snapshotIn(privateFolder)
    await writeTarget(async (folder) => {
      const backup = join(folder, 'encrypted.draft')
      await encryptBackup(database, backup, encryption, signal)
      return backup
    })
  })
  return { holdsCalls }
}

function addCalls(home: string, snapshot: string): boolean {
  const id = withDatabase(snapshot, callLogIdOf)
  if (id === undefined) return true
  const callLog = callLogPath(home, id)
  const isEmbedded = embedCalls(snapshot, callLog)
  // A restore has replaced the store since the snapshot, and may have deleted this log before it was read.
  if (callLogOf(join(home, STORE_FILE)) !== callLog) throw storeBusy()
  return isEmbedded
}

/** Unlike a rename, a link never replaces. Some disks, such as most memory sticks, have no links. */
async function publish(backup: string, target: string): Promise<void> {
  try {
    await link(backup, target)
  } catch {
    if (existsSync(target)) throw nameIsTaken()
    await rename(backup, target)
  }
}
