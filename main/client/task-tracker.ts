import { setMaxListeners } from 'node:events'

/** Tracks work in progress, so that quitting can cancel it and wait for it to end. */
export class TaskTracker {
  readonly #work = new Map<AbortController, Promise<unknown>>()

  /** Runs `work` with a signal that aborts when the caller's does, or on quitting. */
  async track<Result>(
    caller: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    // Hundreds of tests may share one signal.
    if (caller) setMaxListeners(0, caller)
    const controller = new AbortController()
    const abort = (): void => controller.abort()
    if (caller?.aborted) abort()
    caller?.addEventListener('abort', abort)
    try {
      const result = work(controller.signal)
      this.#work.set(controller, result)
      return await result
    } finally {
      caller?.removeEventListener('abort', abort)
      this.#work.delete(controller)
    }
  }

  async cancelAll(): Promise<void> {
    for (const controller of this.#work.keys()) controller.abort()
    await Promise.allSettled(this.#work.values())
  }
}
