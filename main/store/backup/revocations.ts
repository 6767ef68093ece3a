// The hashes of revoked tokens are kept beside the store, where neither a restore nor damage to the store can undo them.
import { existsSync } from 'node:fs'
import { appendFile, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ModelbayError } from '#shared/errors.ts'
import type { Store } from '../store.ts'
import { allTokens, deleteToken } from '../tables/tokens.ts'

const REVOCATIONS_FILE = 'revoked-tokens'

export async function recordRevocation(home: string, hash: string): Promise<void> {
  try {
    // The line break leads, so that a line torn by a power cut cannot spoil the next.
    await appendFile(join(home, REVOCATIONS_FILE), `\n${hash}`, { mode: 0o600, flush: true })
  } catch (cause) {
    throw new ModelbayError('STORE_WRITE_FAILED', {}, { cause })
  }
}

/** Deletes from a backup's store the tokens that were revoked in the data folder `home`. */
export async function applyRevocations(home: string, backup: Store): Promise<void> {
  const file = join(home, REVOCATIONS_FILE)
  if (!existsSync(file)) return
  const revoked = new Set((await readFile(file, 'utf8')).split('\n'))
  await backup.write(async (db) => {
    for (const { hash } of await allTokens(db)) if (revoked.has(hash)) await deleteToken(db, hash)
  })
}
