import { setTimeout as sleep } from 'node:timers/promises'
import type { Changes } from '#main/events/changes.ts'
import type { AppEvent, Topic } from '#shared/contract.ts'

/** A MessagePort has no backpressure, so events are sent in batches, at most this often. */
const BATCH_MS = 40

/** One page's events. Each batch names a topic once, however often it changed. */
export async function* eventFeed(changes: Changes, signal: AbortSignal | undefined): AsyncGenerator<AppEvent> {
  const pending = new Set<Topic>(['store'])
  let wake = (): void => {}
  const unsubscribe = changes.subscribe(({ topic }) => {
    pending.add(topic)
    wake()
  })
  signal?.addEventListener('abort', () => wake())
  try {
    while (!signal?.aborted) {
      if (pending.size === 0) await new Promise<void>((resolve) => (wake = resolve))
      const topics = [...pending]
      pending.clear()
      for (const topic of topics) yield { type: 'changed', topic }
      await sleep(BATCH_MS)
    }
  } finally {
    unsubscribe()
  }
}
