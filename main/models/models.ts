import { randomUUID } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import type { Vault } from '#main/secrets/vault.ts'
import {
  deleteModel,
  insertModel,
  listModels,
  refusePausedMove,
  requireModel,
  rereadModel,
  updateModel,
} from '#main/store/tables/model-configs.ts'
import { stopAwaitingDefault } from '#main/store/tables/roles.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { originOf, providersAt, requireProvider } from '#main/store/tables/providers.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { Page } from '#shared/pages.ts'
import type { Dependents, ModelPatch, ModelPreview, ModelRef, ModelView, NewModel } from '#shared/models.ts'
import { takeAwaitedRoles } from './awaited-roles.ts'
import { dependentsOf } from './dependents.ts'
import { type Draft, draftOnProvider, type Edit, modelFrom, readDraft, withDraft } from './draft.ts'
import { CatalogueCache } from './facts/catalogue-cache.ts'
import { type ListingDraft, listingDraft } from './facts/listing.ts'
import { invalid } from './invalid.ts'
import { type Environment, withKeyFromVariable } from './key-variable.ts'
import { requireFreeName } from './names.ts'
import { previewOf } from './preview.ts'
import { readText } from './text-field.ts'
import { disabled, enabled, madeDefault, requireRevision } from './transitions.ts'
import { loadView, loadViews } from './view.ts'

type Transition = (model: ModelConfig, now: string) => ModelConfig

/** Applies the transitions to the store. Credentials are sealed before a transaction begins, as a keychain can be slow. */
export class Models {
  readonly #store: Store
  readonly #vault: Vault
  readonly #changes: Changes
  readonly #env: Environment
  readonly #catalogue: CatalogueCache

  constructor(
    store: Store,
    vault: Vault,
    changes: Changes,
    env: Environment = {},
    catalogue = new CatalogueCache(store),
  ) {
    this.#store = store
    this.#vault = vault
    this.#changes = changes
    this.#env = env
    this.#catalogue = catalogue
  }

