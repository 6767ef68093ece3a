import { existsSync } from 'node:fs'
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { BackupFile } from '#shared/backups.ts'
import type { OnProgress } from './copy-store.ts'
import { BACKUPS_FOLDER } from '../store-file.ts'
import { writeBackup } from './write-backup.ts'

const KEPT_MIGRATION_BACKUPS = 10
const BACKUP_NAME = /^(requested|migration|restore)-[\w.-]+\.db$/

const folderOf = (home: string): string => join(home, BACKUPS_FOLDER)

/** A path in the data folder's `backups`, labelled with the time unless a label is given. */
export async function backupPath(
  home: string,
  occasion: BackupFile['occasion'] | 'damaged',
  label?: string,
): Promise<string> {
  await mkdir(folderOf(home), { recursive: true, mode: 0o700 })
  return join(folderOf(home), `${occasion}-${label ?? new Date().toISOString().replaceAll(/[:.]/g, '-')}.db`)
}

export async function describeBackup(path: string, occasion: BackupFile['occasion']): Promise<BackupFile> {
  const { mtime, size } = await stat(path)
  return { path, occasion, created_at: mtime.toISOString(), bytes: size }
}

/** Newest first. */
export async function listBackups(home: string): Promise<BackupFile[]> {
  const names = existsSync(folderOf(home)) ? await readdir(folderOf(home)) : []
  const files = await Promise.all(
    names.flatMap((name) => {
      const occasion = BACKUP_NAME.exec(name)?.[1] as BackupFile['occasion'] | undefined
      return occasion ? [describeBackup(join(folderOf(home), name), occasion)] : []
    }),
  )
  return files.sort((a, b) => b.created_at.localeCompare(a.created_at))
}

/** The backup before the store leaves `version`. Each version has one, and the newest ten are kept. */
export async function backUpOnce(home: string, version: number | string, onProgress?: OnProgress): Promise<void> {
  const path = await backupPath(home, 'migration', `v${version}`)
  if (existsSync(path)) return
  try {
    await writeBackup(home, path, { onProgress })
  } catch (error) {
    // A process that got here first has the better copy, since it may have migrated since.
    if (!existsSync(path)) throw error
  }
  // The new one stays whatever its date, since the clock may be or have been wrong.
  const earlier = (await listBackups(home)).filter((file) => file.occasion === 'migration' && file.path !== path)
  for (const old of earlier.slice(KEPT_MIGRATION_BACKUPS - 1)) await rm(old.path, { force: true })
}

/** A restored store may be upgraded again, and then needs a backup of its own. The earlier ones stay, under new names. */
export async function retireMigrationBackups(home: string): Promise<void> {
  for (const { path, created_at } of await listBackups(home)) {
    if (/migration-v\d+\.db$/.test(path)) await rename(path, path.replace(/\.db$/, `-${Date.parse(created_at)}.db`))
  }
}
