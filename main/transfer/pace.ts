import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Progress } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'

const SLICE_MS = 15

/** Cuts long work into slices. Between two, the window and the gateway are served, and the work may be stopped. */
export class Pace {
  readonly progress: Progress = { done: 0, total: 0 }
  readonly #signal: AbortSignal | undefined
  readonly #onProgress: (() => void) | undefined
  #sliceEnd = 0

  constructor(signal: AbortSignal | undefined, onProgress?: () => void) {
    this.#signal = signal
    this.#onProgress = onProgress
  }

  async step(): Promise<void> {
    this.progress.done++
    if (performance.now() >= this.#sliceEnd) await this.pause()
  }

  /** Throws where the work has been stopped. */
  async pause(): Promise<void> {
    this.#onProgress?.()
    await nextTurn()
    if (this.#signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
    this.#sliceEnd = performance.now() + SLICE_MS
  }
}
