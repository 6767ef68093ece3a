import type { Rename } from '#shared/playground.ts'
import type { Db } from '../schema.ts'

export async function recordRename(db: Db, tenant_id: string, old_name: string, new_name: string): Promise<void> {
  if (old_name !== new_name) await db.insertInto('model_renames').values({ tenant_id, old_name, new_name }).execute()
}

export function listRenames(db: Db, workspace: string): Promise<Rename[]> {
  return db
    .selectFrom('model_renames')
    .select(['id', 'old_name', 'new_name'])
    .where('tenant_id', '=', workspace)
    .orderBy('id')
    .execute()
}
