import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import type { Changes } from '#main/events/changes.ts'
import { type Logger, openLog } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import { keychainOf } from '#main/secrets/keychain.ts'
import { KEY_FILE, MasterKey } from '#main/secrets/master-key.ts'
import { backupPath, describeBackup, listBackups, retireMigrationBackups } from '#main/store/backup/backup-folder.ts'
import type { CopyOptions } from '#main/store/backup/copy-store.ts'
import { countsOf } from '#main/store/backup/examine.ts'
import { replaceStore } from '#main/store/backup/replace-store.ts'
import { asStoreError } from '#main/store/store-errors.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { forgetMasterKey, readStoreInfo } from '#main/store/tables/store-info.ts'
import { openStore, type Store } from '#main/store/store.ts'
import { nameIsTaken, writeBackup } from '#main/store/backup/write-backup.ts'
import {
  type BackupFile,
  type BackupOutline,
  MIN_PASSPHRASE_LENGTH,
  type Progress,
  type Restored,
} from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { rekey } from './rekey.ts'
import { type BackupSource, StagedBackup } from './staged-backup.ts'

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
    return this.#run(() => listBackups(this.#platform.home))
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
    const { home } = this.#platform
    return this.#run(async (copying) => {
      const target = path === undefined ? await backupPath(home, 'requested') : resolve(path)
      if (existsSync(target)) throw nameIsTaken()
      const encryption = await this.#withStore(async (_, masterKey) =>
        passphrase === undefined ? undefined : { passphrase, masterKey: await masterKey.get() },
      )
      await writeBackup(home, target, { ...copying, encryption, mustBeIntact: true })
      return describeBackup(target, 'requested')
    }, signal)
  }

  inspect(source: BackupSource, signal?: AbortSignal): Promise<BackupOutline> {
    return this.#withStaged(source, signal, async (staged) => ({
      ...staged.counts(),
      keys: await staged.whereKeysAre(),
      replaces: countsOf(this.#live),
    }))
  }

  /** Aborting `signal` before the swap leaves the store as it was. After that the restore finishes. */
  restore(request: BackupSource & { without_keys?: boolean }, signal?: AbortSignal): Promise<Restored> {
    const { home } = this.#platform
    return this.#withStaged(request, signal, async (staged, copying) => {
      const waiting_for_keys = await staged.bringKeysHere(request.without_keys)
      const [counts, replaced_counts] = [staged.counts(), countsOf(this.#live)]
      const replaced = await replaceStore(home, staged, copying)
      await retireMigrationBackups(home).catch((error: unknown) => this.#log.warn({ error }, 'A backup kept its name'))
      this.#log.info({ models: counts.models, waiting_for_keys }, 'Restored a backup')
      this.#changes?.announce('store')
      return { ...counts, waiting_for_keys, replaced, replaced_counts }
    })
  }

  /** Refuses while the master key can be read. The store is backed up first, in case the key turns up after all. */
  resetMasterKey(): Promise<{ waiting_for_keys: number }> {
    const { home } = this.#platform
    return this.#run((copying) =>
      this.#withStore(async (store, masterKey) => {
        const { master_key_source } = await store.read(readStoreInfo)
        if (master_key_source === null || !(await masterKey.isLost())) {
          throw new ModelbayError('INPUT_INVALID', { reason: 'master_key_not_lost' })
        }
        const waiting_for_keys = await store.write(async (db) => {
          // Under the lock, so that the copy holds every key that is erased.
          await writeBackup(home, await backupPath(home, 'restore'), copying)
          const keyFile = join(home, KEY_FILE)
          if (existsSync(keyFile)) await rename(keyFile, `${keyFile}.${Date.now()}.old`)
          await forgetMasterKey(db)
          return rekey(db, () => null)
        })
        this.#log.warn({ waiting_for_keys }, 'Reset the master key')
        this.#changes?.announce('store')
        return { waiting_for_keys }
      }),
    )
  }

  /** Shows the progress of `work`, and words its failures. */
  async #run<Result>(work: (copying: CopyOptions) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    let hasProgress = false
    const onProgress = (progress: Progress | null): void => {
      hasProgress = true
      this.progress = progress
      this.#changes?.announce('backups')
    }
    try {
      return await work({ onProgress, signal })
    } catch (error) {
      throw signal?.aborted ? new ModelbayError('MODEL_CANCELLED') : asStoreError(error, 'STORE_WRITE_FAILED')
    } finally {
      if (hasProgress) onProgress(null)
    }
  }

  #withStaged<Result>(
    source: BackupSource,
    signal: AbortSignal | undefined,
    work: (staged: StagedBackup, copying: CopyOptions) => Promise<Result>,
  ): Promise<Result> {
    const context = { platform: this.#platform, log: this.#log, signal }
    return this.#run((copying) => StagedBackup.use(source, context, (staged) => work(staged, copying)), signal)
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
