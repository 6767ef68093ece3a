import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import type { Changes } from '#main/events/changes.ts'
import { type Logger, openLog } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import { keychainOf } from '#main/secrets/keychain.ts'
import { KEY_FILE, MasterKey } from '#main/secrets/master-key.ts'
import { wrapKey } from '#main/secrets/passphrase.ts'
import { addWrappedKey, countsOf, isIntact } from '#main/store/backup-file.ts'
import { backupPath, describeBackup, listBackups, retireMigrationBackups } from '#main/store/backup-folder.ts'
import { type CopyOptions, copyStore, overwriteStore } from '#main/store/copy-store.ts'
import { applyRevocations } from '#main/store/revocations.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { forgetMasterKey, readStoreInfo } from '#main/store/store-info.ts'
import { openStore, type Store } from '#main/store/store.ts'
import {
  type BackupFile,
  type BackupOutline,
  MIN_PASSPHRASE_LENGTH,
  type Progress,
  type Restored,
} from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { rekey } from './rekey.ts'
import { type KeyChoice, StagedBackup } from './staged-backup.ts'

/** Saves and recovers the store. It holds no connection, since the store may be the very thing that is broken. */
export class Backups {
  progress: Progress | null = null
  readonly #platform: Platform
  readonly #changes: Changes | undefined
  readonly #log: Logger
  readonly #live: string

  constructor(platform: Platform, changes?: Changes) {
    this.#platform = platform
    this.#changes = changes
    this.#log = openLog(platform.home)
    this.#live = join(platform.home, STORE_FILE)
  }

  list(): Promise<BackupFile[]> {
    return listBackups(this.#platform.home)
  }

  /** Aborting `signal` during the copy leaves no file. */
  async create(
    { path, passphrase }: { path?: string; passphrase?: string } = {},
    signal?: AbortSignal,
  ): Promise<BackupFile> {
    if (passphrase !== undefined && passphrase.length < MIN_PASSPHRASE_LENGTH) {
      throw new ModelbayError('INPUT_INVALID', {
        field: 'passphrase',
        reason: 'passphrase_short',
        params: { min: MIN_PASSPHRASE_LENGTH },
      })
    }
    const target = path === undefined ? await backupPath(this.#platform.home, 'requested') : resolve(path)
    if (existsSync(target)) throw new ModelbayError('INPUT_INVALID', { field: 'path', reason: 'file_exists' })
    const wrapped = await this.#withStore(
      async (_, masterKey) => passphrase && wrapKey(await masterKey.get(), passphrase),
    )
    await this.#copy(this.#live, target, {
      signal,
      amend: wrapped ? (copy): void => addWrappedKey(copy, wrapped) : undefined,
    })
    return describeBackup(target, 'requested')
  }

  inspect(path: string): Promise<BackupOutline> {
    return StagedBackup.use(path, this.#platform, this.#log, async (staged) => ({
      ...(await staged.outline()),
      replaces: countsOf(this.#live),
    }))
  }

  restore({ path, ...choice }: { path: string } & KeyChoice): Promise<Restored> {
    return StagedBackup.use(path, this.#platform, this.#log, async (staged) => {
      const waiting_for_keys = await staged.bringKeysHere(choice)
      const { models } = await staged.outline()
      const replaced = await this.#replaceWith(staged)
      await retireMigrationBackups(this.#platform.home)
      this.#log.info({ models, waiting_for_keys }, 'Restored a backup')
      this.#changes?.announce('store')
      return { models, waiting_for_keys, replaced }
    })
  }

  /** Refuses while the master key can be read. The store is backed up first, in case the key turns up after all. */
  resetMasterKey(): Promise<{ waiting_for_keys: number }> {
    const { home } = this.#platform
    return this.#withStore(async (store, masterKey) => {
      const { master_key_source } = await store.read(readStoreInfo)
      if (master_key_source === null || (await masterKey.get().then(Boolean, () => false))) {
        throw new ModelbayError('INPUT_INVALID', { reason: 'master_key_not_lost' })
      }
      await this.#copy(this.#live, await backupPath(home, 'restore'))
      const keyFile = join(home, KEY_FILE)
      if (existsSync(keyFile)) await rename(keyFile, `${keyFile}.${Date.now()}.old`)
      const waiting_for_keys = await store.write(async (db) => {
        await forgetMasterKey(db)
        return rekey(db, () => null)
      })
      this.#log.warn({ waiting_for_keys }, 'Reset the master key')
      this.#changes?.announce('store')
      return { waiting_for_keys }
    })
  }

  /** Gives where the store that was replaced now is. */
  async #replaceWith({ file: staged, store }: StagedBackup): Promise<string | null> {
    const { home } = this.#platform
    if (isIntact(this.#live)) {
      const kept = await backupPath(home, 'restore')
      await this.#copy(this.#live, kept)
      // Only now, since a token may be revoked while a large store is copied.
      await applyRevocations(home, store)
      await overwriteStore(staged, this.#live)
      return kept
    }
    // SQLite cannot copy a damaged store, so its files are moved aside as they are.
    const kept = await backupPath(home, 'damaged')
    const remains = ['', '-wal', '-shm'].filter((suffix) => existsSync(this.#live + suffix))
    const whole = `${staged}.whole`
    await applyRevocations(home, store)
    await this.#copy(staged, whole)
    for (const suffix of remains.toReversed()) await rename(this.#live + suffix, kept + suffix)
    await rename(whole, this.#live)
    return remains.includes('') ? kept : null
  }

  async #copy(from: string, to: string, options: Omit<CopyOptions, 'onProgress'> = {}): Promise<void> {
    const onProgress = (progress: Progress | null): void => {
      this.progress = progress
      this.#changes?.announce('backups')
    }
    try {
      await copyStore(from, to, { ...options, onProgress })
    } catch (cause) {
      if (options.signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
      throw new ModelbayError('STORE_WRITE_FAILED', { field: 'path', reason: 'file_unwritable' }, { cause })
    } finally {
      onProgress(null)
    }
  }

  async #withStore<Result>(work: (store: Store, masterKey: MasterKey) => Promise<Result>): Promise<Result> {
    const store = await openStore(this.#platform.home, this.#log)
    try {
      return await work(store, new MasterKey(store, this.#platform, keychainOf(this.#platform)))
    } finally {
      await store.close()
    }
  }
}
