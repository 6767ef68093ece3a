import { sql } from 'kysely'
import { MAX_KEPT_MENDS } from '#shared/limits.ts'
import type { Mend, MendValue } from '#shared/mends.ts'
import type { Db, ModelConfig } from '../schema.ts'

const CONFIGURATION = ['id', 'security_revision', 'temperature', 'max_output_tokens'] as const

export type MendedModel = Pick<ModelConfig, (typeof CONFIGURATION)[number]>

/** All that a model's requests depend on. Its mends end when this changes, and so outlast a rename. */
export function configurationOf(model: MendedModel): string {
  return CONFIGURATION.map((field) => model[field]).join(' ')
}

/** Oldest first. */
export async function listMends(db: Db, model_id: string): Promise<(Mend & { kept_at: string })[]> {
  const rows = await db
    .selectFrom('model_mends')
    .select(['name', 'option', 'value_json', 'scope', 'kept_at'])
    .where('model_id', '=', model_id)
    .orderBy('id')
    .execute()
  return rows.map(({ value_json, ...row }) => ({ ...row, value: JSON.parse(value_json) as MendValue }))
}

/** Does nothing if the model has changed since. Past the limit, the oldest go, and first those with a narrow scope. */
export async function saveMend(db: Db, model: MendedModel, { value, ...mend }: Mend, kept_at: string): Promise<void> {
  const model_id = model.id
  const now = await db.selectFrom('model_configs').select(CONFIGURATION).where('id', '=', model_id).executeTakeFirst()
  if (!now || configurationOf(now) !== configurationOf(model)) return
  const { name, option, scope } = mend
  const value_json = JSON.stringify(value)
  // Lists add up, and any other value replaces the one before it.
  const replaced = { model_id, option, scope, ...(typeof value === 'object' && { value_json }) }
  await db
    .deleteFrom('model_mends')
    .where((where) => where.and(replaced))
    .execute()
  await db.insertInto('model_mends').values({ model_id, name, option, scope, value_json, kept_at }).execute()
  const kept = db
    .selectFrom('model_mends')
    .select('id')
    .where('model_id', '=', model_id)
    .orderBy(sql`scope = ''`, 'desc')
    .orderBy('id', 'desc')
    .limit(MAX_KEPT_MENDS)
  await db.deleteFrom('model_mends').where('model_id', '=', model_id).where('id', 'not in', kept).execute()
}

/** Without `mends`, deletes all of the model's. */
export async function deleteMends(db: Db, model_id: string, mends?: readonly Mend[]): Promise<void> {
  const own = db.deleteFrom('model_mends').where('model_id', '=', model_id)
  if (!mends) await own.execute()
  for (const { option, value } of mends ?? [])
    await own.where('option', '=', option).where('value_json', '=', JSON.stringify(value)).execute()
}
