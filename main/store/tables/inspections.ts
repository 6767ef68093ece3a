import { sql } from 'kysely'
import type { Inspection, PastInspection } from '#shared/inspection.ts'
import type { Db, ModelConfig } from '../schema.ts'

const KEPT_PER_MODEL = 20

type Inspected = Pick<ModelConfig, 'id' | 'security_revision'>

/** Does nothing for a model that has been deleted meanwhile. */
export async function saveInspection(db: Db, { id, security_revision }: Inspected, report: Inspection): Promise<void> {
  await sql`
    insert into inspections (model_id, security_revision, report_json)
    select id, ${security_revision}, ${JSON.stringify(report)} from model_configs where id = ${id}`.execute(db)
  const kept = db.selectFrom('inspections').select('id').where('model_id', '=', id).orderBy('id', 'desc')
  await db
    .deleteFrom('inspections')
    .where('model_id', '=', id)
    .where('id', 'not in', kept.limit(KEPT_PER_MODEL))
    .execute()
}

/** Newest first, under the model's present name. */
export async function listInspections(db: Db, model: Inspected & Pick<ModelConfig, 'name'>): Promise<PastInspection[]> {
  const rows = await db
    .selectFrom('inspections')
    .selectAll()
    .where('model_id', '=', model.id)
    .orderBy('id', 'desc')
    .execute()
  return rows.map(({ report_json, security_revision }) => ({
    ...(JSON.parse(report_json) as Inspection),
    model_name: model.name,
    security_revision,
    is_current: security_revision === model.security_revision,
  }))
}

/** The ids of a workspace's models that have an inspection. It reads no report, so it is quick for any number. */
export async function listInspectedIds(db: Db, workspace: string): Promise<string[]> {
  const rows = await db
    .selectFrom('model_configs')
    .select('id')
    .where('tenant_id', '=', workspace)
    .where('id', 'in', db.selectFrom('inspections').select('model_id'))
    .execute()
  return rows.map(({ id }) => id)
}
