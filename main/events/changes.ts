import type { AppEvent, Topic } from '#shared/contract.ts'

export type Listener = (event: AppEvent) => void

/** Tells open windows what to read again. */
export class Changes {
  readonly #listeners = new Set<Listener>()

  announce(topic: Topic): void {
    for (const listener of this.#listeners) listener({ type: 'changed', topic })
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }
}
