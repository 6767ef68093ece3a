import type { OutgoingHttpHeaders, ServerResponse } from 'node:http'
import type { CallProgress } from '#main/client/call-recorder.ts'
import { Timeout } from '#main/events/clock.ts'
import type { Failure, StreamWriter } from '#main/protocols/serving/adapter.ts'

/** After the first token, writes are batched to about 60 a second. */
const WRITE_GAP_MS = 16

/**
 * How long to hold back our headers after the endpoint's. An error in the first event can then still become a status.
 */
const TICK_MS = 500
const KEEP_ALIVE_MS = 5000
/** A client that reads nothing for this long is cut off, or it would hold its slot and its upstream request for ever. */
const STALL_MS = 120_000

export const MODEL_HEADER = 'x-modelbay-model'

/** A header is ASCII, so anything else is percent-encoded, as is the percent sign. */
export function headerValue(text: string): string {
  return text.replace(/[^ -$&-~]+/g, (run) => encodeURIComponent(run.toWellFormed()))
}

/** The keep-alive and error frames of the client's protocol. */
export type ControlFrames = Pick<StreamWriter, 'keepAlive' | 'fail'>

/** The interface through which an operation writes its response. */
export type ResponseWriter = Pick<HttpWriter, 'json' | 'accepted' | 'queue' | 'release' | 'end'>

/** Writes one response, with batching, keep-alives and backpressure. */
export class HttpWriter {
  /** The call that the headers name, once there is one. */
  call: CallProgress | undefined
  /** Called with each piece of the body. */
  onSent: ((text: string) => void) | undefined
  readonly #response: ServerResponse
  #controlFrames: ControlFrames | undefined
  #pending = ''
  #lastWriteAt = -Infinity
  #gap: NodeJS.Timeout | undefined
  #ticker: NodeJS.Timeout | undefined
  #heldMs = 0
  /** The headers had to leave before it was known which model would answer. */
  #owesModel = false

  constructor(response: ServerResponse) {
    this.#response = response
  }

  json(status: number, body: string, headers?: OutgoingHttpHeaders): void {
    this.#stopTimers()
    const head = { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body), ...headers }
    this.#response.writeHead(status, this.#namingCall(head))
    this.#finish(body)
  }

  /** The endpoint has accepted the request, so headers may follow, and keep-alives after them. */
  accepted(controlFrames: ControlFrames): void {
    this.#controlFrames = controlFrames
    this.#ticker ??= setInterval(() => this.#tick(), TICK_MS)
  }

  queue(text: string): void {
    this.#pending += text
  }

  /**
   * Sends the queued text, now or with the next batch. If the client is slow, returns a promise that resolves on drain.
   */
  release(): Promise<unknown> | undefined {
    if (this.#pending !== '') {
      const wait = this.#lastWriteAt + WRITE_GAP_MS - performance.now()
      const isBufferFull = this.#pending.length >= this.#response.writableHighWaterMark
      if (wait <= 0 || isBufferFull) this.#flush()
      else this.#gap ??= setTimeout(() => this.#flush(), wait)
    }
    return this.#response.writableNeedDrain ? this.#awaitClient('drain') : undefined
  }

  end(text = ''): void {
    this.#stopTimers()
    this.#open()
    if (this.#owesModel) this.#response.addTrailers({ [MODEL_HEADER]: headerValue(this.call?.model?.name ?? '') })
    this.#finish(this.#pending + text)
  }

  /**
   * Ends a started stream with an error event. Returns false if nothing has been sent, so an error status is still
   * possible.
   */
  failStream(failure: Failure): boolean {
    if (!this.#response.headersSent && this.#pending === '') return false
    this.end(this.#controlFrames?.fail(failure))
    return true
  }

  #tick(): void {
    if (!this.#response.headersSent) {
      // While a route may still fail over, the headers wait for its output, until a keep-alive is due.
      const mayFailOver = this.call?.mayFailOver === true
      if (mayFailOver && (this.#heldMs += TICK_MS) < KEEP_ALIVE_MS) return
      this.#owesModel = mayFailOver
      this.#open().flushHeaders()
      this.#lastWriteAt = performance.now() - WRITE_GAP_MS
    } else if (performance.now() - this.#lastWriteAt >= KEEP_ALIVE_MS && !this.#response.writableNeedDrain) {
      this.queue(this.#controlFrames?.keepAlive() ?? '')
      this.#flush()
    }
  }

  #flush(): void {
    clearTimeout(this.#gap)
    this.#gap = undefined
    this.#lastWriteAt = performance.now()
    this.#open().write(this.#pending)
    this.onSent?.(this.#pending)
    this.#pending = ''
  }

  #open(): ServerResponse {
    if (this.#response.headersSent) return this.#response
    const head = { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' }
    return this.#response.writeHead(200, this.#namingCall(head))
  }

  #namingCall(head: OutgoingHttpHeaders): OutgoingHttpHeaders {
    const { call } = this
    if (call) head['x-modelbay-call-id'] = call.id
    if (call?.model && !this.#owesModel) head[MODEL_HEADER] = headerValue(call.model.name)
    return head
  }

  /**
   * The call's cost reaches the ledger first, so that the client's next call counts it, in whichever process. By the next
   * tick the call has been priced, and the ledger has queued its write for the end of this turn.
   */
  #finish(text: string): void {
    this.onSent?.(text)
    process.nextTick(setImmediate, () => {
      if (this.#response.writableEnded) return
      this.#response.end(text)
      if (this.#response.writableLength > 0 && !this.#response.destroyed) void this.#awaitClient('finish')
    })
  }

  #awaitClient(event: 'drain' | 'finish'): Promise<void> {
    return new Promise((resolve) => {
      const stall = new Timeout(STALL_MS, () => this.#response.destroy())
      const done = (): void => {
        stall.cancel()
        this.#response.off(event, done).off('close', done)
        resolve()
      }
      this.#response.on(event, done).on('close', done)
    })
  }

  #stopTimers(): void {
    clearTimeout(this.#gap)
    clearInterval(this.#ticker)
  }
}
