import type { ModelSnapshot } from '#main/models/resolver.ts'

const FAILURES_BEFORE_REST = 3
const REST_MS = 30_000

type Member = Pick<ModelSnapshot, 'id' | 'security_revision'>

const keyOf = ({ id, security_revision }: Member): string => `${id} ${security_revision}`

/** Which members of routes keep failing, so that calls need not wait for them each time. */
export class Rests {
  readonly #failing = new Map<string, { failures: number; last: number }>()

  /** The members that are not resting, or all of them where all are. */
  awake<Given extends Member>(members: readonly Given[]): readonly Given[] {
    if (members.length === 1) return members
    const awake = members.filter((member) => {
      const { failures = 0, last = 0 } = this.#failing.get(keyOf(member)) ?? {}
      return failures < FAILURES_BEFORE_REST || Date.now() - last >= REST_MS
    })
    return awake.length > 0 ? awake : members
  }

  failed(member: Member): void {
    this.#failing.set(keyOf(member), {
      failures: (this.#failing.get(keyOf(member))?.failures ?? 0) + 1,
      last: Date.now(),
    })
  }

  answered(member: Member): void {
    if (this.#failing.size > 0) this.#failing.delete(keyOf(member))
  }
}
