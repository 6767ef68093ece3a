import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import type { Changes } from '#main/events/changes.ts'
import type { Logger } from '#main/log/logger.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { appendCalls } from '#main/store/call-log/append.ts'
import { pruneStep } from '#main/store/call-log/prune.ts'
import type { Store } from '#main/store/store.ts'
import type { CallRecord } from '#shared/activity.ts'
import { ModelbayError } from '#shared/errors.ts'

export const MAX_QUEUED_CALLS = 50_000
const CALLS_PER_WRITE = 1000
/** Each model has roll-ups of its own to rewrite, which cost far more than a call does. */
const MODELS_PER_WRITE = 50
const WRITE_INTERVAL_MS = 1000
const PRUNE_INTERVAL_MS = 60_000
/** Leaves the lock free for long enough that a process which polls for it gets its turn. */
const PAUSE_MS = 20
const EXIT_WAIT_MS = { lock: 3000, pruning: 200 }

export interface CallLogParts {
  store: Store
  changes: Changes
  settings: SettingsService
  log: Logger
}

const isBusy = (error: unknown): boolean => error instanceof ModelbayError && error.toJSON().reason === 'store_busy'

/** As many calls as one short transaction can take. */
function firstBatch(queue: readonly CallRecord[], most: number): CallRecord[] {
  const calls = queue.slice(0, Math.min(most, CALLS_PER_WRITE))
  const models = new Set<string | undefined>()
  const end = calls.findIndex(({ requests }) => models.add(requests[0]?.model_id).size > MODELS_PER_WRITE)
  return end < 0 ? calls : calls.slice(0, end)
}

/** Queues calls and writes them once a second. Nothing here throws, or waits for the store on a call's behalf. */
export class CallLog {
  readonly #parts: CallLogParts
  readonly #queue: CallRecord[] = []
  readonly #pruneTimer: NodeJS.Timeout
  readonly #unsubscribe: () => void
  #writeTimer: NodeJS.Timeout | undefined
  #writing: Promise<unknown> = Promise.resolve()
  #pruning: Promise<void> = Promise.resolve()
  #pruneUntil = Infinity
  #dropped = 0
  #hasRecorded = false
  #hasNews = false
  #isFailing = false
  #isClosed = false

  constructor(parts: CallLogParts) {
    this.#parts = parts
    this.#pruneTimer = setInterval(() => void this.prune(), PRUNE_INTERVAL_MS).unref()
    this.#unsubscribe = parts.changes.subscribe(({ topic }) => {
      if (topic === 'settings' || topic === 'workspaces') void this.prune()
    })
  }

  record(call: CallRecord): void {
    if (this.#queue.length < MAX_QUEUED_CALLS) this.#queue.push(call)
    else this.#dropped++
    this.#hasRecorded = true
    this.#schedule()
  }

  /** Writes what is queued. What the store cannot take now stays queued. */
  async flush(): Promise<void> {
    await this.#write()
  }

  /** Deletes the calls that have expired, and those of deleted workspaces. */
  prune(): Promise<void> {
    return (this.#pruning = this.#pruning.then(() => this.#pruneInSteps()))
  }

  async close(): Promise<void> {
    if (this.#isClosed) return
    this.#isClosed = true
    clearTimeout(this.#writeTimer)
    clearInterval(this.#pruneTimer)
    this.#unsubscribe()

    const giveUpAt = performance.now() + EXIT_WAIT_MS.lock
    while (isBusy(await this.#write()) && performance.now() < giveUpAt) await sleep(PAUSE_MS)
    this.#dropped += this.#queue.splice(0).length
    this.#reportDropped()

    // Commands end long before the timer fires, so each that adds to the log also prunes a little.
    this.#pruneUntil = performance.now() + EXIT_WAIT_MS.pruning
    await (this.#hasRecorded ? this.prune() : this.#pruning)
  }

  #schedule(): void {
    if (!this.#isClosed) this.#writeTimer ??= setTimeout(() => void this.#tick(), WRITE_INTERVAL_MS).unref()
  }

  async #tick(): Promise<void> {
    await this.#write()
    this.#writeTimer = undefined
    if (this.#queue.length > 0) this.#schedule()
    if (this.#hasNews) this.#parts.changes.announce('activity')
    this.#hasNews = false
  }

  /** Resolves to the error that stopped it, if one did. */
  #write(): Promise<unknown> {
    return (this.#writing = this.#writing.then(() => this.#writeInBatches()))
  }

  async #writeInBatches(): Promise<unknown> {
    try {
      // Calls that arrive meanwhile wait for the next write, or this one might never end.
      for (let left = this.#queue.length; left > 0;) {
        const batch = firstBatch(this.#queue, left)
        await this.#parts.store.writeLog((prepare) => appendCalls(prepare, batch))
        this.#queue.splice(0, batch.length)
        this.#hasNews = true
        this.#isFailing = false
        left -= batch.length
        if (left > 0) await nextTurn()
      }
      this.#reportDropped()
      return undefined
    } catch (error) {
      this.#reportFailure(error)
      return error
    }
  }

  async #pruneInSteps(): Promise<void> {
    const { store, settings } = this.#parts
    try {
      while (performance.now() < this.#pruneUntil) {
        const { retention_days } = await settings.get()
        if (!(await store.writeLog((prepare) => pruneStep(prepare, Date.now(), retention_days)))) return
        await sleep(PAUSE_MS)
      }
    } catch (error) {
      this.#reportFailure(error)
    }
  }

  #reportFailure(error: unknown): void {
    if (this.#isFailing || isBusy(error)) return
    this.#isFailing = true
    this.#parts.log.warn({ error }, 'The call log could not be written')
  }

  #reportDropped(): void {
    if (this.#dropped > 0) this.#parts.log.warn({ calls: this.#dropped }, 'Calls were left out of the call log')
    this.#dropped = 0
  }
}
