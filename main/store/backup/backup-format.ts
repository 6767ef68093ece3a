// The bytes of a backup. Both kinds end with the SHA-256 of everything before it.
//
//   Plain:      a SQLite database, then one more page, which SQLite and earlier versions ignore.
//   Encrypted:  a title line, a line with the keys under the passphrase, the database under AES-256-GCM, and its tag.
//
// The database is the store, with the call log's tables inside it. Earlier versions' backups, and stores copied out of
// a data folder, are SQLite databases with nothing added.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto'
import { createReadStream, createWriteStream } from 'node:fs'
import { appendFile, open, stat, truncate } from 'node:fs/promises'
import type { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { unwrapKey, wrapKey } from '#main/secrets/passphrase.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CHUNK_BYTES, copyDatabase, copyPrivately } from './copy-database.ts'

const CHECKSUM_BYTES = 32
/** Enough for SQLite's header, and for the two lines of an encrypted backup. */
const HEAD_BYTES = 512

const SQLITE_TITLE = 'SQLite format 3\0'
/** Offsets in SQLite's header: https://sqlite.org/fileformat.html#the_database_header */
const HEADER = { pageSize: 16, journalMode: 18, changeCounter: 24, pageCount: 28, validForChange: 92, end: 100 }
const WAL_MODE = 0x0202
/**
 * A plain backup's change counter. SQLite rewrites that field, so unlike an application id it does not pass on to a
 * store that an earlier version restores from the backup, nor to that store's backups, which have no checksum.
 */
const PLAIN_MARK = 0x4d424159

const ENCRYPTED_TITLE = 'Modelbay encrypted backup '
const ENCRYPTED_VERSION = '1'
const CIPHER = 'aes-256-gcm'
const KEY_BYTES = 32
const TAG_BYTES = 16
/** Each file has a random key of its own, so the nonce need not vary. */
const NONCE = Buffer.alloc(12)

export interface Encryption {
  passphrase: string
  masterKey: Buffer
}

export function invalidBackup(
  reason:
    | 'backup_damaged'
    | 'backup_calls_damaged'
    | 'backup_foreign'
    | 'backup_too_new'
    | 'backup_is_store'
    | 'file_unreadable',
  cause?: unknown,
): ModelbayError {
  return new ModelbayError('BACKUP_INVALID', { field: 'path', reason }, { cause })
}

export async function unwrapOrRefuse(wrapped: string, passphrase: string): Promise<Buffer> {
  const key = await unwrapKey(wrapped, passphrase)
  if (!key) throw new ModelbayError('BACKUP_LOCKED', { field: 'passphrase', reason: 'passphrase_wrong' })
  return key
}

/** Turns a finished database, which has no journal, into a plain backup. */
export async function markAsBackup(database: string, signal?: AbortSignal): Promise<void> {
  const head = await readBytes(database, 0, HEADER.end)
  head.writeUInt32BE(PLAIN_MARK, HEADER.changeCounter)
  head.writeUInt32BE(PLAIN_MARK, HEADER.validForChange)
  const file = await open(database, 'r+')
  await file.writeFile(head).finally(() => file.close())
  // Earlier versions refuse a file that is not made of whole pages.
  await appendFile(database, Buffer.alloc(pageSizeOf(head) - CHECKSUM_BYTES))
  await appendChecksum(database, signal)
}

/** Writes `database` and the master key into a new encrypted backup. */
export async function encryptBackup(
  database: string,
  backup: string,
  { passphrase, masterKey }: Encryption,
  signal?: AbortSignal,
): Promise<void> {
  const fileKey = randomBytes(KEY_BYTES)
  const wrapped = await wrapKey(Buffer.concat([fileKey, masterKey]), passphrase)
  await appendFile(backup, `${ENCRYPTED_TITLE}${ENCRYPTED_VERSION}\n${wrapped}\n`, { mode: 0o600, flag: 'wx' })
  const cipher = createCipheriv(CIPHER, fileKey, NONCE)
  await pipeline(readRange(database, 0, Infinity), cipher, createWriteStream(backup, { flags: 'a' }), { signal })
  await appendFile(backup, cipher.getAuthTag())
  await appendChecksum(backup, signal)
}

/** Writes the database in any kind of backup to `database`. Gives the master key, if the file was encrypted. */
export async function extractDatabase(
  backup: string,
  database: string,
  passphrase?: string,
  signal?: AbortSignal,
): Promise<Buffer | undefined> {
  const { head, size } = await readHead(backup)
  const text = head.toString('latin1')
  if (text.startsWith(ENCRYPTED_TITLE)) {
    // First, so that a damaged file is never taken for a wrong passphrase.
    await verifyChecksum(backup, signal)
    return decryptBackup(backup, database, { text, size }, passphrase, signal)
  }
  if (!text.startsWith(SQLITE_TITLE)) throw invalidBackup('backup_foreign')
  if (size < HEADER.end) throw invalidBackup('backup_damaged')

  const databaseBytes = pageSizeOf(head) * head.readUInt32BE(HEADER.pageCount)
  const isCopiedStore = head.readUInt16BE(HEADER.journalMode) === WAL_MODE
  // Either the mark or the extra page requires a checksum, so that damage to one cannot make it look like an old backup.
  const hasChecksum = head.readUInt32BE(HEADER.changeCounter) === PLAIN_MARK || size !== databaseBytes
  if (isCopiedStore || !hasChecksum) {
    await copyDatabase(backup, database, signal)
  } else {
    await copyPrivately(backup, database, signal)
    await verifyChecksum(database, signal)
    await truncate(database, databaseBytes)
  }
  return undefined
}

async function decryptBackup(
  backup: string,
  database: string,
  { text, size }: { text: string; size: number },
  passphrase?: string,
  signal?: AbortSignal,
): Promise<Buffer> {
  const [title = '', wrapped = ''] = text.split('\n')
  if (title !== ENCRYPTED_TITLE + ENCRYPTED_VERSION) throw invalidBackup('backup_too_new')
  if (!passphrase) throw new ModelbayError('BACKUP_LOCKED', { field: 'passphrase' })
  const keys = await unwrapOrRefuse(wrapped, passphrase)

  const [start, end] = [`${title}\n${wrapped}\n`.length, size - CHECKSUM_BYTES - TAG_BYTES]
  if (end <= start) throw invalidBackup('backup_damaged')
  const decipher = createDecipheriv(CIPHER, keys.subarray(0, KEY_BYTES), NONCE, { authTagLength: TAG_BYTES })
  decipher.setAuthTag(await readBytes(backup, end, end + TAG_BYTES))
  try {
    await pipeline(readRange(backup, start, end), decipher, createWriteStream(database, { mode: 0o600 }), { signal })
  } catch (error) {
    // The system's errors have a code, and a tag that does not match has none.
    throw error instanceof Error && 'code' in error ? error : invalidBackup('backup_damaged', error)
  }
  return keys.subarray(KEY_BYTES)
}

async function readHead(backup: string): Promise<{ head: Buffer; size: number }> {
  try {
    const stats = await stat(backup)
    // Opening a pipe would wait for ever.
    if (!stats.isFile()) throw new Error('Not a regular file')
    return { head: await readBytes(backup, 0, HEAD_BYTES), size: stats.size }
  } catch (cause) {
    throw invalidBackup('file_unreadable', cause)
  }
}

function pageSizeOf(head: Buffer): number {
  const stored = head.readUInt16BE(HEADER.pageSize)
  return stored === 1 ? 65_536 : stored
}

/** The last step of writing a backup, so it also waits for the disk. */
async function appendChecksum(path: string, signal?: AbortSignal): Promise<void> {
  await appendFile(path, await checksumOf(path, Infinity, signal), { flush: true })
}

async function verifyChecksum(path: string, signal?: AbortSignal): Promise<void> {
  const end = (await stat(path)).size - CHECKSUM_BYTES
  const matches = end > 0 && (await checksumOf(path, end, signal)).equals(await readBytes(path, end, Infinity))
  if (!matches) throw invalidBackup('backup_damaged')
}

async function checksumOf(path: string, end: number, signal?: AbortSignal): Promise<Buffer> {
  const hash = createHash('sha256')
  await pipeline(readRange(path, 0, end), hash, { signal })
  return hash.read() as Buffer
}

/** `end` is excluded. */
function readRange(path: string, start: number, end: number): Readable {
  return createReadStream(path, { start, end: end - 1, highWaterMark: CHUNK_BYTES })
}

const readBytes = (path: string, start: number, end: number): Promise<Buffer> => buffer(readRange(path, start, end))
