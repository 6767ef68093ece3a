import { hash } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import { currentOptions } from '#main/models/fingerprint.ts'
import type { Store } from '#main/store/store.ts'
import { requireModel } from '#main/store/tables/model-configs.ts'
import { configurationOf, deleteMends, listMends, type MendedModel, saveMend } from '#main/store/tables/model-mends.ts'
import type { KeptMend, Mend } from '#shared/mends.ts'
import type { ModelRef } from '#shared/models.ts'
import { suggestionOf } from './suggestion.ts'

const RETRY_MS = 250
const MEMORY_MS = 3_600_000
const MAX_IN_MEMORY = 256

/** A mend with which a request has succeeded. */
export interface ProvenMend {
  mend: Mend
  /** It is about one conversation's content, so only this process remembers it, for an hour. */
  in_memory: boolean
}

interface Entry extends ProvenMend {
  model: MendedModel
  expires_at: number
}

/** The mends that have worked for each model. A call waits for no write, and reads the store only after it has changed. */
export class KeptMends {
  readonly #store: Store
  readonly #changes: Changes
  readonly #stored = new Map<string, Promise<Mend[]>>()
  #storedVersion = ''
  /** Those that are never stored, and those that have not been yet. */
  #entries: Entry[] = []
  #timer: NodeJS.Timeout | undefined
  #closed = false

  constructor(store: Store, changes: Changes) {
    this.#store = store
    this.#changes = changes
  }

  /** Oldest first. */
  of(model: MendedModel): Promise<Mend[]> {
    const stored = this.#read(model.id)
    if (this.#entries.length === 0) return stored
    this.#entries = this.#entries.filter(({ expires_at }) => expires_at > performance.now())
    const own = this.#entries.filter((entry) => configurationOf(entry.model) === configurationOf(model))
    return stored.then((mends) => [...mends, ...own.map(({ mend }) => mend)])
  }

  add(model: MendedModel, proven: ProvenMend[]): void {
    if (proven.length === 0) return
    const expires_at = performance.now() + MEMORY_MS
    this.#entries = [...this.#entries, ...proven.map((one) => ({ ...one, model, expires_at }))].slice(-MAX_IN_MEMORY)
    this.#writeIn(0)
  }

  /** A change that is kept for several circumstances is listed once. */
  list(workspace: string, ref: ModelRef): Promise<KeptMend[]> {
    return this.#store.read(async (db) => {
      const model = await requireModel(db, workspace, ref)
      const groups = Map.groupBy(await listMends(db, model.id), idOf)
      return [...groups].flatMap(([id, [first, ...others]]) => {
        if (!first) return []
        const is_narrow = [first, ...others].every(({ scope }) => scope !== '')
        return {
          id,
          name: first.name,
          ...suggestionOf(first, currentOptions(model)),
          is_narrow,
          kept_at: first.kept_at,
        }
      })
    })
  }

  /** Without `id`, clears all of the model's. */
  async clear(workspace: string, ref: ModelRef, id?: string): Promise<void> {
    const isMeant = (mend: Mend): boolean => id === undefined || idOf(mend) === id
    await this.#store.write(async (db) => {
      const model = await requireModel(db, workspace, ref)
      this.#entries = this.#entries.filter((entry) => entry.model.id !== model.id || !isMeant(entry.mend))
      await deleteMends(db, model.id, (await listMends(db, model.id)).filter(isMeant))
    })
    this.#changes.announce('models')
  }

  close(): Promise<void> {
    this.#closed = true
    return this.#write()
  }

  #read(model_id: string): Promise<Mend[]> {
    const version = this.#store.version()
    if (version !== this.#storedVersion) this.#stored.clear()
    this.#storedVersion = version
    let stored = this.#stored.get(model_id)
    // A call must not fail because the kept mends cannot be read.
    if (!stored)
      this.#stored.set(model_id, (stored = this.#store.read((db) => listMends(db, model_id)).catch(() => [])))
    return stored
  }

  #writeIn(ms: number): void {
    clearTimeout(this.#timer)
    if (!this.#closed) this.#timer = setTimeout(() => void this.#write(), ms).unref()
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer)
    const unwritten = this.#entries.filter(({ in_memory, expires_at }) => !in_memory && expires_at > performance.now())
    if (unwritten.length === 0) return
    try {
      await this.#store.writeIfFree(async (db) => {
        for (const { model, mend } of unwritten) await saveMend(db, model, mend, new Date().toISOString())
      })
    } catch {
      return this.#writeIn(RETRY_MS)
    }
    this.#entries = this.#entries.filter((entry) => !unwritten.includes(entry))
    this.#changes.announce('models')
  }
}

function idOf({ option, value }: Mend): string {
  return hash('sha256', JSON.stringify([option, value]), 'hex').slice(0, 8)
}
