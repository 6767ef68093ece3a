import { hash } from 'node:crypto'
import type { PdfText, ReadPdf } from '#main/protocols/reshaping/attachments.ts'
import { LimitExceeded, type WorkerThread } from '#main/worker/worker-thread.ts'
import { asModelbayError } from '#shared/errors.ts'

export interface PdfLimits {
  file_mib: number
  /** For one PDF. One request's PDFs must also all have begun within this time. */
  time_ms: number
  memory_mib: number
}

const LIMITS: PdfLimits = { file_mib: 20, time_ms: 15_000, memory_mib: 320 }
const MAX_CACHED_CHARACTERS = 16_000_000
/** What an entry counts as beside its text, so that failures cannot pile up. */
const ENTRY_CHARACTERS = 10_000

const sizeOf = (read: PdfText): number => ENTRY_CHARACTERS + ('text' in read ? read.text.length : 0)

/** Reads the text of PDFs, one at a time and each on a thread of its own. Agents resend a PDF, so results are cached. */
export class PdfTexts {
  readonly #worker: WorkerThread
  readonly #limits: PdfLimits
  /** By hash, the least recently used first. */
  readonly #cache = new Map<string, PdfText>()
  #cachedCharacters = 0
  #queue: Promise<unknown> = Promise.resolve()

  constructor(worker: WorkerThread, limits = LIMITS) {
    this.#worker = worker
    this.#limits = limits
  }

  /** For the PDFs of one call. */
  readerFor(signal: AbortSignal | undefined): ReadPdf {
    const beginBy = performance.now() + this.#limits.time_ms
    return async (data) => {
      if (Buffer.byteLength(data, 'base64') > this.#limits.file_mib * 2 ** 20) return { problem: 'too_large' }
      const key = hash('sha256', data, 'base64')
      const cached = this.#recall(key)
      if (cached) return cached
      const reading = this.#queue.then(async (): Promise<PdfText> => {
        const isLate = performance.now() > beginBy
        return (
          this.#recall(key) ?? (isLate ? { problem: 'too_slow' } : this.#remember(key, await this.#read(data, signal)))
        )
      })
      this.#queue = reading.catch(() => {})
      return reading
    }
  }

  async #read(data: string, signal: AbortSignal | undefined): Promise<PdfText> {
    try {
      return await this.#worker.runAlone('pdf', 'readText', data, this.#limits, signal)
    } catch (error) {
      if (error instanceof LimitExceeded) return { problem: error.limit === 'time' ? 'too_slow' : 'too_large' }
      // The parser has thrown where nothing could catch it.
      if (asModelbayError(error).details.reason === 'worker_crashed') return { problem: 'broken' }
      throw error
    }
  }

  #recall(key: string): PdfText | undefined {
    const read = this.#cache.get(key)
    if (read && this.#cache.delete(key)) this.#cache.set(key, read)
    return read
  }

  #remember(key: string, read: PdfText): PdfText {
    this.#cache.set(key, read)
    this.#cachedCharacters += sizeOf(read)
    for (const [oldest, entry] of this.#cache) {
      if (this.#cachedCharacters <= MAX_CACHED_CHARACTERS) break
      this.#cache.delete(oldest)
      this.#cachedCharacters -= sizeOf(entry)
    }
    return read
  }
}
