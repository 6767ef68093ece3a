import { WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { commitProviderEdit } from '#main/providers/provider-edit.ts'
import type { Db } from '#main/store/schema.ts'
import { requireProvider } from '#main/store/tables/providers.ts'
import { type Reseal, resealAll } from '#main/store/tables/sealed-values.ts'

/** Encrypts every secret anew. A model whose credentials are lost stays, untrusted and waiting for a key; gives how many do. */
export async function rekey(db: Db, reseal: Reseal): Promise<number> {
  let waiting = 0
  for (const { id, tenant_id } of await resealAll(db, reseal)) {
    const before = await requireProvider(db, tenant_id, { id })
    waiting += (await commitProviderEdit(db, { before, after: { ...before, ...WAITING_FOR_KEY } })).length
  }
  return waiting
}
