import { writeFileSync } from 'node:fs'
import { appendFile, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createOnce } from '#main/store/create-once.ts'
import { ModelbayError } from '#shared/errors.ts'

export const KEY_FILE = 'master.key'

const RETRY_MOVE_AFTER_MS = 60 * 60_000

/** The file that holds the master key where there is no keychain, and the notes about moving it into one. */
export class KeyFile {
  readonly #path: string
  /** Names the keychain entries that took the file's place, one a line. Older backups still ask for the file. */
  readonly #movedTo: string
  /** Written whenever a move fails, so its age says when to try again. */
  readonly #lastTry: string

  constructor(home: string) {
    this.#path = join(home, KEY_FILE)
    this.#movedTo = join(home, 'keychain-entries')
    this.#lastTry = join(home, 'keychain-tried')
  }

  read(): Promise<string | null> {
    return readFile(this.#path, 'utf8').catch(() => null)
  }

  /** A file that is already there stays, since backups may need it. */
  create(text: string): void {
    try {
      createOnce(this.#path, (draftPath) => writeFileSync(draftPath, `${text}\n`, { flush: true }))
    } catch (cause) {
      throw new ModelbayError('STORE_WRITE_FAILED', {}, { cause })
    }
  }

  async replaceWithEntry(entry: string): Promise<void> {
    // The line break comes first, so that a line that a crash cut short cannot spoil this one.
    await appendFile(this.#movedTo, `\n${entry}`, { mode: 0o600, flush: true })
    await rm(this.#path, { force: true })
    await rm(this.#lastTry, { force: true })
  }

  async replacementEntries(): Promise<string[]> {
    return (await readFile(this.#movedTo, 'utf8').catch(() => '')).split('\n').filter(Boolean)
  }

  async isMoveDue(): Promise<boolean> {
    const { mtimeMs } = await stat(this.#lastTry).catch(() => ({ mtimeMs: 0 }))
    // The clock may have been set back.
    return Math.abs(Date.now() - mtimeMs) > RETRY_MOVE_AFTER_MS
  }

  /** Without the note, the move is merely tried again sooner. */
  postponeMove(): Promise<void> {
    return writeFile(this.#lastTry, new Date().toISOString(), { mode: 0o600 }).catch(() => {})
  }
}
