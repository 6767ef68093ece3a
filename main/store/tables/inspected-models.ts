import type { Db } from '../schema.ts'

export async function listInspectedIds(db: Db, tenant_id: string): Promise<string[]> {
  const rows = await db
    .selectFrom('model_configs')
    .select('id')
    .where('tenant_id', '=', tenant_id)
    .where('id', 'in', db.selectFrom('inspections').select('model_id'))
    .execute()
  return rows.map(({ id }) => id)
}
