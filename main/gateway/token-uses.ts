import type { Changes } from '#main/events/changes.ts'
import type { Store } from '#main/store/store.ts'
import { saveLastUse } from '#main/store/tables/tokens.ts'

const WRITE_INTERVAL_MS = 10_000
const RETRY_MS = 250

/** When each token was last used. A request only notes the time in memory, and a timer writes it. */
export class TokenUses {
  readonly #store: Store
  readonly #changes: Changes
  readonly #unwritten = new Map<string, number>()
  readonly #seen = new Set<string>()
  #timer: NodeJS.Timeout | undefined
  #closed = false

  constructor(store: Store, changes: Changes) {
    this.#store = store
    this.#changes = changes
  }

  note(hash: string): void {
    this.#unwritten.set(hash, Date.now())
    if (!this.#seen.has(hash)) {
      // Someone may be watching for this tool to connect.
      this.#seen.add(hash)
      this.#writeIn(0)
    } else if (!this.#timer) this.#writeIn(WRITE_INTERVAL_MS)
  }

  close(): Promise<void> {
    this.#closed = true
    return this.#write()
  }

  #writeIn(ms: number): void {
    clearTimeout(this.#timer)
    if (!this.#closed) this.#timer = setTimeout(() => void this.#write(), ms).unref()
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const uses = [...this.#unwritten]
    if (uses.length === 0) return
    try {
      await this.#store.writeIfFree(async (db) => {
        for (const [hash, at] of uses) await saveLastUse(db, hash, new Date(at).toISOString())
      })
    } catch {
      return this.#writeIn(RETRY_MS)
    }
    for (const [hash, at] of uses) if (this.#unwritten.get(hash) === at) this.#unwritten.delete(hash)
    this.#changes.announce('gateway')
  }
}
