import { existsSync } from 'node:fs'
import { mkdir, realpath } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { decrypt, encrypt } from '#main/secrets/cipher.ts'
import { MasterKey } from '#main/secrets/master-key.ts'
import { extractDatabase, invalidBackup, unwrapOrRefuse } from '#main/store/backup/backup-format.ts'
import { copyDatabase } from '#main/store/backup/copy-database.ts'
import { checkBackup, countsOf } from '#main/store/backup/examine.ts'
import { embedCalls } from '#main/store/call-log/embedded.ts'
import { callLogOf } from '#main/store/call-log/file.ts'
import { sweepDrafts, withDraft } from '#main/store/drafts.ts'
import type { StoreInfo } from '#main/store/schema.ts'
import { fileIdOf, STORE_FILE } from '#main/store/store-file.ts'
import { openStore, type Store } from '#main/store/store.ts'
import { forgetMasterKey } from '#main/store/tables/store-info.ts'
import type { TaskContext } from '#main/worker/serve-tasks.ts'
import type { BackupOutline, StoreCounts } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { rekey } from './rekey.ts'

export interface BackupSource {
  path: string
  passphrase?: string
}

interface BackupKeys {
  info: StoreInfo
  carriesKey: boolean
  /** The master key that it carries, once the passphrase has opened it. */
  carried: Buffer | undefined
}

/**
 * A private copy of a backup, checked and migrated. Any fault in the backup is found here, before the store is touched.
 */
export class StagedBackup {
  readonly file: string
  readonly store: Store
  readonly #keys: BackupKeys
  readonly #masterKey: MasterKey

  private constructor(file: string, store: Store, keys: BackupKeys, masterKey: MasterKey) {
    this.file = file
    this.store = store
    this.#keys = keys
    this.#masterKey = masterKey
  }

  static async use<Result>(
    source: BackupSource,
    { platform, keychain, log, signal }: TaskContext,
    work: (staged: StagedBackup) => Promise<Result>,
  ): Promise<Result> {
    // Opening and closing the live file outside SQLite would release this process's locks on it.
    if (isSameFile(source.path, join(platform.home, STORE_FILE))) throw invalidBackup('backup_is_store')
    await mkdir(platform.home, { recursive: true, mode: 0o700 })
    await sweepDrafts(platform.home)
    return withDraft(platform.home, async (folder) => {
      const file = join(folder, STORE_FILE)
      const keys = await unpack(source, file, signal)
      await addCopiedCallLog(source.path, file, platform.home, signal)
      const store = await openStore(folder, log).catch((error: unknown) => {
        const isDamaged = error instanceof ModelbayError && error.code === 'STORE_UNREADABLE'
        throw isDamaged ? invalidBackup('backup_damaged', error) : error
      })
      try {
        signal.throwIfAborted()
        return await work(new StagedBackup(file, store, keys, new MasterKey(store, platform, keychain)))
      } finally {
        await store.close()
      }
    })
  }

  counts(): StoreCounts {
    const counts = countsOf(this.file)
    if (!counts) throw invalidBackup('backup_damaged')
    return counts
  }

  async whereKeysAre(): Promise<BackupOutline['keys']> {
    const { info, carriesKey } = this.#keys
    const here = info.master_key_check === null || !(await this.#masterKey.isLost())
    return here ? 'here' : carriesKey ? 'passphrase' : 'lost'
  }

  /** Puts the secrets under a master key of this machine. Gives the number of models that lose their keys instead. */
  async bringKeysHere(without_keys = false): Promise<number> {
    const { carried } = this.#keys
    const keys = await this.whereKeysAre()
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

async function unpack({ path, passphrase }: BackupSource, file: string, signal?: AbortSignal): Promise<BackupKeys> {
  const decrypted = await extractDatabase(path, file, passphrase, signal)
  const { info, wrapped_key } = checkBackup(file)
  const carried = wrapped_key && passphrase ? await unwrapOrRefuse(wrapped_key, passphrase) : decrypted
  return { info, carriesKey: Boolean(carried ?? wrapped_key), carried }
}

/**
 * A backup holds its calls, but a store that was copied out of a data folder only names its call log. The log is
 * looked for beside the copy, and then in this data folder.
 */
async function addCopiedCallLog(source: string, file: string, home: string, signal: AbortSignal): Promise<void> {
  const named = callLogOf(file)
  if (named === undefined) return
  const [beside, here] = [join(dirname(await realpath(source)), basename(named)), join(home, basename(named))]
  if (existsSync(beside) && !isSameFile(beside, here)) {
    const copy = `${file}.calls`
    await copyDatabase(beside, copy, signal)
    if (!embedCalls(file, copy)) throw invalidBackup('backup_calls_damaged')
  } else if (!embedCalls(file, here)) {
    embedCalls(file, undefined)
  }
}

function isSameFile(one: string, other: string): boolean {
  return fileIdOf(one) !== undefined && fileIdOf(one) === fileIdOf(other)
}
