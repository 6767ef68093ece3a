import type { ErrorCode } from '#shared/error-codes.ts'
import type { Notice } from '#shared/health.ts'
import type { Db } from '../schema.ts'

/** Only the subject and the cause of failing calls are stored, since the figures change with every call. */
export interface FailingNews {
  kind: 'failing'
  /** A model's or a provider's. */
  subject_id: string
  error_code: ErrorCode
}

export type News = Notice | FailingNews

export interface StoredAlert {
  id: number
  tenant_id: string
  at: number
  dismissed: boolean
  news: News
}

export async function insertAlert(db: Db, tenant_id: string, at: number, news: News): Promise<void> {
  await db
    .insertInto('alerts')
    .values({ tenant_id, at, news_json: JSON.stringify(news) })
    .execute()
}

export async function updateAlert(db: Db, id: number, news: News): Promise<void> {
  await db
    .updateTable('alerts')
    .set({ news_json: JSON.stringify(news) })
    .where('id', '=', id)
    .execute()
}

/** Those of every workspace, newest first. */
export async function listAlerts(db: Db): Promise<StoredAlert[]> {
  const rows = await db.selectFrom('alerts').selectAll().orderBy('at', 'desc').orderBy('id', 'desc').execute()
  return rows.map(({ news_json, dismissed, ...row }) => ({
    ...row,
    dismissed: dismissed === 1,
    news: JSON.parse(news_json) as News,
  }))
}

/** A dismissed alert is kept until its cause ends, so that it is not raised again. */
export async function dismissAlert(db: Db, tenant_id: string, id: number): Promise<void> {
  await db
    .updateTable('alerts')
    .set({ dismissed: 1 })
    .where((where) => where.and({ tenant_id, id }))
    .execute()
}

export async function deleteAlert(db: Db, id: number): Promise<void> {
  await db.deleteFrom('alerts').where('id', '=', id).execute()
}
