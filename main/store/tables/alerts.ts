import type { Alert } from '#shared/health.ts'
import type { Db } from '../schema.ts'

type Without<Union, Key extends string> = Union extends unknown ? Omit<Union, Key> : never

export type News = Without<Alert, 'id' | 'at'>

export async function insertAlert(db: Db, tenant_id: string, at: number, news: News): Promise<void> {
  await db
    .insertInto('alerts')
    .values({ tenant_id, at, news_json: JSON.stringify(news) })
    .execute()
}

/** Newest first: a workspace's, or the latest few of all workspaces. */
export async function listAlerts(db: Db, wanted: { workspace: string } | { latest: number }): Promise<Alert[]> {
  const all = db.selectFrom('alerts').selectAll().orderBy('id', 'desc')
  const query = 'latest' in wanted ? all.limit(wanted.latest) : all.where('tenant_id', '=', wanted.workspace)
  const rows = await query.execute()
  return rows.map(({ id, at, news_json }) => ({
    id,
    at: new Date(at).toISOString(),
    ...(JSON.parse(news_json) as News),
  }))
}

export async function deleteAlert(db: Db, tenant_id: string, id: number): Promise<void> {
  await db
    .deleteFrom('alerts')
    .where((where) => where.and({ tenant_id, id }))
    .execute()
}
