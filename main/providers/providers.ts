import { randomUUID } from 'node:crypto'
import type { KeyPools } from '#main/client/key-pools.ts'
import type { Changes } from '#main/events/changes.ts'
import { asAlreadyStored, sealWithoutKey, WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { draftOnProvider, modelFrom } from '#main/models/draft.ts'
import type { CatalogueCache } from '#main/models/facts/catalogue-cache.ts'
import { type ListingDraft, listingDraft } from '#main/models/facts/listing.ts'
import { readModelId } from '#main/models/fields.ts'
import { MAX_COPIES } from '#main/models/fleet.ts'
import { invalid } from '#main/models/invalid.ts'
import { type Environment, withKeyFromVariable } from '#main/models/key-variable.ts'
import { findFreeName } from '#main/models/names.ts'
import { presetEndpoint } from '#main/models/presets.ts'
import { withTestedKeys } from '#main/models/transitions.ts'
import { obstacleToCalls } from '#main/models/trust.ts'
import { loadViews } from '#main/models/view.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Db, ModelConfig, Provider } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { audit } from '#main/store/tables/audit-log.ts'
import {
  deleteModel,
  insertModel,
  listModels,
  listProviderModels,
  rereadModel,
  updateModel,
} from '#main/store/tables/model-configs.ts'
import { carryResults } from '#main/store/tables/probe-results.ts'
import {
  deleteProvider,
  listProviders,
  originOf,
  providersAt,
  requireProvider,
  saveProvider,
  usualUrl,
} from '#main/store/tables/providers.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { Page } from '#shared/pages.ts'
import type { ModelRef, ModelView } from '#shared/models.ts'
import type { ModelsToAdd, NewProvider, ProviderAccount, ProviderPatch, ProviderView } from '#shared/providers.ts'
import { balanceApiOf } from './balance-apis.ts'
import { defaultsFor, type ModelDefaults, presetOf } from './model-defaults.ts'
import { commitProviderEdit, type ProviderEdit, readProviderEdit, requireFreeProviderName } from './provider-edit.ts'
import { mergeTwins } from './twins.ts'

export interface ProvidersParts {
  store: Store
  vault: Vault
  changes: Changes
  pools: KeyPools
  env: Environment
  catalogue: CatalogueCache
}

/** A workspace's accounts. Credentials are encrypted before a transaction begins, as a keychain can be slow. */
export class Providers {
  readonly #parts: ProvidersParts

  constructor(parts: ProvidersParts) {
    this.#parts = parts
  }

  list(workspace: string): Promise<ProviderView[]> {
    return this.#parts.store.read(async (db) => {
      await requireWorkspace(db, workspace)
      const models = Map.groupBy(await listModels(db, workspace), ({ provider_id }) => provider_id)
      return (await listProviders(db, workspace)).map((provider) =>
        this.#viewOf(provider, models.get(provider.id) ?? []),
      )
    })
  }

  listAccounts(workspace: string, page?: Page): Promise<ProviderAccount[]> {
    return this.#parts.store.read(async (db) => {
      await requireWorkspace(db, workspace)
      return (await listProviders(db, workspace, page)).map((provider) => this.#accountOf(provider))
    })
  }

  get(workspace: string, ref: ModelRef): Promise<ProviderView> {
    return this.#parts.store.read((db) => this.#loadView(db, workspace, ref))
  }

  async create(workspace: string, input: NewProvider, models: ModelsToAdd[] = []): Promise<ProviderView> {
    const { store, vault } = this.#parts
    const read = await this.#readNew(workspace, input)
    const nearby = await store.read((db) => providersAt(db, workspace, originOf(usualUrl(read))))
    const provider = { ...read, ...(await asAlreadyStored(vault, read, nearby)) }
    return this.#write(async (db) => {
      await requireWorkspace(db, workspace)
      await requireFreeProviderName(db, provider)
      await saveProvider(db, provider)
      await audit(db, 'provider', provider, 'created')
      return this.#viewOf(provider, await insertModels(db, provider, models))
    })
  }

  /** An edit for Test and replace: checked and encrypted, but not stored. */
  async draft(workspace: string, ref: ModelRef, patch: ProviderPatch): Promise<ProviderEdit> {
    const { vault, env } = this.#parts
    return readProviderEdit(vault, await this.#load(workspace, ref), withKeyFromVariable(patch, env))
  }

  /** Saves without a test, which ends the trust of every model that the edit affects. */
  async edit(workspace: string, ref: ModelRef, patch: ProviderPatch): Promise<ProviderView> {
    const edit = await this.draft(workspace, ref, patch)
    return this.#write(async (db) => {
      await commitProviderEdit(db, edit)
      return this.#loadView(db, workspace, { id: edit.before.id })
    })
  }

  /** The keys that stay have passed whatever the pool passed, so every model keeps its trust. */
  async removeKey(workspace: string, ref: ModelRef, position: number): Promise<ProviderView> {
    const before = await this.#load(workspace, ref)
    const { credentials, key_origins } = await sealWithoutKey(this.#parts.vault, before, position)
    return this.#write(async (db) => {
      await commitProviderEdit(db, { before, after: { ...before, ...credentials } }, async (model) => {
        await updateModel(db, model, withTestedKeys(model, credentials, new Date().toISOString()))
        await carryResults(db, model, model, key_origins)
        return true
      })
      return this.#loadView(db, workspace, { id: before.id })
    })
  }

  /** Gives the provider as it last was. */
  remove(workspace: string, ref: ModelRef, { force = false }: { force?: boolean } = {}): Promise<ProviderView> {
    return this.#write(async (db) => {
      const provider = await requireProvider(db, workspace, ref)
      const models = await listProviderModels(db, provider)
      if (models.length > 0 && !force) throw invalid('provider', 'provider_has_models', { count: models.length })
      for (const model of models) await deleteModel(db, model)
      await deleteProvider(db, provider)
      await audit(db, 'provider', provider, 'removed')
      return this.#viewOf(provider, models)
    })
  }

  /** Adds untested models, all or none. An id that the provider already has on this protocol is passed over. */
  async addModels(workspace: string, ref: ModelRef, ...models: ModelsToAdd[]): Promise<ModelView[]> {
    const { store, catalogue } = this.#parts
    const added = await this.#write(async (db) => insertModels(db, await requireProvider(db, workspace, ref), models))
    return loadViews(store, catalogue, added)
  }

  /** The protocol and the options that a new model of this provider starts with. */
  modelDefaults(workspace: string, ref: ModelRef, api_protocol?: string): Promise<ModelDefaults> {
    return this.#parts.store.read(async (db) =>
      defaultsFor(db, await requireProvider(db, workspace, ref), api_protocol),
    )
  }

  /** What `Client.listModels` takes, for a saved provider or for one that is only typed so far. */
  async draftForListing(
    workspace: string,
    source: ModelRef | NewProvider,
    api_protocol?: string,
  ): Promise<ListingDraft> {
    const { store, changes } = this.#parts
    const provider =
      'base_urls' in source
        ? await this.#readNew(workspace, { ...source, name: 'listing' })
        : await this.#load(workspace, source)
    const defaults = await store.read((db) => defaultsFor(db, provider, api_protocol))
    const draft = draftOnProvider(provider, { ...defaults, name: 'listing', model: 'listing' })
    return listingDraft(draft, workspace, store, changes)
  }

  /**
   * The providers that hold the key at `position` of this one's pool, itself first, each with the key's position there.
   */
  async holdersOfKey(
    workspace: string,
    ref: ModelRef,
    position: number,
  ): Promise<{ provider: ProviderView; position: number }[]> {
    const { store, vault } = this.#parts
    const own = await this.#load(workspace, ref)
    const key = (await vault.open(own.sealed_credentials)).keys[position - 1]
    const others = (await store.read((db) => listProviders(db, workspace))).filter(({ id }) => id !== own.id)
    const holders = [{ provider: await this.get(workspace, ref), position }]
    for (const { id, sealed_credentials, key_hints } of others) {
      // Equal keys have equal hints. Damaged credentials are reported where they are used.
      if (!key || !key_hints.includes(own.key_hints[position - 1] ?? '')) continue
      const at = await vault.open(sealed_credentials).then(
        ({ keys }) => keys.indexOf(key),
        () => -1,
      )
      if (at >= 0) holders.push({ provider: await this.get(workspace, { id }), position: at + 1 })
    }
    return holders
  }

  /** Finishes the migration to providers, if the master key can be had. Until then, an account may be listed twice. */
  async mergeMigrated(): Promise<void> {
    const { store, vault, changes } = this.#parts
    if (await mergeTwins(store, vault).catch(() => false)) changes.announce('models')
  }

  async #readNew(tenant_id: string, input: NewProvider): Promise<Provider> {
    const { vault, env } = this.#parts
    const preset = input.preset === undefined ? null : presetEndpoint(String(input.preset)).preset.id
    const blank = {
      id: randomUUID(),
      tenant_id,
      name: '',
      preset,
      base_urls: {},
      automatic: false,
      price_multiplier: 1,
      config_revision: 1,
    }
    return (await readProviderEdit(vault, { ...blank, ...WAITING_FOR_KEY }, withKeyFromVariable(input, env))).after
  }

  #load(workspace: string, ref: ModelRef): Promise<Provider> {
    return this.#parts.store.read((db) => requireProvider(db, workspace, ref))
  }

  async #loadView(db: Db, workspace: string, ref: ModelRef): Promise<ProviderView> {
    const provider = await requireProvider(db, workspace, ref)
    return this.#viewOf(provider, await listProviderModels(db, provider))
  }

  #accountOf(provider: Provider): ProviderAccount {
    const { id, name, base_urls, key_status, key_hints, header_names, price_multiplier, config_revision } = provider
    return {
      id,
      name,
      preset: presetOf(provider)?.id ?? null,
      host: URL.parse(usualUrl(provider))?.host ?? '',
      base_urls,
      key_status,
      key_count: key_hints.length,
      key_hints,
      key_states: this.#parts.pools.states(provider),
      header_names,
      price_multiplier,
      config_revision,
      has_balance: balanceApiOf(provider) !== undefined,
    }
  }

  #viewOf(provider: Provider, models: ModelConfig[]): ProviderView {
    return {
      ...this.#accountOf(provider),
      models: models.map((model) => ({
        id: model.id,
        name: model.name,
        api_protocol: model.api_protocol,
        model: model.model,
        in_service: obstacleToCalls(model) === undefined,
      })),
    }
  }

  async #write<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    const result = await this.#parts.store.write(change)
    this.#parts.changes.announce('models')
    return result
  }
}

async function insertModels(db: Db, provider: Provider, groups: ModelsToAdd[]): Promise<ModelConfig[]> {
  const { tenant_id } = provider
  if (!groups.every(({ model_ids }) => Array.isArray(model_ids))) throw invalid('model_ids', 'field_wrong_type')
  if (groups.flatMap(({ model_ids }) => model_ids).length > MAX_COPIES)
    throw invalid('model_ids', 'too_many_copies', { max: MAX_COPIES })
  const added: ModelConfig[] = []
  for (const { model_ids, kind, api_protocol } of groups) {
    const { siblings, ...shared } = await defaultsFor(db, provider, api_protocol)
    const present = new Set(siblings.map(({ model }) => model))
    for (const model of new Set(model_ids.map(readModelId))) {
      if (present.has(model)) continue
      const name = await findFreeName(db, { tenant_id, name: `${provider.name}/${model}` })
      const draft = draftOnProvider(provider, { ...shared, name, model, kind })
      const saved = await insertModel(db, modelFrom(draft, randomUUID(), tenant_id, new Date().toISOString()))
      added.push(await rereadModel(db, saved))
    }
  }
  return added
}
