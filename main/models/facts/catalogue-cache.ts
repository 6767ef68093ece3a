import { CATALOGUE_VERSION } from '#main/pricing/catalogue.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { saveCatalogued } from '#main/store/tables/model-facts.ts'
import type { WorkerThread } from '#main/worker/worker-thread.ts'
import { lookUp } from './tasks.ts'

/** The catalogue is slow to load, so each model is looked up once for each of its versions, and the answer is stored. */
export class CatalogueCache {
  readonly #store: Store
  #worker: WorkerThread | undefined

  constructor(store: Store) {
    this.#store = store
  }

  /** For a process that serves streams, which loading the catalogue would hold up. */
  useWorkerThread(worker: WorkerThread): void {
    this.#worker = worker
  }

  /** The models, each with its present entry. It never fails or waits for a lock. Call it outside a transaction. */
  async fill(models: ModelConfig[]): Promise<ModelConfig[]> {
    const filled = await this.#lookUpStale(models)
    if (filled.size === 0) return models
    await this.#store.writeIfFree((db) => saveCatalogued(db, [...filled.values()])).catch(() => {})
    return models.map((model) => filled.get(model) ?? model)
  }

  async fillOne(model: ModelConfig): Promise<ModelConfig> {
    const [filled = model] = await this.fill([model])
    return filled
  }

  /** Stores nothing. */
  async fillUnsaved(model: ModelConfig): Promise<ModelConfig> {
    return (await this.#lookUpStale([model])).get(model) ?? model
  }

  async #lookUpStale(models: ModelConfig[]): Promise<Map<ModelConfig, ModelConfig>> {
    const stale = models.filter(({ catalogued }) => catalogued?.version !== CATALOGUE_VERSION)
    if (stale.length === 0) return new Map()
    const wanted = stale.map(({ base_url, model }) => ({ base_url, model }))
    const entries = await (this.#worker?.run('catalogue', 'lookUp', wanted) ?? lookUp(wanted)).catch(() => undefined)
    return new Map(entries && stale.map((model, at) => [model, { ...model, catalogued: entries[at] ?? null }]))
  }
}
