// The facts that are saved apart from an edit of their model. None of them changes its revision.
import { CompiledQuery, sql } from 'kysely'
import type { MeasuredFacts, StatedFacts } from '#shared/facts.ts'
import type { Db, ModelConfig } from '../schema.ts'

/** How long a list is kept for a Base URL that no provider has, as during the wizard. */
const UNCLAIMED_MS = 86_400_000

const SAVE_CATALOGUED = 'update model_configs set catalogued_json = ? where id = ? and config_revision = ?'
const SAVE_LISTED = `
  insert into listed_facts (tenant_id, base_url, model, facts_json, listed_at)
  select ?, ?, value ->> 0, value -> 1, ? from json_each(?)`

/** Passes over a model that has been edited since it was read. */
export async function saveCatalogued(db: Db, models: readonly ModelConfig[]): Promise<void> {
  for (const { catalogued, id, config_revision } of models)
    await db.executeQuery(CompiledQuery.raw(SAVE_CATALOGUED, [JSON.stringify(catalogued), id, config_revision]))
}

/** Adds to the model's measured facts, unless its configuration has changed since they were measured. Null clears one. */
export async function saveMeasuredFacts(
  db: Db,
  { id, security_revision }: Pick<ModelConfig, 'id' | 'security_revision'>,
  facts: { [Name in keyof MeasuredFacts]?: MeasuredFacts[Name] | null },
): Promise<void> {
  await db
    .updateTable('model_configs')
    .set({ measured_facts_json: sql`json_patch(measured_facts_json, ${JSON.stringify(facts)})` })
    .where((where) => where.and({ id, security_revision }))
    .execute()
}

export async function hasListedFacts(db: Db, tenant_id: string, base_url: string): Promise<boolean> {
  const found = db
    .selectFrom('listed_facts')
    .select('model')
    .where((where) => where.and({ tenant_id, base_url }))
  return (await found.limit(1).executeTakeFirst()) !== undefined
}

/** Replaces all that the list at this Base URL said before. */
export async function saveListedFacts(
  db: Db,
  tenant_id: string,
  base_url: string,
  byModel: readonly (readonly [string, StatedFacts])[],
): Promise<void> {
  const now = Date.now()
  const rows = db.deleteFrom('listed_facts')
  await rows.where((where) => where.and({ tenant_id, base_url })).execute()
  await rows
    .where('listed_at', '<', now - UNCLAIMED_MS)
    .where('base_url', 'not in', db.selectFrom('provider_urls').select('base_url'))
    .execute()
  await db.executeQuery(CompiledQuery.raw(SAVE_LISTED, [tenant_id, base_url, now, JSON.stringify(byModel)]))
}
