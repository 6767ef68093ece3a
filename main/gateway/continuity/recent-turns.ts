import type { KeptTurn } from './kept-turn.ts'

/** In characters, for each of the two generations. */
const CAPACITY = 2_000_000
const ENTRY_SIZE = 200

export interface Recent {
  /** Absent where it is known that nothing was kept. */
  turn?: KeptTurn
  /** This call's share of its turn, in characters. */
  size: number
  expires_at: number
}

/** A cache bounded by size. When the young generation is full it replaces the old one, so entries in use survive. */
export class RecentTurns {
  #young = new Map<string, Recent>()
  #old = new Map<string, Recent>()
  #size = 0

  get(key: string): Recent | undefined {
    const young = this.#young.get(key)
    if (young) return young
    const old = this.#old.get(key)
    if (old) this.set(key, old)
    return old
  }

  set(key: string, recent: Recent): void {
    if (this.#size > CAPACITY) {
      this.#old = this.#young
      this.#young = new Map()
      this.#size = 0
    }
    this.#young.set(key, recent)
    this.#size += recent.size + ENTRY_SIZE
  }
}
