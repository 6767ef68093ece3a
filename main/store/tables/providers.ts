import { sql } from 'kysely'
import { ModelbayError } from '#shared/errors.ts'
import type { Page } from '#shared/pages.ts'
import type { ModelRef } from '#shared/models.ts'
import type { Db, Provider, ProviderRow, StoredCredentials } from '../schema.ts'
import { requireWorkspace } from './workspaces.ts'

/** A URL that was altered outside Modelbay stands for itself, so that its model can still be listed. */
export function originOf(base_url: string): string {
  return URL.parse(base_url)?.origin ?? base_url
}

/** A provider's first Base URL. All of them have the same origin. */
export function usualUrl({ base_urls }: Pick<Provider, 'base_urls'>): string {
  return Object.values(base_urls)[0] ?? ''
}

export function listProviders(db: Db, tenant_id: string, page?: Page): Promise<Provider[]> {
  return selectProviders(db, { tenant_id }, page)
}

export function providersAt(db: Db, tenant_id: string, origin: string): Promise<Provider[]> {
  return selectProviders(db, { tenant_id, origin })
}

/** Those of every workspace that the migration could not tell from another without the master key. */
export function possibleTwins(db: Db): Promise<Provider[]> {
  return selectProviders(db, { may_have_twin: 1 })
}

export async function findProvider(db: Db, tenant_id: string, ref: ModelRef): Promise<Provider | undefined> {
  return (
    await selectProviders(db, { tenant_id, ...('id' in ref ? { id: ref.id } : { name: ref.name.normalize() }) })
  )[0]
}

export async function requireProvider(db: Db, tenant_id: string, ref: ModelRef): Promise<Provider> {
  const provider = await findProvider(db, tenant_id, ref)
  if (provider) return provider
  await requireWorkspace(db, tenant_id)
  throw new ModelbayError('PROVIDER_NOT_FOUND', { field: 'provider' })
}

/** Adds the provider, or replaces the one with its id. The caller must update its models. */
export async function saveProvider(
  db: Db,
  { base_urls, automatic, key_hints, header_names, ...fields }: Provider,
): Promise<void> {
  const urls = Object.entries(base_urls).map(([api_protocol, base_url]) => ({
    provider_id: fields.id,
    api_protocol,
    base_url,
  }))
  const row = {
    ...fields,
    origin: originOf(urls[0]?.base_url ?? ''),
    automatic: Number(automatic),
    key_hints_json: JSON.stringify(key_hints),
    header_names_json: JSON.stringify(header_names),
  }
  await db
    .insertInto('providers')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute()
  await db.deleteFrom('provider_urls').where('provider_id', '=', row.id).execute()
  await db.insertInto('provider_urls').values(urls).execute()
}

/** The provider must have no models. */
export async function deleteProvider(db: Db, { id }: Pick<Provider, 'id'>): Promise<void> {
  await db.deleteFrom('providers').where('id', '=', id).execute()
}

/** Gives `twin`'s models and Base URLs to `kept`. Both have the same credentials, so no model's configuration changes. */
export async function mergeProviders(db: Db, kept: Provider, twin: Provider): Promise<Provider> {
  const merged = {
    ...kept,
    base_urls: { ...kept.base_urls, ...twin.base_urls },
    config_revision: kept.config_revision + 1,
  }
  await db.updateTable('model_configs').set({ provider_id: kept.id }).where('provider_id', '=', twin.id).execute()
  await deleteProvider(db, twin)
  await saveProvider(db, merged)
  return merged
}

export async function markTwinsCompared(db: Db): Promise<void> {
  await db.updateTable('providers').set({ may_have_twin: 0 }).where('may_have_twin', '=', 1).execute()
}

export function credentialsOf({
  sealed_credentials,
  key_status,
  key_hints,
  header_names,
}: StoredCredentials): StoredCredentials {
  return { sealed_credentials, key_status, key_hints, header_names }
}

async function selectProviders(
  db: Db,
  wanted: Partial<Pick<ProviderRow, 'id' | 'tenant_id' | 'name' | 'origin'>> & { may_have_twin?: 1 },
  { after = '', limit = -1 }: Page = {},
): Promise<Provider[]> {
  const urls = sql<string>`(
    select json_group_object(api_protocol, base_url order by rowid) from provider_urls where provider_id = providers.id)`
  const rows = await db
    .selectFrom('providers')
    .selectAll()
    .select(urls.as('urls_json'))
    .where((where) => where.and(wanted))
    .where('name', '>', after)
    .orderBy('name')
    .limit(limit)
    .execute()
  return rows.map(({ id, tenant_id, name, preset, automatic, config_revision, urls_json, ...row }) => ({
    id,
    tenant_id,
    name,
    preset,
    base_urls: JSON.parse(urls_json) as Provider['base_urls'],
    sealed_credentials: row.sealed_credentials,
    key_status: row.key_status,
    key_hints: JSON.parse(row.key_hints_json) as string[],
    header_names: JSON.parse(row.header_names_json) as string[],
    automatic: automatic === 1,
    price_multiplier: row.price_multiplier,
    config_revision,
  }))
}
