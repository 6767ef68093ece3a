// Which provider a model belongs to. A model is saved with its URL and credentials, and the provider follows from those.
import { randomUUID } from 'node:crypto'
import { CompiledQuery } from 'kysely'
import type { Db, ModelConfig, Provider } from '../schema.ts'
import { credentialsOf, deleteProvider, findProvider, originOf, requireProvider, saveProvider } from './providers.ts'

const MAX_HOST_IN_NAME = 80
const MAX_NUMBERED_NAMES = 20

// An import runs this for every model, and building a query costs more than running it.
const FITTING = `
  select id, name, preset, base_url is not null as has_url from providers
  left join provider_urls on provider_id = id and api_protocol = ?
  where tenant_id = ? and origin = ? and sealed_credentials is ? and key_status = ? and coalesce(base_url = ?, true)`
const OWN_IF_FITTING = `${FITTING} and id = ?`
const BEST_FIT = `${FITTING} order by has_url desc, name limit 1`

type Fit = { id: string; name: string; preset: string | null; has_url: number }
type Placement = Pick<ModelConfig, 'provider_id' | 'provider'>

/**
 * Finds or makes the provider that has the model's URL and credentials, preferring the one that it names. No other
 * model is affected. `before` is the model as it is stored, if it is.
 */
export async function placeModel(db: Db, model: ModelConfig, before?: ModelConfig): Promise<Placement> {
  const { api_protocol, tenant_id, base_url, sealed_credentials, key_status, provider_id } = model
  const values = [api_protocol, tenant_id, originOf(base_url), sealed_credentials, key_status, base_url]
  async function first(query: string, ...more: string[]): Promise<Fit | undefined> {
    return (await db.executeQuery<Fit>(CompiledQuery.raw(query, [...values, ...more]))).rows[0]
  }
  const fit = (await first(OWN_IF_FITTING, provider_id)) ?? (await first(BEST_FIT))
  if (fit?.has_url && (fit.preset || !model.provider_preset)) return { provider_id: fit.id, provider: fit.name }

  const changeable = before && (await changedFor(db, model, before))
  const base = fit
    ? await requireProvider(db, tenant_id, { id: fit.id })
    : (changeable ?? (await newProviderFor(db, model)))
  const base_urls = { ...base.base_urls, [api_protocol]: base_url }
  const preset = base.preset ?? model.provider_preset
  await saveProvider(db, { ...base, preset, base_urls, config_revision: base.config_revision + 1 })
  return { provider_id: base.id, provider: base.name }
}

/** Once a model has left: an automatic provider keeps only the URLs that are in use, and is deleted if none is. */
export async function tidyProvider(db: Db, { tenant_id, provider_id }: ModelConfig): Promise<void> {
  const provider = await findProvider(db, tenant_id, { id: provider_id })
  if (!provider?.automatic) return
  const used = await protocolsInUse(db, provider)
  if (used.length === 0) return deleteProvider(db, provider)
  await db
    .deleteFrom('provider_urls')
    .where('provider_id', '=', provider_id)
    .where('api_protocol', 'not in', used)
    .execute()
}

/** The model's present provider, changed to suit it, where that touches no other model and stays at one origin. */
async function changedFor(db: Db, model: ModelConfig, before: ModelConfig): Promise<Provider | undefined> {
  if (model.provider_id !== before.provider_id || originOf(model.base_url) !== originOf(before.base_url))
    return undefined
  const provider = await requireProvider(db, before.tenant_id, { id: before.provider_id })
  const others = await protocolsInUse(db, provider, before.id)
  const changesCredentials =
    model.sealed_credentials !== provider.sealed_credentials || model.key_status !== provider.key_status
  const affectsOthers = changesCredentials ? others.length > 0 : others.includes(model.api_protocol)
  return affectsOthers ? undefined : { ...provider, ...credentialsOf(model) }
}

/** What a provider that is made for a model is called, unless that name is taken. */
export function automaticName(base_url: string): string {
  return URL.parse(base_url)?.host.slice(0, MAX_HOST_IN_NAME) || 'provider'
}

async function newProviderFor(db: Db, model: ModelConfig): Promise<Provider> {
  const { tenant_id, base_url, price_multiplier } = model
  const host = automaticName(base_url)
  let name = host
  for (let count = 2; await findProvider(db, tenant_id, { name }); count++)
    name = `${host}-${count <= MAX_NUMBERED_NAMES ? count : randomUUID().slice(0, 8)}`
  const identity = { id: randomUUID(), tenant_id, name, preset: null, price_multiplier }
  return { ...identity, base_urls: {}, ...credentialsOf(model), automatic: true, config_revision: 0 }
}

async function protocolsInUse(db: Db, provider: Provider, exceptModelId = ''): Promise<string[]> {
  const used: string[] = []
  for (const api_protocol of Object.keys(provider.base_urls)) {
    const user = await db
      .selectFrom('model_configs')
      .select('id')
      .where((where) => where.and({ provider_id: provider.id, api_protocol }))
      .where('id', '<>', exceptModelId)
      .limit(1)
      .executeTakeFirst()
    if (user) used.push(api_protocol)
  }
  return used
}
