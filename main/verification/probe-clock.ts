import { activeTime } from '#main/events/clock.ts'
import type { TimeLimits } from '#main/protocols/driver/watchdog.ts'
import type { Probe } from './probes.ts'

const CONNECT_MS = 5000
const OVERALL_MS = 90_000

/** A server on this machine may first have to load the model. */
const LOOPBACK_PROBE_MS = 180_000

/** How long each probe of one test may take. */
export class ProbeClock {
  readonly #perProbe: number | undefined
  readonly #now: () => number
  #deadline: number
  #extended = false

  constructor(settings: { loopback: boolean; timeout_ms?: number }, now = activeTime) {
    this.#perProbe = settings.timeout_ms ?? (settings.loopback ? LOOPBACK_PROBE_MS : undefined)
    this.#now = now
    this.#deadline = now() + OVERALL_MS
  }

  /** For a probe with a deadline of its own. */
  renew(): void {
    this.#deadline = this.#now() + OVERALL_MS
  }

  /** For a model that reasons first: the overall time starts afresh, and one probe may use all of it. */
  restart(): void {
    this.renew()
    this.#extended = true
  }

  /** The limits of a request that starts now, or undefined where the test's time is used up. */
  limitsFor({ silence_ms }: Pick<Probe, 'silence_ms'>): TimeLimits | undefined {
    if (this.#perProbe !== undefined)
      return { connect_ms: CONNECT_MS, silence_ms: this.#perProbe, total_ms: this.#perProbe }
    const left = this.#deadline - this.#now()
    if (left < CONNECT_MS) return undefined
    if (this.#extended) return { connect_ms: CONNECT_MS, silence_ms: left, total_ms: left }
    return { connect_ms: CONNECT_MS, silence_ms, total_ms: Math.min(CONNECT_MS + silence_ms, left) }
  }
}
