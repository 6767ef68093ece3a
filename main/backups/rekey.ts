import { WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { edited } from '#main/models/transitions.ts'
import { requireModel, updateModel } from '#main/store/tables/model-configs.ts'
import type { Db } from '#main/store/schema.ts'
import { type Reseal, resealAll } from '#main/store/tables/sealed-values.ts'

/** Reseals every secret. A model whose credentials are lost stays, untrusted and waiting for a key; gives how many do. */
export async function rekey(db: Db, reseal: Reseal): Promise<number> {
  const lost = await resealAll(db, reseal)
  for (const { id, tenant_id } of lost) {
    const model = await requireModel(db, tenant_id, { id })
    await updateModel(db, model, edited(model, model, WAITING_FOR_KEY, new Date().toISOString()))
  }
  return lost.length
}
