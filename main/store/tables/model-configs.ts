import { CompiledQuery } from 'kysely'
import { ModelbayError } from '#shared/errors.ts'
import type { StatedFacts } from '#shared/facts.ts'
import type { Page } from '#shared/pages.ts'
import type { ModelRef } from '#shared/models.ts'
import { audit } from './audit-log.ts'
import { auditModelUpdate, auditNewModel } from './model-audit.ts'
import { configurationOf, deleteMends } from './model-mends.ts'
import { placeModel, tidyProvider } from './model-placement.ts'
import { recordRename } from './model-renames.ts'
import { isAt, type Located, placeOf, refuseIfPaused } from './rollouts.ts'
import { clearDefault, leaveRoutes, routeIdsOf } from './routes.ts'
import type { Db, ModelConfig, ModelRow, Provider, Tables } from '../schema.ts'
import { requireWorkspace } from './workspaces.ts'

// Every call starts with one of these, and building a query costs more than running it.
const MODELS = `
  select model.*, providers.name as provider, preset as provider_preset, price_multiplier, urls.base_url,
    sealed_credentials, key_status, key_hints_json, header_names_json,
    (select facts_json from listed_facts as listed
      where listed.tenant_id = model.tenant_id and listed.base_url = urls.base_url and listed.model = model.model
    ) as listed_facts_json
  from model_configs as model
  join providers on providers.id = model.provider_id
  join provider_urls as urls using (provider_id, api_protocol)`
const BY_ID = `${MODELS} where model.tenant_id = ? and model.id = ?`
const BY_NAME = `${MODELS} where model.tenant_id = ? and model.name = ?`
const THE_DEFAULT = `${MODELS} where model.tenant_id = ? and is_default = 1`
const OF_WORKSPACE = `${MODELS} where model.tenant_id = ? and model.name > ? order by model.name limit ?`
// The plus keeps SQLite from reading the whole workspace by its index.
const OF_PROVIDER = `${MODELS} where +model.tenant_id = ? and provider_id = ? order by model.name`
const MEMBERS = `${MODELS} join route_members on model_id = model.id where route_id = ? and model.tenant_id = ? order by position`
const NAME_HOLDERS = `select 1 from model_configs where tenant_id = ? and name = ?
  union all select 1 from routes where tenant_id = ? and name = ?`

const CONNECTION = [
  'provider_id',
  'provider_preset',
  'api_protocol',
  'base_url',
  'sealed_credentials',
  'key_status',
] as const

function lookup(workspace: string, ref: ModelRef | undefined): CompiledQuery {
  if (!ref) return CompiledQuery.raw(THE_DEFAULT, [workspace])
  if ('id' in ref) return CompiledQuery.raw(BY_ID, [workspace, ref.id])
  return CompiledQuery.raw(BY_NAME, [workspace, ref.name.normalize()])
}

/** With no `ref`, finds the default. */
export async function findModel(
  db: Db,
  workspace: string,
  ref: ModelRef | undefined,
): Promise<ModelConfig | undefined> {
  const { rows } = await db.executeQuery<ModelRow>(lookup(workspace, ref))
  return rows[0] && decode(rows[0])
}

export async function requireModel(db: Db, workspace: string, ref: ModelRef | undefined): Promise<ModelConfig> {
  const model = await findModel(db, workspace, ref)
  if (!model) throw await missingModel(db, workspace, ref)
  return model
}

/** A model that has just been saved, with all that its provider and its endpoint's list add to it. */
export function rereadModel(db: Db, { tenant_id, id }: ModelConfig): Promise<ModelConfig> {
  return requireModel(db, tenant_id, { id })
}

/** The error for a model that was not found, unless the workspace itself is what is missing. */
export async function missingModel(db: Db, workspace: string, ref: ModelRef | undefined): Promise<ModelbayError> {
  await requireWorkspace(db, workspace)
  return new ModelbayError(ref ? 'MODEL_CONFIG_NOT_FOUND' : 'MODEL_NO_DEFAULT')
}

export async function listModels(
  db: Db,
  tenant_id: string,
  { after = '', limit = -1 }: Page = {},
): Promise<ModelConfig[]> {
  const { rows } = await db.executeQuery<ModelRow>(CompiledQuery.raw(OF_WORKSPACE, [tenant_id, after, limit]))
  return rows.map(decode)
}

export async function listProviderModels(
  db: Db,
  { tenant_id, id }: Pick<Provider, 'tenant_id' | 'id'>,
): Promise<ModelConfig[]> {
  const { rows } = await db.executeQuery<ModelRow>(CompiledQuery.raw(OF_PROVIDER, [tenant_id, id]))
  return rows.map(decode)
}

/** A route's models, in order. */
export async function listMembers(db: Db, route: { id: string; tenant_id: string }): Promise<ModelConfig[]> {
  const { rows } = await db.executeQuery<ModelRow>(CompiledQuery.raw(MEMBERS, [route.id, route.tenant_id]))
  return rows.map(decode)
}

