// Every place where the store keeps something under the master key.
import { isObject } from '#shared/json.ts'
import type { Db } from '../schema.ts'
import { readSettings, saveSetting } from './settings.ts'

/** Gives a value as it is to be stored from now on, or null where it is lost. */
export type Reseal = (sealed: string) => string | null

/** Passes each sealed value through `reseal`. Gives the models whose credentials were lost, which are left as they were. */
export async function resealAll(db: Db, reseal: Reseal): Promise<{ id: string; tenant_id: string }[]> {
  const { network } = await readSettings(db)
  if (isObject(network) && typeof network.sealed_credentials === 'string') {
    await saveSetting(db, 'network', { ...network, sealed_credentials: reseal(network.sealed_credentials) })
  }
  const lost = []
  const models = await db.selectFrom('model_configs').select(['id', 'tenant_id', 'sealed_credentials']).execute()
  for (const { sealed_credentials: before, ...model } of models) {
    if (before === null) continue
    const sealed_credentials = reseal(before)
    if (sealed_credentials === null) lost.push(model)
    else await db.updateTable('model_configs').set({ sealed_credentials }).where('id', '=', model.id).execute()
  }
  return lost
}
