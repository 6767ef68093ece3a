import { addAbortListener } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { BlockEvent } from '#shared/neutral.ts'
import type { ConversationEvent } from '#shared/playground.ts'

/** A MessagePort has no backpressure, so events are sent in batches, at most this often. */
const BATCH_MS = 40

/** One subscriber's events, in order. Deltas in the same batch are joined. */
export class EventQueue {
  #pending: ConversationEvent[] = []
  /** By answer, the pending list that its next block event can join. */
  readonly #open = new Map<string, BlockEvent[]>()
  #ended = false
  #wake = (): void => {}
  readonly #onEnd: () => void
  readonly #abortListener: Disposable | undefined

  constructor(signal: AbortSignal | undefined, onEnd: () => void) {
    this.#onEnd = onEnd
    this.#abortListener = signal && addAbortListener(signal, () => this.end())
  }

  push(event: ConversationEvent): void {
    if (event.type === 'blocks') for (const one of event.events) this.#join(event.answer_id, one)
    else {
      this.#open.clear()
      this.#pending.push(event)
    }
    this.#wake()
  }

  /** Pending events are still delivered. */
  end(): void {
    this.#ended = true
    this.#abortListener?.[Symbol.dispose]()
    this.#onEnd()
    this.#wake()
  }

  async *events(): AsyncGenerator<ConversationEvent> {
    try {
      while (!this.#ended || this.#pending.length > 0) {
        if (this.#pending.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve))
        const batch = this.#pending
        this.#pending = []
        this.#open.clear()
        yield* batch
        if (!this.#ended) await sleep(BATCH_MS)
      }
    } finally {
      this.end()
    }
  }

  #join(answer_id: string, event: BlockEvent): void {
    let events = this.#open.get(answer_id)
    if (!events) {
      this.#open.set(answer_id, (events = []))
      this.#pending.push({ type: 'blocks', answer_id, events })
    }
    const last = events.at(-1)
    if (event.type === 'block_delta' && last?.type === 'block_delta' && last.index === event.index) {
      events[events.length - 1] = { ...last, delta: last.delta + event.delta }
    } else events.push(event)
  }
}
