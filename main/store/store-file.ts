// The names of the store's files in the data folder.
import { statSync } from 'node:fs'

export const STORE_FILE = 'modelbay.db'
export const BACKUPS_FOLDER = 'backups'
/** A database, and the files that SQLite keeps beside it while it is open. */
export const SQLITE_SUFFIXES = ['', '-wal', '-shm']

/** Differs once the path leads to another file. Undefined where it leads to none. */
export function fileIdOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true })
    return `${dev} ${ino}`
  } catch {
    return undefined
  }
}
