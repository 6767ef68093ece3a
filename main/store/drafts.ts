// A draft is a private folder for files that are not finished. Its owner holds a lock inside it, which the system
// releases when the owner dies, so an abandoned draft is known without trusting a clock or a process id.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import { retryWhileBusy } from './sqlite.ts'
import { asStoreError } from './store-errors.ts'
import { BACKUPS_FOLDER } from './store-file.ts'

const LOCK_FILE = 'lock'
/** Appears once the lock is held. */
const CLAIM_FILE = 'claimed'
const UNCLAIMED_FOR_MS = 3_600_000

/** Narrow, since a draft may stand among the user's own files. */
const DRAFT_NAME = /^modelbay-[\da-f-]{36}\.draft$/
/** Also the drafts of single files, and those of earlier versions, which have no lock. */
const DRAFT_NAME_IN_DATA_FOLDER = /[.-]([\da-f-]{36}|\d+)\.draft(-journal|-wal|-shm)?$|^restoring-\w{6}$/

/** Gives `work` a new draft in `parent`, and deletes it afterwards. Drafts that were abandoned there go first. */
export async function withDraft<Result>(parent: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  await sweepDraftsIn(parent)
  const folder = join(parent, `modelbay-${randomUUID()}.draft`)
  await mkdir(folder, { mode: 0o700 })
  let lock: Database | undefined
  try {
    lock = takeLock(folder)
    await writeFile(join(folder, CLAIM_FILE), '')
    return await work(folder)
  } finally {
    lock?.close()
    // The work's outcome stands, and a later sweep tries again.
    await remove(folder).catch(() => {})
  }
}

/** Runs `work` while no other process, and no other work in this one, holds the lock of `folder`. */
export async function withLock<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  const lock = await retryWhileBusy(() => takeLock(folder)).catch((error: unknown) => {
    throw asStoreError(error, 'STORE_WRITE_FAILED')
  })
  return work().finally(() => lock.close())
}

export function sweepDraftsIn(parent: string): Promise<void> {
  return sweep(parent, DRAFT_NAME)
}

/** Deletes what killed processes have left in the data folder. */
export async function sweepDrafts(home: string): Promise<void> {
  await Promise.all([home, join(home, BACKUPS_FOLDER)].map((parent) => sweep(parent, DRAFT_NAME_IN_DATA_FOLDER)))
}

/** Never fails: another process may be sweeping too, or the disk may be read-only. */
async function sweep(parent: string, draftName: RegExp): Promise<void> {
  const names = await readdir(parent).catch((): string[] => [])
  const drafts = names.filter((name) => draftName.test(name)).map((name) => join(parent, name))
  await Promise.allSettled(drafts.map(removeIfAbandoned))
}

async function removeIfAbandoned(draft: string): Promise<void> {
  // Taking the lock throws while its owner lives.
  if (existsSync(join(draft, CLAIM_FILE))) takeLock(draft).close()
  else if (Date.now() - (await stat(draft)).mtimeMs < UNCLAIMED_FOR_MS) return
  await remove(draft)
}

/** Node has no file locks of its own, so this is SQLite's, on a database that stays empty. */
function takeLock(folder: string): Database {
  const lock = new Sqlite(join(folder, LOCK_FILE), { timeout: 0 })
  try {
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    throw error
  }
}

const remove = (draft: string): Promise<void> => rm(draft, { recursive: true, force: true })
