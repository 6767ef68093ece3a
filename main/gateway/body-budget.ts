import { ModelbayError } from '#shared/errors.ts'

/** A body is held several times over: as text, parsed, translated and encoded again. This keeps the process under 1 GB. */
const BUDGET_BYTES = 64 * 2 ** 20
/** Parsed and copied, a value takes about as much memory as this much text. */
const BYTES_PER_VALUE = 32

/** Bounds the bodies of all the requests under way together. */
export class BodyBudget {
  #free = BUDGET_BYTES

  /** One request's share, which starts empty. */
  open(): BodyShare {
    let held = 0
    const growTo = (size: number): void => {
      if (size <= held) return
      if (size > BUDGET_BYTES) throw new ModelbayError('GATEWAY_BODY_TOO_LARGE', { reason: 'too_many_values' })
      if (size - held > this.#free)
        throw new ModelbayError('GATEWAY_BUSY', { reason: 'bodies_in_flight', retry_after_ms: 1000 })
      this.#free -= size - held
      held = size
    }
    return {
      hold: (bytes, values = 0) => growTo(bytes + values * BYTES_PER_VALUE),
      release: () => void (this.#free += held),
    }
  }
}

export interface BodyShare {
  /** Grows to hold a body of this size, or throws where there is no room. */
  hold(bytes: number, values?: number): void
  release(): void
}