  async list(workspace: string, page?: Page): Promise<ModelView[]> {
    const models = await this.#store.read(async (db) => {
      await requireWorkspace(db, workspace)
      return listModels(db, workspace, page)
    })
    return loadViews(this.#store, this.#catalogue, models)
  }

  async get(workspace: string, ref: ModelRef): Promise<ModelView> {
    return this.#viewOf(await this.#load(workspace, ref))
  }

  async preview(workspace: string, ref: ModelRef | undefined, draft: Partial<NewModel>): Promise<ModelPreview> {
    await this.#store.read((db) => requireWorkspace(db, workspace))
    // A preview does not read the variable, so its name stands in for the key.
    const typed = draft.key_variable ? { ...draft, keys: [draft.key_variable] } : draft
    return previewOf(this.#vault, typed, ref && (await this.#load(workspace, ref)))
  }

  async create(workspace: string, input: NewModel): Promise<ModelView> {
    await this.#store.read((db) => requireWorkspace(db, workspace))
    return this.#insert(workspace, await this.#read(workspace, input))
  }

  /** Adds an untested model that is the original after the edit. As in any edit, keys stay with their origin. */
  async createCopy(workspace: string, original: ModelRef, input: ModelPatch): Promise<ModelView> {
    return this.#insert(workspace, await this.#read(workspace, input, await this.#load(workspace, original)))
  }

  #insert(workspace: string, draft: Draft): Promise<ModelView> {
    return this.#write(async (db) => {
      const model = modelFrom(draft, randomUUID(), workspace, new Date().toISOString())
      await requireWorkspace(db, workspace)
      await requireFreeName(db, model)

      return insertModel(db, model)
    })
  }

  /** An edit for Test and replace: checked and sealed, but not stored. */
  async draft(workspace: string, ref: ModelRef, input: ModelPatch): Promise<Edit> {
    const draft = await this.#draft(workspace, ref, input)
    // The commit checks again, in case the pause begins during the test.
    await this.#store.read((db) => refusePausedMove(db, draft.saved, { ...draft.saved, ...draft.fields }))
    return draft
  }

  async #draft(workspace: string, ref: ModelRef, input: ModelPatch): Promise<Edit> {
    const saved = await this.#load(workspace, ref)
    const { expected_revision = saved.config_revision } = input
    if (!Number.isInteger(expected_revision)) throw invalid('expected_revision', 'field_wrong_type')
    requireRevision(saved, expected_revision)

    const draft = await this.#read(workspace, input, saved)
    const { name } = draft.fields
    // The commit checks again. Refusing now avoids testing an edit that could never be saved.
    if (name !== saved.name) await this.#store.read((db) => requireFreeName(db, { tenant_id: workspace, name }))
    return { ...draft, saved, clears_window: input.measured_window === null }
  }

  async edit(workspace: string, ref: ModelRef, input: ModelPatch): Promise<ModelView> {
    const draft = await this.#draft(workspace, ref, input)
    const { saved } = draft
    return this.#apply(workspace, { id: saved.id }, (model, now) => {
      requireRevision(model, saved.config_revision)
      return withDraft(model, draft, now)
    })
  }

  /** A form that names an endpoint and its credentials, though perhaps no model yet. */
  async draftForListing(workspace: string, ref: ModelRef | undefined, input: ModelPatch): Promise<ListingDraft> {
    const saved = ref && (await this.#load(workspace, ref))
    const untuned = { ...input, temperature: null, max_output_tokens: null, user_facts: {} }
    const draft = await this.#read(workspace, { ...untuned, name: 'listing', model: 'listing' }, saved)
    return listingDraft(draft, workspace, this.#store, this.#changes)
  }

  enable(workspace: string, ref: ModelRef): Promise<ModelView> {
    return this.#apply(workspace, ref, enabled, takeAwaitedRoles)
  }

  disable(workspace: string, ref: ModelRef): Promise<ModelView> {
    return this.#apply(workspace, ref, disabled)
  }

  makeDefault(workspace: string, ref: ModelRef): Promise<ModelView> {
    return this.#apply(workspace, ref, madeDefault, (db) => stopAwaitingDefault(db, workspace))
  }

  /** What deleting the models or routes with these ids would affect. Disabling a model affects the same. */
  dependents(workspace: string, ids: readonly string[]): Promise<Dependents> {
    return this.#store.read((db) => dependentsOf(db, workspace, new Set(ids)))
  }

  /** Gives the model as it last was. */
  async remove(workspace: string, ref: ModelRef): Promise<ModelView> {
    const removed = await this.#store.write(async (db) => {
      const model = await requireModel(db, workspace, ref)
      const view = await loadView(db, model)
      await deleteModel(db, model)
      return view
    })
    this.#changes.announce('models')
    return removed
  }

  async #read(workspace: string, input: ModelPatch, saved?: ModelConfig): Promise<Draft> {
    const given = withKeyFromVariable(input, this.#env)
    if (input.provider === undefined) {
      return readDraft(this.#vault, given, saved, (url) =>
        this.#store.read((db) => providersAt(db, workspace, originOf(url))),
      )
    }
    const name = readText('provider', input.provider, Infinity)
    return draftOnProvider(await this.#store.read((db) => requireProvider(db, workspace, { name })), given, saved)
  }

  #load(workspace: string, ref: ModelRef): Promise<ModelConfig> {
    return this.#store.read((db) => requireModel(db, workspace, ref))
  }

  #apply(
    workspace: string,
    ref: ModelRef,
    transition: Transition,
    afterwards?: (db: Db, model: ModelConfig) => Promise<unknown>,
  ): Promise<ModelView> {
    return this.#write(async (db) => {
      const before = await requireModel(db, workspace, ref)
      const after = transition(before, new Date().toISOString())
      if (after.name !== before.name) await requireFreeName(db, after)
      const saved = after === before ? before : await updateModel(db, before, after)
      await afterwards?.(db, saved)
      return saved
    })
  }

  async #write(change: (db: Db) => Promise<ModelConfig>): Promise<ModelView> {
    const view = await this.#viewOf(await this.#store.write(async (db) => rereadModel(db, await change(db))))
    this.#changes.announce('models')
    return view
  }

  async #viewOf(model: ModelConfig): Promise<ModelView> {
    const filled = await this.#catalogue.fillOne(model)
    return this.#store.read((db) => loadView(db, filled))
  }
}
