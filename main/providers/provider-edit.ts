// An edit of a provider, and what it does to the provider's models.
import { isDeepStrictEqual } from 'node:util'
import { readBaseUrl, sameOrigin } from '#main/models/base-url.ts'
import { readCredentialPatch } from '#main/models/credential-input.ts'
import { keyOrigins, requireCredentialsAgain, requireNewKeys, sealCredentials } from '#main/models/credentials.ts'
import { readPriceMultiplier } from '#main/models/facts/user-facts.ts'
import { invalid } from '#main/models/invalid.ts'
import { MAX_NAME_LENGTH } from '#main/models/names.ts'
import { readText } from '#main/models/text-field.ts'
import { edited } from '#main/models/transitions.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Db, ModelConfig, Provider } from '#main/store/schema.ts'
import { audit, changeOf } from '#main/store/tables/audit-log.ts'
import { listProviderModels, updateModel } from '#main/store/tables/model-configs.ts'
import { credentialsOf, findProvider, requireProvider, saveProvider, usualUrl } from '#main/store/tables/providers.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject } from '#shared/json.ts'
import type { ProviderPatch } from '#shared/providers.ts'

/** Valid, encrypted, and not yet stored. */
export interface ProviderEdit {
  before: Provider
  after: Provider
  /** Where the keys change and the headers do not: each key's position in the old pool from 0, or -1 if it is new. */
  key_origins?: number[]
}

export async function readProviderEdit(vault: Vault, before: Provider, input: ProviderPatch): Promise<ProviderEdit> {
  const { expected_revision = before.config_revision } = input
  if (expected_revision !== before.config_revision) throw new ModelbayError('MODEL_CONFIG_CONFLICT')
  const name = readText('name', input.name ?? before.name, MAX_NAME_LENGTH).normalize()
  const base_urls = readBaseUrls(before.base_urls, input.base_urls)
  const { price_multiplier: multiplier = before.price_multiplier } = input
  const price_multiplier = readPriceMultiplier(multiplier)
  const patch = readCredentialPatch(input)
  const [from] = Object.values(before.base_urls)
  if (from === undefined && !patch.keys) throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys' })
  const moves = from !== undefined && !sameOrigin(from, usualUrl({ base_urls }))
  if (moves) requireCredentialsAgain(before, patch)
  await requireNewKeys(vault, before, patch)
  const sealed = await sealCredentials(vault, before, patch)
  // `requireNewKeys` does not decrypt a sole key, which may be damaged, so replacing it with itself is caught here.
  if (patch.replaced && sealed === before && !moves)
    throw invalid('replace_key', 'key_already_in_pool', { position: patch.replaced.position })
  // A provider that the user has named, priced or pointed somewhere is no longer deleted with its last model.
  const automatic =
    before.automatic &&
    name === before.name &&
    price_multiplier === before.price_multiplier &&
    isDeepStrictEqual(base_urls, before.base_urls)
  const after = {
    ...before,
    name,
    base_urls,
    ...credentialsOf(sealed),
    automatic,
    price_multiplier,
    preset: moves ? null : before.preset,
  }
  return { before, after, key_origins: sealed === before ? undefined : await keyOrigins(vault, before, sealed) }
}

function readBaseUrls(saved: Provider['base_urls'], patch: unknown = {}): Provider['base_urls'] {
  if (!isObject(patch)) throw invalid('base_urls', 'field_wrong_type')
  const urls = new Map(Object.entries(saved))
  for (const [api_protocol, url] of Object.entries(patch)) {
    if (url === null) urls.delete(api_protocol)
    else if (url !== saved[api_protocol]) urls.set(protocolOf(api_protocol).id, readBaseUrl(url))
  }
  const [first, ...others] = urls.values()
  if (first === undefined) throw invalid('base_url', 'field_required')
  if (others.some((url) => !sameOrigin(first, url))) throw invalid('base_url', 'provider_one_origin')
  return Object.fromEntries(urls)
}

function changesCredentials({ before, after }: ProviderEdit): boolean {
  return before.sealed_credentials !== after.sealed_credentials || before.key_status !== after.key_status
}

/** The models whose URL or credentials the edit changes. Refuses an edit that could not be saved as things now stand. */
export async function modelsAffectedBy(db: Db, edit: ProviderEdit): Promise<ModelConfig[]> {
  const { before, after } = edit
  const stored = await requireProvider(db, before.tenant_id, { id: before.id })
  if (stored.config_revision !== before.config_revision) throw new ModelbayError('MODEL_CONFIG_CONFLICT')
  if (after.name !== before.name) await requireFreeProviderName(db, after)
  const models = await listProviderModels(db, before)
  const stranded = models.filter(({ api_protocol }) => !after.base_urls[api_protocol])
  if (stranded.length > 0) throw invalid('base_url', 'provider_url_in_use', { count: stranded.length })
  return models.filter(
    ({ api_protocol, base_url }) => changesCredentials(edit) || after.base_urls[api_protocol] !== base_url,
  )
}

export async function requireFreeProviderName(db: Db, { tenant_id, name }: Provider): Promise<void> {
  if (await findProvider(db, tenant_id, { name })) throw invalid('name', 'provider_name_taken')
}

/**
 * Saves the edit. Each model that it affects loses its trust, unless `keepTrust` saves that model itself and gives
 * true. Gives the models that lost it, as they were.
 */
export async function commitProviderEdit(
  db: Db,
  edit: ProviderEdit,
  keepTrust?: (model: ModelConfig) => Promise<boolean>,
): Promise<ModelConfig[]> {
  const { before, after } = edit
  const affected = await modelsAffectedBy(db, edit)
  const credentials = changesCredentials(edit) ? after : undefined
  const changesUrls = !isDeepStrictEqual(before.base_urls, after.base_urls)
  const changes = [
    ...changeOf('name', before.name, after.name),
    ...changeOf('price_multiplier', before.price_multiplier, after.price_multiplier),
    ...(changesUrls ? [{ field: 'base_url' }] : []),
    ...(credentials ? [{ field: 'credentials' }] : []),
  ]
  if (changes.length === 0) return []
  await saveProvider(db, { ...after, config_revision: before.config_revision + 1 })
  await audit(db, 'provider', after, 'edited', changes)

  const untrusted: ModelConfig[] = []
  for (const model of affected) {
    if (await keepTrust?.(model)) continue
    const fields = { ...model, base_url: after.base_urls[model.api_protocol] ?? model.base_url }
    await updateModel(db, model, edited(model, fields, credentials, new Date().toISOString()))
    untrusted.push(model)
  }
  return untrusted
}
