import type { Changes } from '#main/events/changes.ts'
import type { Platform } from '#main/platform.ts'
import { listBackups } from '#main/store/backup/backup-folder.ts'
import { asStoreError } from '#main/store/store-errors.ts'
import { type RunOptions, WorkerThread } from '#main/worker/worker-thread.ts'
import {
  type BackupFile,
  type BackupOutline,
  MIN_PASSPHRASE_LENGTH,
  type Progress,
  type Restored,
} from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { BackupSource } from './staged-backup.ts'

/** Saves and recovers the store. It holds no connection, since the store may be the very thing that is broken. */
export class Backups {
  progress: Progress | null = null
  readonly #home: string
  readonly #changes: Changes | undefined
  /** Its tasks ask the keychain afresh, since whether a key is lost must not be judged from memory. */
  readonly #worker: WorkerThread

  constructor(platform: Platform, changes?: Changes) {
    this.#home = platform.home
    this.#changes = changes
    this.#worker = new WorkerThread(platform)
  }

  list(): Promise<BackupFile[]> {
    return listBackups(this.#home).catch((error: unknown) => Promise.reject(asStoreError(error, 'STORE_WRITE_FAILED')))
  }

  /** Aborting `signal` during the copy leaves no file. */
  async create(request: { path?: string; passphrase?: string } = {}, signal?: AbortSignal): Promise<BackupFile> {
    if (request.passphrase !== undefined && request.passphrase.length < MIN_PASSPHRASE_LENGTH) {
      throw new ModelbayError('INPUT_INVALID', {
        field: 'passphrase',
        reason: 'passphrase_short',
        params: { min: MIN_PASSPHRASE_LENGTH },
      })
    }
    return this.#withProgress((onProgress) => this.#worker.run('backups', 'create', request, { signal, onProgress }))
  }

  inspect(source: BackupSource, signal?: AbortSignal): Promise<BackupOutline> {
    return this.#worker.run('backups', 'inspect', source, { signal })
  }

  /** Aborting `signal` before the swap leaves the store as it was. After that the restore finishes. */
  async restore(request: BackupSource & { without_keys?: boolean }, signal?: AbortSignal): Promise<Restored> {
    const restored = await this.#withProgress((onProgress) =>
      this.#worker.run('backups', 'restore', request, { signal, onProgress }),
    )
    this.#changes?.announce('store')
    return restored
  }

  /** Refuses while the master key can be read. The store is backed up first, in case the key turns up after all. */
  async resetMasterKey(): Promise<{ waiting_for_keys: number }> {
    const reset = await this.#withProgress((onProgress) =>
      this.#worker.run('backups', 'resetMasterKey', null, { onProgress }),
    )
    this.#changes?.announce('store')
    return reset
  }

  /** Cancels what is running, and waits for it. */
  close(): Promise<void> {
    return this.#worker.close()
  }

  async #withProgress<Result>(work: (onProgress: RunOptions['onProgress']) => Promise<Result>): Promise<Result> {
    const show = (progress: Progress | null): void => {
      this.progress = progress
      this.#changes?.announce('backups')
    }
    try {
      return await work(show)
    } finally {
      if (this.progress) show(null)
    }
  }
}
