import { setTimeout as sleep } from 'node:timers/promises'
import type { CallSink } from '#main/client/call-recorder.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Vault } from '#main/secrets/vault.ts'
import { QuotesFile } from '#main/store/quotes-file.ts'
import { isBusy } from '#main/store/store-errors.ts'
import type { CallDetail, CallRecord } from '#shared/activity.ts'
import { joinQuotes, type Quotes, splitQuotes } from './quotes.ts'
import { Refusals } from './refusals.ts'

/** Encrypting this many takes a few milliseconds. Beyond it, failed calls are logged without the endpoint's message. */
const MAX_UNWRITTEN = 100
/** Shorter than the call log's write interval, so that a call never appears before its error message is stored. */
const WRITE_DELAY_MS = 250
const WRITES_AT_EXIT = 20
const SWEEP_INTERVAL_MS = 3_600_000

interface CallIntakeParts {
  callLog: CallSink
  vault: Vault
  home: string
  log: Logger
}

/**
 * Receives calls for the log. It merges repeated refusals, and encrypts any text that may quote a prompt in its own
 * file.
 */
export class CallIntake implements CallSink {
  readonly #parts: CallIntakeParts
  readonly #file: QuotesFile
  readonly #refusals = new Refusals((call) => this.#store(call))
  /** JSON, by call id. */
  readonly #unwritten = new Map<string, string>()
  #writing: Promise<void> = Promise.resolve()
  #writeTimer: NodeJS.Timeout | undefined
  #sweepTimer: NodeJS.Timeout | undefined
  #hasRecorded = false
  #hasWarned = false

  constructor(parts: CallIntakeParts) {
    this.#parts = parts
    this.#file = new QuotesFile(parts.home)
  }

  record(call: CallRecord): string | void {
    this.#hasRecorded = true
    if (call.requests.length === 0) return this.#refusals.add(call)
    if (call.outcome === 'ok' && call.requests.length === 1) this.#parts.callLog.record(call)
    else this.#store(call)
  }

  /** Passes on the refusals that are waiting for repeats, so that the log can find them. */
  flush(): void {
    this.#refusals.flush()
  }

  /** The call with its endpoints' error messages and its full diagnosis, for as long as they are kept. */
  async withQuotes<Detail extends CallDetail>(detail: Detail): Promise<Detail> {
    await this.#write()
    const sealed = this.#file.find(detail.call_id)
    const text = sealed && (await this.#parts.vault.openText(sealed).catch(() => undefined))
    return text ? joinQuotes(detail, JSON.parse(text) as Quotes) : detail
  }

  /** For a host that stays up: deletes expired messages now and every hour. A command does so as it ends. */
  keepSweeping(): void {
    this.#sweep()
    this.#sweepTimer = setInterval(() => this.#sweep(), SWEEP_INTERVAL_MS).unref()
  }

  async close(): Promise<void> {
    this.flush()
    for (let left = WRITES_AT_EXIT; left > 0 && this.#unwritten.size > 0; left--) {
      await this.#write()
      if (this.#unwritten.size > 0) await sleep(WRITE_DELAY_MS / 10)
    }
    clearTimeout(this.#writeTimer)
    clearInterval(this.#sweepTimer)
    if (this.#hasRecorded) this.#sweep()
    this.#file.close()
  }

  #store(call: CallRecord): void {
    const { plain, quotes } = splitQuotes(call)
    this.#parts.callLog.record(plain)
    if (!quotes || !call.call_id || this.#unwritten.size >= MAX_UNWRITTEN) return
    this.#unwritten.set(call.call_id, JSON.stringify(quotes))
    this.#writeSoon()
  }

  #writeSoon(): void {
    this.#writeTimer ??= setTimeout(() => void this.#write(), WRITE_DELAY_MS).unref()
  }

  #write(): Promise<void> {
    clearTimeout(this.#writeTimer)
    this.#writeTimer = undefined
    return (this.#writing = this.#writing.then(async () => {
      const batch = [...this.#unwritten]
      if (batch.length === 0) return
      try {
        const { vault } = this.#parts
        const rows = batch.map(async ([call_id, text]) => ({ call_id, sealed: await vault.sealText(text) }))
        this.#file.add(await Promise.all(rows))
      } catch (error) {
        if (isBusy(error)) return this.#writeSoon()
        this.#warn(error)
      }
      for (const [call_id] of batch) this.#unwritten.delete(call_id)
    }))
  }

  #sweep(): void {
    try {
      this.#file.deleteExpired()
    } catch (error) {
      if (!isBusy(error)) this.#warn(error)
    }
  }

  #warn(error: unknown): void {
    if (!this.#hasWarned) this.#parts.log.warn({ error }, "The file of endpoints' words could not be written")
    this.#hasWarned = true
  }
}
