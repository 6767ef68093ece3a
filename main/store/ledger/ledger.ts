import { randomInt } from 'node:crypto'
import { appendFileSync, close, closeSync, constants, fdatasync, mkdirSync, openSync, writeSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Period, PERIODS } from '#shared/budgets.ts'
import { codeOf } from '../store-errors.ts'
import { encodeEntry, type Entry, ENTRY_BYTES, readEntries, type Tally } from './entries.ts'
import { localDay, tallyOf } from './periods.ts'

/** How long the file stays open. Closing it syncs it to disk, and opening it again notices a new or deleted file. */
const OPEN_MS = 1000

interface OpenFile {
  fd: number
  own: Entry
  ownIndex: number
  /** Entries before this one are of earlier days, so nobody writes to them any more. */
  liveIndex: number
  settled: Record<Period, Tally>
  /** The entries from `liveIndex` on, as they were read in this turn of the event loop. */
  live?: Entry[]
  needsSync: boolean
}

/** Where a token's ledger is, within the data folder. */
export function ledgerName(tokenId: string): string {
  return join('spend', tokenId.slice(0, 16))
}

/**
 * What one token has spent, in a file of its own that every process shares and no backup holds. Costs are written at the
 * end of their turn of the event loop, and a check reads the file, so processes see each other's spend at once. Both take
 * microseconds, since neither waits for a lock or for the disk.
 */
export class Ledger {
  readonly #path: string
  #unwritten: Tally = { nanos: 0, unpriced_requests: 0 }
  #writer: Pick<Entry, 'day' | 'writer'> | undefined
  #file: OpenFile | undefined
  #dueWrite: NodeJS.Immediate | undefined
  #timer: NodeJS.Timeout | undefined
  #closing: Promise<unknown> = Promise.resolve()

  constructor(home: string, tokenId: string) {
    this.#path = join(home, ledgerName(tokenId))
  }

  /** Null is a request whose cost is unknown. It never throws: what cannot be written now is written later. */
  add(nanos: number | null): void {
    if (nanos === null) {
      // No budget depends on this count, so it can wait for the timer.
      this.#unwritten.unpriced_requests++
    } else if (nanos > 0) {
      this.#unwritten.nanos += nanos
      this.#dueWrite ??= setImmediate(() => {
        this.#dueWrite = undefined
        this.#tryToWrite()
      })
    }
    this.#closeSoon()
  }

  /**
   * For admitting a call. Throws unless the file can be both read and written. One read serves a whole turn of the event
   * loop, since that turn's requests had all arrived before it began.
   */
  spentIn(per: Period): number {
    const hasFailed = this.#unwritten.nanos > 0 && !this.#dueWrite
    const file = hasFailed ? this.#write() : this.#open()
    if (!file.live) {
      file.live = readEntries(file.fd, file.liveIndex)
      setImmediate(() => (file.live = undefined))
    }
    return file.settled[per].nanos + tallyOf(file.live, per, file.own.day).nanos + this.#unwritten.nanos
  }

  /** For showing. It writes nothing, and throws if the file cannot be read. */
  tallies(): Record<Period, Tally> {
    const today = localDay()
    return talliesOf([...this.#readAll(), { ...this.#unwritten, day: today, writer: 0 }], today)
  }

  async close(): Promise<void> {
    this.#writeAndClose()
    await this.#closing
  }

  #readAll(): Entry[] {
    let fd: number | undefined
    try {
      return readEntries((fd = openSync(this.#path, 'r')))
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return []
      throw error
    } finally {
      if (fd !== undefined) closeSync(fd)
    }
  }

  #write(): OpenFile {
    const file = this.#open()
    const { day, writer, nanos, unpriced_requests } = file.own
    const added = this.#unwritten
    const own = {
      day,
      writer,
      nanos: nanos + added.nanos,
      unpriced_requests: unpriced_requests + added.unpriced_requests,
    }
    writeSync(file.fd, encodeEntry(own), 0, ENTRY_BYTES, file.ownIndex * ENTRY_BYTES)
    file.own = own
    if (file.live) file.live[file.ownIndex - file.liveIndex] = own
    file.needsSync ||= added.nanos > 0
    this.#unwritten = { nanos: 0, unpriced_requests: 0 }
    return file
  }

  /** Says whether nothing is left unwritten. */
  #tryToWrite(): boolean {
    try {
      if (this.#unwritten.nanos > 0 || this.#unwritten.unpriced_requests > 0) this.#write()
      return true
    } catch {
      return false
    }
  }

  #open(): OpenFile {
    const today = localDay()
    if (this.#file?.own.day === today) return this.#file
    this.#closeFile()
    this.#closeSoon()
    if (this.#writer?.day !== today) this.#writer = { day: today, writer: randomInt(1, 2 ** 48) }
    const { writer } = this.#writer
    const isOwn = (entry: Entry): boolean => entry.writer === writer
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 })
    const fd = openSync(this.#path, constants.O_RDWR | constants.O_CREAT, 0o600)
    try {
      let entries = readEntries(fd)
      const isNew = !entries.some(isOwn)
      if (isNew) {
        // The system gives each append a place of its own, whoever else appends.
        appendFileSync(this.#path, encodeEntry({ day: today, writer, nanos: 0, unpriced_requests: 0 }), { mode: 0o600 })
        entries = readEntries(fd)
      }
      const ownIndex = entries.findIndex(isOwn)
      const own = entries[ownIndex]
      if (!own) throw new Error('A ledger was replaced while it was being opened')
      const liveIndex = entries.findIndex(({ day }) => day >= today)
      const settled = talliesOf(entries.slice(0, liveIndex), today)
      return (this.#file = { fd, own, ownIndex, liveIndex, settled, needsSync: isNew })
    } catch (error) {
      closeSync(fd)
      throw error
    }
  }

  #closeSoon(): void {
    this.#timer ??= setTimeout(() => this.#writeAndClose() || this.#closeSoon(), OPEN_MS).unref()
  }

  #writeAndClose(): boolean {
    const isWritten = this.#tryToWrite()
    this.#closeFile()
    clearTimeout(this.#timer)
    this.#timer = undefined
    return isWritten
  }

  #closeFile(): void {
    if (!this.#file) return
    const { fd, needsSync } = this.#file
    this.#file = undefined
    if (!needsSync) return closeSync(fd)
    const closed = new Promise((resolve) => fdatasync(fd, () => close(fd, resolve)))
    this.#closing = this.#closing.then(() => closed)
  }
}

function talliesOf(entries: readonly Entry[], today: number): Record<Period, Tally> {
  return Object.fromEntries(PERIODS.map((per) => [per, tallyOf(entries, per, today)])) as Record<Period, Tally>
}
