import type { Db, StoreInfo } from '../schema.ts'

export type MasterKeyRecord = Omit<StoreInfo, 'store_id'>

export function readStoreInfo(db: Db): Promise<StoreInfo> {
  return db.selectFrom('store_info').selectAll().executeTakeFirstOrThrow()
}

/** False where the store already has a master key, which then stays. */
export async function claimMasterKey(db: Db, record: MasterKeyRecord): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('store_info')
    .set(record)
    .where('master_key_source', 'is', null)
    .executeTakeFirstOrThrow()
  return numUpdatedRows === 1n
}

/** Records that the key with this check is in the keychain. False where the store has been given another key. */
export async function recordKeychainEntry(db: Db, check: string, entry: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('store_info')
    .set({ master_key_source: 'keychain', master_key_entry: entry })
    .where('master_key_check', '=', check)
    .executeTakeFirstOrThrow()
  return numUpdatedRows === 1n
}

export async function forgetMasterKey(db: Db): Promise<void> {
  await db
    .updateTable('store_info')
    .set({ master_key_source: null, master_key_entry: null, master_key_check: null })
    .execute()
}
