// Every place where the store keeps something under the master key.
import { isObject } from '#shared/json.ts'
import type { Db } from '../schema.ts'
import { readSettings, saveSetting } from './settings.ts'

/** Gives a value as it is to be stored from now on, or null where it is lost. */
export type Reseal = (sealed: string) => string | null

/** Passes each sealed value through `reseal`. Gives the providers whose credentials were lost, which are left as they were. */
export async function resealAll(db: Db, reseal: Reseal): Promise<{ id: string; tenant_id: string }[]> {
  const { network } = await readSettings(db)
  if (isObject(network) && typeof network.sealed_credentials === 'string') {
    await saveSetting(db, 'network', { ...network, sealed_credentials: reseal(network.sealed_credentials) })
  }
  const lost = []
  const providers = await db.selectFrom('providers').select(['id', 'tenant_id', 'sealed_credentials']).execute()
  for (const { sealed_credentials: before, ...provider } of providers) {
    if (before === null) continue
    const sealed_credentials = reseal(before)
    if (sealed_credentials === null) lost.push(provider)
    else await db.updateTable('providers').set({ sealed_credentials }).where('id', '=', provider.id).execute()
  }
  return lost
}
