import { audit, changeOf } from './audit-log.ts'
import type { Schedule } from './health-schema.ts'
import type { Db, ModelConfig } from '../schema.ts'

/** Those of every workspace, the longest waiting first. */
export function listSchedules(db: Db): Promise<(Schedule & { tenant_id: string })[]> {
  return db
    .selectFrom('retest_schedules')
    .innerJoin('model_configs', 'id', 'model_id')
    .selectAll('retest_schedules')
    .select('tenant_id')
    .orderBy('counted_from')
    .execute()
}

export async function setSchedule(db: Db, model: ModelConfig, hours: number | null, now: number): Promise<void> {
  const model_id = model.id
  const saved = await db
    .selectFrom('retest_schedules')
    .select('hours')
    .where('model_id', '=', model_id)
    .executeTakeFirst()
  const changes = changeOf('retest_hours', saved?.hours ?? null, hours)
  if (changes.length === 0) return
  await audit(db, 'model', model, 'edited', changes)
  if (hours === null) await db.deleteFrom('retest_schedules').where('model_id', '=', model_id).execute()
  else if (saved) await updateSchedule(db, model_id, { hours })
  else {
    const schedule = { model_id, hours, counted_from: now, running: 0, alerted_code: null }
    await db.insertInto('retest_schedules').values(schedule).execute()
  }
}

/** Says whether the schedule still exists. */
export async function updateSchedule(db: Db, model_id: string, change: Partial<Schedule>): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('retest_schedules')
    .set(change)
    .where('model_id', '=', model_id)
    .executeTakeFirstOrThrow()
  return numUpdatedRows > 0n
}