/** By a model or by a route. */
export async function isNameTaken(db: Db, workspace: string, name: string): Promise<boolean> {
  const { rows } = await db.executeQuery(CompiledQuery.raw(NAME_HOLDERS, [workspace, name, workspace, name]))
  return rows.length > 0
}

export async function hasEnabledChatModel(db: Db, workspace: string): Promise<boolean> {
  const found = await db
    .selectFrom('model_configs')
    .select('id')
    .where((where) => where.and({ tenant_id: workspace, kind: 'chat', enabled: 1 }))
    .limit(1)
    .executeTakeFirst()
  return found !== undefined
}

/** Gives the model with the provider that it has joined. */
export async function insertModel(db: Db, given: ModelConfig): Promise<ModelConfig> {
  const model = { ...given, ...(await placeModel(db, given)) }
  if (model.is_default) await refuseIfPaused(db, model.tenant_id, [model])
  await db.insertInto('model_configs').values(encode(model)).execute()
  await auditNewModel(db, model)
  return model
}

/** Refuses to bring the default, or a route's member, to a protocol and host that are paused. */
export async function refusePausedMove(
  db: Db,
  before: ModelConfig,
  after: Located & { is_default: boolean },
): Promise<void> {
  const moves = !isAt(placeOf(before), placeOf(after))
  // Only first activation, which a pause allows, makes the default of a model that was not enabled.
  const becomesDefault = after.is_default && !before.is_default && before.enabled
  if (becomesDefault || (moves && (after.is_default || (await routeIdsOf(db, before)).length > 0))) {
    await refuseIfPaused(db, after.tenant_id, [after])
  }
}

/**
 * Replaces `before`, provided that its revision is still the stored one. A new default takes over from the old. Gives
 * the model with the provider that it now has.
 */
export async function updateModel(db: Db, before: ModelConfig, given: ModelConfig): Promise<ModelConfig> {
  await refusePausedMove(db, before, given)
  const moves = CONNECTION.some((field) => before[field] !== given[field])
  const after = moves ? { ...given, ...(await placeModel(db, given, before)) } : given
  if (after.is_default && !before.is_default) await clearDefault(db, after.tenant_id)
  const { id, tenant_id, ...columns } = encode(after)
  const { numUpdatedRows } = await db
    .updateTable('model_configs')
    .set(columns)
    .where((where) => where.and({ id, tenant_id, config_revision: before.config_revision }))
    .executeTakeFirstOrThrow()
  if (numUpdatedRows !== 1n) throw new ModelbayError('MODEL_CONFIG_CONFLICT')
  if (moves) await tidyProvider(db, before)
  if (configurationOf(before) !== configurationOf(after)) await deleteMends(db, id)
  await recordRename(db, tenant_id, before.name, after.name)
  await auditModelUpdate(db, before, after)
  return after
}

export async function deleteModel(db: Db, model: ModelConfig): Promise<void> {
  await leaveRoutes(db, model)
  await db.deleteFrom('model_configs').where('id', '=', model.id).execute()
  await tidyProvider(db, model)
  await audit(db, 'model', model, 'removed')
}

function decode({
  protocol_options_json,
  key_hints_json,
  header_names_json,
  user_facts_json,
  measured_facts_json,
  listed_facts_json,
  catalogued_json,
  ...row
}: ModelRow): ModelConfig {
  return {
    ...row,
    options_by_protocol: JSON.parse(protocol_options_json) as ModelConfig['options_by_protocol'],
    key_hints: JSON.parse(key_hints_json) as string[],
    header_names: JSON.parse(header_names_json) as string[],
    user_facts: JSON.parse(user_facts_json) as StatedFacts,
    measured_facts: JSON.parse(measured_facts_json) as StatedFacts,
    listed_facts: JSON.parse(listed_facts_json ?? '{}') as StatedFacts,
    catalogued: JSON.parse(catalogued_json ?? 'null') as ModelConfig['catalogued'],
    enabled: row.enabled === 1,
    is_default: row.is_default === 1,
  }
}

function encode(model: ModelConfig): Tables['model_configs'] {
  const {
    provider: _name,
    provider_preset: _preset,
    price_multiplier: _multiplier,
    listed_facts: _listed,
    base_url: _url,
    sealed_credentials: _sealed,
    key_status: _status,
    key_hints: _hints,
    header_names: _headers,
    options_by_protocol,
    user_facts,
    measured_facts,
    catalogued,
    ...own
  } = model
  return {
    ...own,
    protocol_options_json: JSON.stringify(options_by_protocol),
    user_facts_json: JSON.stringify(user_facts),
    measured_facts_json: JSON.stringify(measured_facts),
    catalogued_json: catalogued && JSON.stringify(catalogued),
    enabled: Number(own.enabled),
    is_default: Number(own.is_default),
  }
}
