// Time for waits and time limits. The wall clock can be set, and the process can be suspended; neither may matter.

const HEARTBEAT_MS = 1000

let heartbeat: NodeJS.Timeout | undefined
let lastReading = 0
let suspendedMs = 0

/** Milliseconds on a monotonic clock that stands still while the process is suspended. */
export function activeTime(): number {
  const now = performance.now()
  if (!heartbeat) heartbeat = setInterval(activeTime, HEARTBEAT_MS).unref()
  else if (now - lastReading > 2 * HEARTBEAT_MS) suspendedMs += now - lastReading
  lastReading = now
  return now - suspendedMs
}

/** A time limit in active time, so that after a sleep the other side still has the rest of it to answer. */
export class Timeout {
  readonly #ms: number
  readonly #onExpiry: () => void
  #due: number
  #timer: NodeJS.Timeout

  constructor(ms: number, onExpiry: () => void) {
    this.#ms = ms
    this.#onExpiry = onExpiry
    this.#due = activeTime() + ms
    this.#timer = setTimeout(this.#check, ms).unref()
  }

  /** Starts the limit afresh. It has no effect after expiry. */
  refresh(): void {
    this.#due = activeTime() + this.#ms
  }

  cancel(): void {
    clearTimeout(this.#timer)
  }

  readonly #check = (): void => {
    const left = this.#due - activeTime()
    if (left > 0) this.#timer = setTimeout(this.#check, left).unref()
    else this.#onExpiry()
  }
}

/** `AbortSignal.timeout`, in active time. */
export function timeoutSignal(ms: number): AbortSignal {
  const controller = new AbortController()
  new Timeout(ms, () => controller.abort(new DOMException('The time limit has passed.', 'TimeoutError')))
  return controller.signal
}

/**
 * A wait that ends when either clock says so. The monotonic one holds when the wall clock is set back, and the wall
 * clock counts a sleep, which the monotonic one does not on every system.
 */
export class Cooldown {
  readonly #monotonicEnd: number
  readonly #wallEnd: number

  constructor(ms: number) {
    this.#monotonicEnd = performance.now() + ms
    this.#wallEnd = Date.now() + ms
  }

  get remainingMs(): number {
    return Math.max(0, Math.min(this.#monotonicEnd - performance.now(), this.#wallEnd - Date.now()))
  }
}
