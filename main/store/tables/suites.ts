import { randomUUID } from 'node:crypto'
import { invalidInput } from '#shared/errors.ts'
import type { SuiteFile } from '#shared/suite-file.ts'
import type { ScheduledSuite, StoredSuite, SuiteListing, SuiteRef } from '#shared/suites.ts'
import type { Db } from '../schema.ts'
import { requireWorkspace } from './workspaces.ts'

export async function listSuites(db: Db, workspace: string): Promise<Omit<SuiteListing, 'last_run'>[]> {
  await requireWorkspace(db, workspace)
  const suites = db.selectFrom('suites').select(['id', 'name', 'cases', 'updated_at'])
  return suites.where('tenant_id', '=', workspace).orderBy('name').execute()
}

/** Without its cases, which can be many. */
export async function requireSuite(db: Db, workspace: string, ref: SuiteRef): Promise<Omit<StoredSuite, 'suite'>> {
  await requireWorkspace(db, workspace)
  const found = await db
    .selectFrom('suites')
    .select(['id', 'name', 'revision'])
    .where('tenant_id', '=', workspace)
    .where((where) => ('id' in ref ? where('id', '=', ref.id) : where('name', '=', ref.name)))
    .executeTakeFirst()
  if (!found) throw invalidInput('suite', 'suite_unknown')
  return found
}

export async function readSuite(db: Db, workspace: string, ref: SuiteRef): Promise<StoredSuite> {
  const found = await requireSuite(db, workspace, ref)
  const row = await db.selectFrom('suites').select('suite_json').where('id', '=', found.id).executeTakeFirstOrThrow()
  return { ...found, suite: JSON.parse(row.suite_json) as SuiteFile }
}

function contentOf(suite: SuiteFile): { cases: number; updated_at: string; suite_json: string } {
  return { cases: suite.tests.length, updated_at: new Date().toISOString(), suite_json: JSON.stringify(suite) }
}

export async function insertSuite(db: Db, tenant_id: string, name: string, suite: SuiteFile): Promise<StoredSuite> {
  const created = { id: randomUUID(), name, revision: 1 }
  await db
    .insertInto('suites')
    .values({ ...created, tenant_id, ...contentOf(suite) })
    .execute()
  return { ...created, suite }
}

export async function updateSuite(db: Db, saved: Omit<StoredSuite, 'suite'>, suite: SuiteFile): Promise<StoredSuite> {
  const revision = saved.revision + 1
  await db
    .updateTable('suites')
    .set({ revision, ...contentOf(suite) })
    .where('id', '=', saved.id)
    .execute()
  return { ...saved, revision, suite }
}

export async function renameSuite(db: Db, id: string, name: string): Promise<void> {
  await db.updateTable('suites').set({ name }).where('id', '=', id).execute()
}

export async function deleteSuite(db: Db, id: string): Promise<void> {
  await db.deleteFrom('suites').where('id', '=', id).execute()
}

/** Of every workspace, by model id. */
export async function listScheduledSuites(
  db: Db,
): Promise<Map<string, ScheduledSuite & { tenant_id: string; name: string }>> {
  const rows = await db
    .selectFrom('scheduled_suites')
    .innerJoin('suites', 'id', 'suite_id')
    .select(['model_id', 'suite_id', 'judge_id', 'tenant_id', 'name'])
    .execute()
  return new Map(rows.map(({ model_id, ...scheduled }) => [model_id, scheduled]))
}

export async function setScheduledSuite(db: Db, model_id: string, scheduled: ScheduledSuite | null): Promise<void> {
  await db.deleteFrom('scheduled_suites').where('model_id', '=', model_id).execute()
  if (scheduled)
    await db
      .insertInto('scheduled_suites')
      .values({ model_id, ...scheduled })
      .execute()
}
