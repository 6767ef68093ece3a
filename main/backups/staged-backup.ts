import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import { decrypt, encrypt } from '#main/secrets/cipher.ts'
import { keychainOf } from '#main/secrets/keychain.ts'
import { MasterKey } from '#main/secrets/master-key.ts'
import { unwrapKey } from '#main/secrets/passphrase.ts'
import { type BackupContents, countsOf, unpackBackup } from '#main/store/backup-file.ts'
import { copyDatabase } from '#main/store/copy-database.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { forgetMasterKey } from '#main/store/store-info.ts'
import { openStore, type Store } from '#main/store/store.ts'
import type { BackupOutline } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { rekey } from './rekey.ts'

export interface KeyChoice {
  passphrase?: string
  without_keys?: boolean
}

/** A private copy of a backup, checked and migrated. All that can go wrong with a restore goes wrong here, harmlessly. */
export class StagedBackup {
  readonly file: string
  readonly store: Store
  readonly #contents: BackupContents
  readonly #masterKey: MasterKey

  private constructor(file: string, store: Store, contents: BackupContents, platform: Platform) {
    this.file = file
    this.store = store
    this.#contents = contents
    this.#masterKey = new MasterKey(store, platform, keychainOf(platform))
  }

  static async use<Result>(
    path: string,
    platform: Platform,
    log: Logger,
    work: (staged: StagedBackup) => Promise<Result>,
  ): Promise<Result> {
    await mkdir(platform.home, { recursive: true, mode: 0o700 })
    const folder = await mkdtemp(join(platform.home, 'restoring-'))
    const file = join(folder, STORE_FILE)
    let store: Store | undefined
    try {
      await copyDatabase(path, file).catch((cause: unknown) => {
        throw new ModelbayError('BACKUP_INVALID', { field: 'path', reason: 'file_unreadable' }, { cause })
      })
      const contents = unpackBackup(file)
      store = await openStore(folder, log)
      return await work(new StagedBackup(file, store, contents, platform))
    } finally {
      await store?.close()
      await rm(folder, { recursive: true, force: true })
    }
  }

  async outline(): Promise<Omit<BackupOutline, 'replaces'>> {
    const { info, wrapped_key } = this.#contents
    const here = info.master_key_check === null || (await this.#masterKey.get().then(Boolean, () => false))
    const counts = countsOf(this.file)
    if (!counts) throw new ModelbayError('BACKUP_INVALID', { field: 'path', reason: 'backup_damaged' })
    return { ...counts, keys: here ? 'here' : wrapped_key ? 'passphrase' : 'lost' }
  }

  /** Puts the secrets under a master key of this machine. Gives the number of models that lose their keys instead. */
  async bringKeysHere({ passphrase, without_keys }: KeyChoice): Promise<number> {
    const { wrapped_key } = this.#contents
    const carried = wrapped_key && passphrase ? await unwrapKey(wrapped_key, passphrase) : null
    if (carried === undefined)
      throw new ModelbayError('BACKUP_LOCKED', { field: 'passphrase', reason: 'passphrase_wrong' })
    const { keys } = await this.outline()
    if (keys === 'here') return 0
    if (!carried && !without_keys) {
      throw new ModelbayError(
        'BACKUP_LOCKED',
        keys === 'lost' ? { reason: 'backup_without_key' } : { field: 'passphrase' },
      )
    }
    await this.store.write(forgetMasterKey)
    if (!carried) return this.store.write((db) => rekey(db, () => null))
    const local = await this.#masterKey.get()
    return this.store.write((db) =>
      rekey(db, (sealed) => {
        const secret = decrypt(carried, sealed)
        return secret === undefined ? null : encrypt(local, secret)
      }),
    )
  }
}
