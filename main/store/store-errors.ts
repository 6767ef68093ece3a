// What a failure of SQLite or of the file system means to the user. A lock or a full disk is never reported as damage.
import Sqlite from 'better-sqlite3'
import { type ErrorDetails, ModelbayError } from '#shared/errors.ts'

const OBSTACLES: [code: RegExp, details: ErrorDetails][] = [
  [/^SQLITE_BUSY/, { reason: 'store_busy' }],
  [/^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/, { reason: 'disk_full' }],
  [/^(EROFS|EACCES|EPERM|SQLITE_PERM|SQLITE_READONLY)/, { reason: 'disk_read_only' }],
  // SQLite does not pass on what the system said. A read that fails is left out, since that is a loss of data.
  [/^SQLITE_(CANTOPEN|IOERR(?!_READ|_SHORT_READ|_CORRUPTFS|_DATA))/, { reason: 'disk_unusable' }],
]

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}

export const storeBusy = (): ModelbayError => new ModelbayError('STORE_WRITE_FAILED', { reason: 'store_busy' })

export function isBusy(error: unknown): boolean {
  return (
    codeOf(error).startsWith('SQLITE_BUSY') || (error instanceof ModelbayError && error.details.reason === 'store_busy')
  )
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error))
}

/** Damage, or the plain error that a missing table or column gives. */
export function isUnreadable(error: unknown): boolean {
  return isDamage(error) || codeOf(error) === 'SQLITE_ERROR'
}

/** The error for a lock, a full disk or missing permissions, none of which harms the data. Otherwise undefined. */
export function obstacleOf(cause: unknown): ModelbayError | undefined {
  const details = OBSTACLES.find(([code]) => code.test(codeOf(cause)))?.[1]
  return details && new ModelbayError('STORE_WRITE_FAILED', details, { cause })
}

/** An error that is neither SQLite's nor the file system's is given back as it is. */
export function asStoreError(cause: unknown, otherwise: 'STORE_UNREADABLE' | 'STORE_WRITE_FAILED'): unknown {
  if (!(cause instanceof Sqlite.SqliteError || (cause instanceof Error && 'syscall' in cause))) return cause
  return obstacleOf(cause) ?? new ModelbayError(isDamage(cause) ? 'STORE_UNREADABLE' : otherwise, {}, { cause })
}
