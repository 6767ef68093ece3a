// A refusal costs its sender nothing, so a tool in a loop can make thousands a second. After a few, identical ones
// share a row.
import type { CallRecord } from '#shared/activity.ts'

/** How many refusals in a row get a log row each. A caller regains one every `REFILL_MS`. */
export const BURST = 20
const REFILL_MS = 10_000
/** Beyond this many kinds at a time, refusals are grouped by error code only. */
const MAX_KINDS = 10
/** The longer a flood lasts, the longer each row waits for repeats. */
const WAIT_MS = { first: 500, longest: 30_000 }

interface Sender {
  allowance: number
  seen_at: number
  wait_ms: number
  merged: Map<string, CallRecord>
  timer?: NodeJS.Timeout
}

/** Each token, and each purpose without one, has its own allowance, so that one tool's flood hides no other's refusal. */
export class Refusals {
  readonly #write: (call: CallRecord) => void
  readonly #senders = new Map<string, Sender>()

  constructor(write: (call: CallRecord) => void) {
    this.#write = write
  }

  /** Gives the id of the row that counts it. */
  add(call: CallRecord): string | undefined {
    const sender = this.#senderOf(call)
    if (sender.allowance >= 1) {
      sender.allowance--
      this.#write(call)
      return call.call_id
    }
    const { merged } = sender
    const { error_code, asked_for, problem } = call
    const exact = JSON.stringify([error_code, asked_for, problem?.hint])
    const hasOwnRow = merged.has(exact) || merged.size < MAX_KINDS
    const kind = hasOwnRow ? exact : String(error_code)
    const row = merged.get(kind) ?? { ...call, ...(!hasOwnRow && MIXED), repeats: 0 }
    row.repeats = (row.repeats ?? 0) + 1
    merged.set(kind, row)
    sender.timer ??= setTimeout(() => this.#release(sender), sender.wait_ms).unref()
    return row.call_id
  }

  /** Writes the rows that are waiting for repeats. */
  flush(): void {
    for (const sender of this.#senders.values()) if (sender.timer) this.#release(sender)
  }

  #senderOf({ tenant_id, purpose, token }: CallRecord): Sender {
    const key = `${tenant_id}\n${purpose}\n${token}`
    const now = Date.now()
    const sender = this.#senders.get(key) ?? { allowance: BURST, seen_at: now, wait_ms: 0, merged: new Map() }
    sender.allowance = Math.min(BURST, sender.allowance + Math.max(0, now - sender.seen_at) / REFILL_MS)
    sender.seen_at = now
    if (sender.allowance === BURST) sender.wait_ms = WAIT_MS.first
    this.#senders.set(key, sender)
    return sender
  }

  #release(sender: Sender): void {
    clearTimeout(sender.timer)
    sender.timer = undefined
    sender.wait_ms = Math.min(WAIT_MS.longest, sender.wait_ms * 2)
    for (const row of sender.merged.values()) this.#write(row)
    sender.merged.clear()
  }
}

/** Blanks the fields that may differ among refusals that share only their error code. */
const MIXED = { asked_for: null, route_id: null, route: null, model: null, problem: null }
