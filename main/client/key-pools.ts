import { Cooldown } from '#main/events/clock.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { KeyState } from '#shared/fleet.ts'
import { MAX_COOLDOWN_MS } from '#shared/limits.ts'
import type { ModelView } from '#shared/models.ts'

/** After a 429 that names no wait. */
const USUAL_COOL_DOWN_MS = 30_000

/** A refused key is tried again in time, since accounts get topped up. */
const REFUSAL_MS = 10 * 60_000

export type Pooled = Pick<ModelView, 'id' | 'key_revision' | 'key_count' | 'key_order'>

interface KeyCooldown {
  state: 'cooling' | 'refused'
  cooldown: Cooldown
}

interface Pool {
  turn: number
  cooldowns: (KeyCooldown | undefined)[]
}

/** What a failure says about the key that met it, if anything. */
export function keyFaultOf({ code, details }: ModelbayError): KeyCooldown['state'] | undefined {
  if (code === 'MODEL_RATE_LIMITED') return 'cooling'
  // A firewall or a region refuses every key alike.
  if (code === 'MODEL_PERMISSION_DENIED') return details.reason ? undefined : 'refused'
  return code === 'MODEL_AUTHENTICATION_FAILED' || code === 'MODEL_QUOTA_EXHAUSTED' ? 'refused' : undefined
}

/** Whose turn it is in each pool, and which keys are sitting out. It is this process's memory alone. Positions count from 0. */
export class KeyPools {
  readonly #pools = new Map<string, Pool>()
  readonly #onChange: () => void

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  /** The keys that are ready, in the order in which one call should try them. With none, the one that is ready soonest. */
  order(model: Pooled, preferred?: number): number[] {
    if (model.key_count <= 1) return [0]
    const pool = this.#poolOf(model)
    const rotation = Array.from({ length: model.key_count }, (_, step) => (pool.turn + step) % model.key_count)
    const waitFor = (position: number): number => pool.cooldowns[position]?.cooldown.remainingMs ?? 0
    const ready = rotation.filter((position) => waitFor(position) === 0)
    if (ready.length === 0) return rotation.sort((a, b) => waitFor(a) - waitFor(b)).slice(0, 1)
    if (preferred !== undefined && ready.includes(preferred))
      return [preferred, ...ready.filter((other) => other !== preferred)]
    const first = model.key_order === 'random' ? Math.floor(Math.random() * ready.length) : 0
    pool.turn = (ready[first] ?? 0) + 1
    return [...ready.slice(first), ...ready.slice(0, first)]
  }

  report(model: Pooled, position: number, error: ModelbayError | undefined): void {
    const state = error && keyFaultOf(error)
    if (!state && (error || !this.#pools.get(nameOf(model))?.cooldowns[position])) return
    const told = error?.details.retry_after_ms
    const wait = state === 'cooling' ? (told ?? USUAL_COOL_DOWN_MS) : Math.max(told ?? 0, REFUSAL_MS)
    this.#poolOf(model).cooldowns[position] = state && {
      state,
      cooldown: new Cooldown(Math.min(wait, MAX_COOLDOWN_MS)),
    }
    this.#onChange()
  }

  /** How long it is until any key is ready. */
  waitMs(model: Pooled): number {
    const { cooldowns } = this.#poolOf(model)
    return Math.min(
      ...Array.from({ length: model.key_count || 1 }, (_, position) => cooldowns[position]?.cooldown.remainingMs ?? 0),
    )
  }

  states(model: Pooled): KeyState[] {
    const { cooldowns } = this.#poolOf(model)
    return Array.from({ length: model.key_count }, (_, position) => {
      const waiting = cooldowns[position]
      const wait = waiting?.cooldown.remainingMs
      return waiting && wait
        ? { state: waiting.state, until: new Date(Date.now() + wait).toISOString() }
        : { state: 'ready', until: null }
    })
  }

  #poolOf(model: Pooled): Pool {
    let pool = this.#pools.get(nameOf(model))
    // Short-lived commands would all use the first key, if the turn did not start at random.
    if (!pool)
      this.#pools.set(nameOf(model), (pool = { turn: Math.floor(Math.random() * model.key_count), cooldowns: [] }))
    return pool
  }
}

/** What was learned about the keys of one revision says nothing about the next. */
function nameOf({ id, key_revision }: Pooled): string {
  return `${id} ${key_revision}`
}
