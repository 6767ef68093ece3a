import type { Changes } from '#main/events/changes.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { batchOf } from '#main/store/call-log/batch.ts'
import { DAY, floorTo } from '#main/store/call-log/spans.ts'
import { codeOf, isBusy } from '#main/store/store-errors.ts'
import type { Store } from '#main/store/store.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import type { CallRecord } from '#shared/activity.ts'

export const MAX_QUEUED_CALLS = 50_000
/** Packing this many for the worker thread takes a few milliseconds. */
const CALLS_PER_WRITE = 5000
const WRITE_INTERVAL_MS = 1000
const PRUNE_CHECK_INTERVAL_MS = 60_000
const LOCK_WAIT_MS = { usual: 250, atExit: 3000 }
const PRUNING_AT_EXIT_MS = 200

export interface CallLogParts {
  store: Store
  changes: Changes
  settings: SettingsService
  platform: Platform
  log: Logger
}

/** Queues calls and writes them once a second. Nothing here throws, or makes a call wait. */
export class CallLog {
  readonly #parts: CallLogParts
  /** Not the app's other worker thread, where a backup or an import would hold up Activity. */
  readonly #worker: WorkerThread
  readonly #queue: CallRecord[] = []
  readonly #closing = new AbortController()
  readonly #pruneTimer: NodeJS.Timeout
  readonly #unsubscribe: () => void
  #writeTimer: NodeJS.Timeout | undefined
  #writing: Promise<void> = Promise.resolve()
  #pruning: Promise<void> = Promise.resolve()
  /** Calls expire a day at a time, so pruning again on the same day would start the thread for nothing. */
  #prunedOnDay: number | undefined
  #dropped = 0
  #hasRecorded = false
  #isFailing = false

  constructor(parts: CallLogParts) {
    this.#parts = parts
    this.#worker = new WorkerThread(parts.platform)
    this.#pruneTimer = setInterval(() => {
      if (this.#prunedOnDay !== floorTo(Date.now(), DAY)) void this.prune()
    }, PRUNE_CHECK_INTERVAL_MS).unref()
    this.#unsubscribe = parts.changes.subscribe(({ topic }) => {
      if (topic === 'settings' || topic === 'workspaces') void this.prune()
      if (topic === 'store') this.#prunedOnDay = undefined
    })
  }

  /** For a process that serves streams. A short command is quicker without the thread. */
  useWorkerThread(): void {
    this.#parts.store.calls.delegateTo((operation, signal) => this.#worker.run('callLog', 'run', operation, { signal }))
  }

  record(call: CallRecord): void {
    if (this.#queue.length < MAX_QUEUED_CALLS) this.#queue.push(call)
    else this.#dropped++
    this.#hasRecorded = true
    this.#scheduleWrite()
  }

  /** Writes what is queued. What cannot be written now stays queued. */
  flush(waitMs = LOCK_WAIT_MS.usual): Promise<void> {
    return (this.#writing = this.#writing.then(() => this.#reportingFailure(() => this.#writeQueue(waitMs))))
  }

  /** Deletes the calls that have expired, and those of deleted workspaces. */
  prune(): Promise<void> {
    return (this.#pruning = this.#pruning.then(() => this.#prune({ signal: this.#closing.signal })))
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return
    this.#closing.abort()
    clearTimeout(this.#writeTimer)
    clearInterval(this.#pruneTimer)
    this.#unsubscribe()

    await Promise.all([this.flush(LOCK_WAIT_MS.atExit), this.#pruning])
    this.#dropped += this.#queue.splice(0).length
    this.#reportDropped()
    // Commands end long before the timer fires, so each that adds to the log also prunes a little.
    if (this.#hasRecorded && this.#prunedOnDay === undefined) await this.#prune({ budgetMs: PRUNING_AT_EXIT_MS })
    await this.#worker.close()
  }

  #scheduleWrite(): void {
    if (this.#writeTimer || this.#closing.signal.aborted) return
    const write = async (): Promise<void> => {
      await this.flush()
      this.#writeTimer = undefined
      if (this.#queue.length > 0) this.#scheduleWrite()
    }
    this.#writeTimer = setTimeout(() => void write(), WRITE_INTERVAL_MS).unref()
  }

  async #writeQueue(waitMs: number): Promise<void> {
    const { store } = this.#parts
    // Calls that arrive meanwhile wait for the next write, or this one might never end.
    for (let left = this.#queue.length; left > 0; left -= CALLS_PER_WRITE) {
      const calls = this.#queue.slice(0, Math.min(left, CALLS_PER_WRITE))
      // Reading refuses a store that a newer version has migrated.
      await store.read(() => store.calls.run('append', { batch: batchOf(calls), waitMs }))
      this.#queue.splice(0, calls.length)
      this.#isFailing = false
    }
    this.#reportDropped()
  }

  #prune({ signal, budgetMs }: { signal?: AbortSignal; budgetMs?: number }): Promise<void> {
    const { store, settings } = this.#parts
    return this.#reportingFailure(async () => {
      this.#prunedOnDay = undefined
      const input = { now: Date.now(), retentionDays: (await settings.get()).retention_days, budgetMs }
      await store.read(() => store.calls.run('prune', input, signal))
      this.#prunedOnDay = floorTo(input.now, DAY)
    })
  }

  /** A busy lock is temporary and is not logged. Any lasting failure is logged once. */
  async #reportingFailure(work: () => Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      if (this.#isFailing || isBusy(error) || codeOf(error) === 'MODEL_CANCELLED') return
      this.#isFailing = true
      this.#parts.log.warn({ error }, 'The call log could not be written')
    }
  }

  #reportDropped(): void {
    if (this.#dropped > 0) this.#parts.log.warn({ calls: this.#dropped }, 'Calls were left out of the call log')
    this.#dropped = 0
  }
}
