// The work behind `Backups`, which runs on a worker thread.
import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { KEY_FILE, MasterKey } from '#main/secrets/master-key.ts'
import { backupPath, describeBackup, retireMigrationBackups } from '#main/store/backup/backup-folder.ts'
import { countsOf } from '#main/store/backup/examine.ts'
import { replaceStore } from '#main/store/backup/replace-store.ts'
import { nameIsTaken, writeBackup } from '#main/store/backup/write-backup.ts'
import { asStoreError } from '#main/store/store-errors.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { forgetMasterKey, readStoreInfo } from '#main/store/tables/store-info.ts'
import type { TaskContext } from '#main/worker/serve-tasks.ts'
import type { BackupFile, BackupOutline, Restored } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { rekey } from './rekey.ts'
import { type BackupSource, StagedBackup } from './staged-backup.ts'

export function create(request: { path?: string; passphrase?: string }, context: TaskContext): Promise<BackupFile> {
  const { path, passphrase } = request
  const { platform, keychain, onProgress, signal } = context
  return withStoreErrors(async () => {
    const target = path === undefined ? await backupPath(platform.home, 'requested') : resolve(path)
    if (existsSync(target)) throw nameIsTaken()
    const masterKey = new MasterKey((await context.openStore()).store, platform, keychain)
    const encryption = passphrase === undefined ? undefined : { passphrase, masterKey: await masterKey.get() }
    await writeBackup(platform.home, target, { onProgress, signal, encryption, mustBeIntact: true })
    return describeBackup(target, 'requested')
  })
}

export function inspect(source: BackupSource, context: TaskContext): Promise<BackupOutline> {
  return withStoreErrors(() =>
    StagedBackup.use(source, context, async (staged) => ({
      ...staged.counts(),
      keys: await staged.whereKeysAre(),
      replaces: countsOf(join(context.platform.home, STORE_FILE)),
    })),
  )
}

export function restore(request: BackupSource & { without_keys?: boolean }, context: TaskContext): Promise<Restored> {
  const { platform, log, onProgress, signal } = context
  return withStoreErrors(() =>
    StagedBackup.use(request, context, async (staged) => {
      const waiting_for_keys = await staged.bringKeysHere(request.without_keys)
      const [counts, replaced_counts] = [staged.counts(), countsOf(join(platform.home, STORE_FILE))]
      const replaced = await replaceStore(platform.home, staged, { onProgress, signal })
      await retireMigrationBackups(platform.home).catch((error: unknown) =>
        log.warn({ error }, 'A backup kept its name'),
      )
      log.info({ models: counts.models, waiting_for_keys }, 'Restored a backup')
      return { ...counts, waiting_for_keys, replaced, replaced_counts }
    }),
  )
}

export function resetMasterKey(_: null, context: TaskContext): Promise<{ waiting_for_keys: number }> {
  const { platform, keychain, log, onProgress } = context
  return withStoreErrors(async () => {
    const { store } = await context.openStore()
    const { master_key_source } = await store.read(readStoreInfo)
    if (master_key_source === null || !(await new MasterKey(store, platform, keychain).isLost())) {
      throw new ModelbayError('INPUT_INVALID', { reason: 'master_key_not_lost' })
    }
    const waiting_for_keys = await store.write(async (db) => {
      // Under the lock, so that the copy holds every key that is erased.
      await writeBackup(platform.home, await backupPath(platform.home, 'restore'), { onProgress })
      const keyFile = join(platform.home, KEY_FILE)
      if (existsSync(keyFile)) await rename(keyFile, `${keyFile}.${Date.now()}.old`)
      await forgetMasterKey(db)
      return rekey(db, () => null)
    })
    log.warn({ waiting_for_keys }, 'Reset the master key')
    return { waiting_for_keys }
  })
}

function withStoreErrors<Result>(work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => Promise.reject(asStoreError(error, 'STORE_WRITE_FAILED')))
}
