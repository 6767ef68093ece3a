import { Cooldown } from '#main/events/clock.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { StoredCredentials } from '#main/store/schema.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { KeyState } from '#shared/fleet.ts'
import { MAX_COOLDOWN_MS } from '#shared/limits.ts'

/** After a 429 that names no wait. */
const USUAL_COOLDOWN_MS = 30_000

/** A refused key is tried again in time, since accounts get topped up. */
const REFUSAL_MS = 10 * 60_000

export type Pooled = Pick<ModelSnapshot, 'id' | 'sealed_credentials' | 'key_count' | 'key_order'>

type KeyFault = 'cooling' | 'refused'

interface Pool {
  /** The position at which the next call starts. */
  next: number
  cooldowns: ({ state: KeyFault; cooldown: Cooldown } | undefined)[]
  /** By model id and position. A key that lacks access to one model still serves the others. */
  denials: Map<string, Cooldown>
}

/** What a failure says about the key that met it, if anything. */
export function keyFaultOf({ code, details }: ModelbayError): KeyFault | undefined {
  if (code === 'MODEL_RATE_LIMITED') return 'cooling'
  // A firewall or a region refuses every key alike.
  if (code === 'MODEL_PERMISSION_DENIED') return details.reason ? undefined : 'refused'
  return code === 'MODEL_AUTHENTICATION_FAILED' || code === 'MODEL_QUOTA_EXHAUSTED' ? 'refused' : undefined
}

/** Each process keeps its own key rotation and cooldowns, which all of a provider's models share. Positions count from 0. */
export class KeyPools {
  /** By the encrypted credentials, so that an edited pool starts afresh. */
  readonly #pools = new Map<string | null, Pool>()
  readonly #onChange: () => void

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  /** The keys that are ready, in the order in which one call should try them. With none, the one that is ready soonest. */
  order(model: Pooled, preferred?: number): number[] {
    if (model.key_count <= 1) return [0]
    const pool = this.#poolOf(model)
    const waits = this.#waitsOf(model)
    const rotation = waits.map((_, step) => (pool.next + step) % model.key_count)
    const ready = rotation.filter((position) => waits[position] === 0)
    if (ready.length === 0) return [waits.indexOf(Math.min(...waits))]
    if (preferred !== undefined && ready.includes(preferred))
      return [preferred, ...ready.filter((other) => other !== preferred)]
    const first = model.key_order === 'random' ? Math.floor(Math.random() * ready.length) : 0
    pool.next = (ready[first] ?? 0) + 1
    return [...ready.slice(first), ...ready.slice(0, first)]
  }

  report(model: Pooled, position: number, error: ModelbayError | undefined): void {
    if (!error) return this.#forgive(model, position)
    const state = keyFaultOf(error)
    if (!state || model.key_count === 0) return
    const told = error.details.retry_after_ms
    const wait = state === 'cooling' ? (told ?? USUAL_COOLDOWN_MS) : Math.max(told ?? 0, REFUSAL_MS)
    const cooldown = new Cooldown(Math.min(wait, MAX_COOLDOWN_MS))
    const pool = this.#poolOf(model)
    if (error.code === 'MODEL_PERMISSION_DENIED') pool.denials.set(`${model.id} ${position}`, cooldown)
    else pool.cooldowns[position] = { state, cooldown }
    this.#onChange()
  }

  /**
   * How long it is until any key is ready. Infinite for a server that takes no key, so that only its own `Retry-After`
   * counts.
   */
  waitMs(model: Pooled): number {
    return Math.min(...this.#waitsOf(model))
  }

  states({ sealed_credentials, key_hints }: StoredCredentials): KeyState[] {
    return key_hints.map((_, position) => {
      const { state, cooldown } = this.#pools.get(sealed_credentials)?.cooldowns[position] ?? {}
      const wait = cooldown?.remainingMs
      return state && wait
        ? { state, until: new Date(Date.now() + wait).toISOString() }
        : { state: 'ready', until: null }
    })
  }

  #forgive({ id, sealed_credentials }: Pooled, position: number): void {
    const pool = this.#pools.get(sealed_credentials)
    if (pool?.denials.size) pool.denials.delete(`${id} ${position}`)
    if (!pool?.cooldowns[position]) return
    pool.cooldowns[position] = undefined
    this.#onChange()
  }

  #waitsOf(model: Pooled): number[] {
    const { cooldowns, denials } = this.#poolOf(model)
    return Array.from({ length: model.key_count }, (_, position) =>
      Math.max(
        cooldowns[position]?.cooldown.remainingMs ?? 0,
        denials.get(`${model.id} ${position}`)?.remainingMs ?? 0,
      ),
    )
  }

  #poolOf({ sealed_credentials, key_count }: Pooled): Pool {
    let pool = this.#pools.get(sealed_credentials)
    // Short-lived commands would all use the first key, if the rotation did not start at random.
    pool ??= { next: Math.floor(Math.random() * key_count), cooldowns: [], denials: new Map() }
    this.#pools.set(sealed_credentials, pool)
    return pool
  }
}
