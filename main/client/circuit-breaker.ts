import { Cooldown } from '#main/events/clock.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { MAX_COOLDOWN_MS } from '#shared/limits.ts'

const FAILURES_TO_OPEN = 3
const OPEN_MS = 30_000

type Member = Pick<ModelSnapshot, 'id' | 'security_revision' | 'key_revision'>

const keyOf = ({ id, security_revision, key_revision }: Member): string => `${id} ${security_revision} ${key_revision}`

/** Which members of routes keep failing, so that calls need not wait for them each time. */
export class CircuitBreaker {
  readonly #failing = new Map<string, { failures: number; cooldown: Cooldown }>()

  /** The members that are not being skipped, or all of them where all are. */
  available<Given extends Member>(members: readonly Given[]): readonly Given[] {
    if (members.length === 1) return members
    const available = members.filter((member) => !this.#failing.get(keyOf(member))?.cooldown.remainingMs)
    return available.length > 0 ? available : members
  }

  /** `retry_after_ms` is a wait that the endpoint asked for. */
  failed(member: Member, retry_after_ms: number): void {
    const before = this.#failing.get(keyOf(member))
    const failures = (before?.failures ?? 0) + 1
    const wait = Math.max(retry_after_ms, before?.cooldown.remainingMs ?? 0, failures < FAILURES_TO_OPEN ? 0 : OPEN_MS)
    this.#failing.set(keyOf(member), { failures, cooldown: new Cooldown(Math.min(wait, MAX_COOLDOWN_MS)) })
  }

  succeeded(member: Member): void {
    if (this.#failing.size > 0) this.#failing.delete(keyOf(member))
  }
}
