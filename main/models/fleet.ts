import { randomUUID } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import type { Vault } from '#main/secrets/vault.ts'
import {
  deleteModel,
  findModel,
  insertModel,
  requireModel,
  rereadModel,
  updateModel,
} from '#main/store/tables/model-configs.ts'
import { carryResults, listPastTests } from '#main/store/tables/probe-results.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { originOf, providersAt } from '#main/store/tables/providers.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { BulkOutcome, PastTest } from '#shared/fleet.ts'
import type { ModelRef, ModelView } from '#shared/models.ts'
import { takeAwaitedRoles } from './awaited-roles.ts'
import { asAlreadyStored, sealWithoutKey } from './credentials.ts'
import { CatalogueCache } from './facts/catalogue-cache.ts'
import { type ModelInput, readFields, readModelId } from './fields.ts'
import { invalid } from './invalid.ts'
import { findFreeName, requireFreeName } from './names.ts'
import { created, disabled, enabled, requireRevision, withTestedKeys } from './transitions.ts'
import { loadView, loadViews, viewOf } from './view.ts'

export const MAX_COPIES = 2000
const MAX_PAST_TESTS = 50

export type BulkAction = 'enable' | 'disable' | 'remove'

/** Bulk edits and copies of models, a model's key pool, and its test history. */
export class Fleet {
  readonly #store: Store
  readonly #vault: Vault
  readonly #changes: Changes
  readonly #catalogue: CatalogueCache

  constructor(store: Store, vault: Vault, changes: Changes, catalogue = new CatalogueCache(store)) {
    this.#store = store
    this.#vault = vault
    this.#changes = changes
    this.#catalogue = catalogue
  }

  async duplicate(workspace: string, ref: ModelRef, name?: string): Promise<ModelView> {
    const copy = await this.#write(async (db) => {
      const source = await requireModel(db, workspace, ref)
      return insertCopy(db, source, { name: name ?? (await findFreeName(db, source)) })
    })
    return viewOf(await this.#catalogue.fillOne(copy))
  }

  async addMany(workspace: string, ref: ModelRef, model_ids: readonly string[]): Promise<ModelView[]> {
    if (model_ids.length > MAX_COPIES) throw invalid('model_ids', 'too_many_copies', { max: MAX_COPIES })
    const ids = new Set(model_ids.map(readModelId))
    const added = await this.#write(async (db) => {
      // The user's facts describe the source's model id, so the copies do not inherit them.
      const source = { ...(await requireModel(db, workspace, ref)), user_facts: {} }
      const copies: ModelConfig[] = []
      for (const model of ids) {
        const name = await findFreeName(db, { tenant_id: workspace, name: model })
        copies.push(await insertCopy(db, source, { name, model }))
      }
      return copies
    })
    return loadViews(this.#store, this.#catalogue, added)
  }

  applyToMany(workspace: string, refs: readonly ModelRef[], action: BulkAction): Promise<BulkOutcome> {
    return this.#write(async (db) => {
      await requireWorkspace(db, workspace)
      const refused: BulkOutcome['refused'] = []
      const models = new Map<string, ModelConfig>()
      for (const ref of refs) {
        const model = await findModel(db, workspace, ref)
        if (model) models.set(model.id, model)
        else refused.push({ id: '', name: '', ...ref, error: new ModelbayError('MODEL_CONFIG_NOT_FOUND').toJSON() })
      }
      let done = 0
      for (const model of models.values()) {
        try {
          await apply(db, model, action)
          if (action === 'enable') await takeAwaitedRoles(db, model)
          done++
        } catch (error) {
          // A rule refuses before anything is written. A failure of the store itself rolls everything back.
          if (!(error instanceof ModelbayError)) throw error
          refused.push({ id: model.id, name: model.name, error: error.toJSON() })
        }
      }
      return { done, refused }
    })
  }

  history(workspace: string, ref: ModelRef): Promise<PastTest[]> {
    return this.#store.read(async (db) => listPastTests(db, await requireModel(db, workspace, ref), MAX_PAST_TESTS))
  }

  async removeKey(workspace: string, ref: ModelRef, position: number): Promise<ModelView> {
    const saved = await this.#store.read((db) => requireModel(db, workspace, ref))
    const remaining = await sealWithoutKey(this.#vault, saved, position)
    const nearby = await this.#store.read((db) => providersAt(db, workspace, originOf(saved.base_url)))
    const credentials = await asAlreadyStored(this.#vault, remaining.credentials, nearby)
    return this.#write(async (db) => {
      const before = await requireModel(db, workspace, { id: saved.id })
      requireRevision(before, saved.config_revision)
      const after = await updateModel(db, before, withTestedKeys(before, credentials, new Date().toISOString()))
      await carryResults(db, before, after, remaining.key_origins)
      return loadView(db, after)
    })
  }

  async #write<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    const result = await this.#store.write(change)
    this.#changes.announce('models')
    return result
  }
}

/** A copy keeps its source's Base URL, so the credentials go nowhere new. */
async function insertCopy(
  db: Db,
  source: ModelConfig,
  changes: Pick<ModelInput, 'name' | 'model'>,
): Promise<ModelConfig> {
  const identity = { id: randomUUID(), tenant_id: source.tenant_id, provider_id: source.provider_id }
  const copy = created(identity, readFields(changes, source), source, new Date().toISOString())
  await requireFreeName(db, copy)
  return rereadModel(db, await insertModel(db, copy))
}

async function apply(db: Db, model: ModelConfig, action: BulkAction): Promise<void> {
  if (action === 'remove') return deleteModel(db, model)
  const after = (action === 'enable' ? enabled : disabled)(model, new Date().toISOString())
  if (after !== model) await updateModel(db, model, after)
}
