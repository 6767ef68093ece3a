// Calls written straight into a window's log, as another process would write them.
import { mock } from 'node:test'
import { aCall } from '#main/activity/testing/calls.ts'
import type { App } from '#main/app.ts'
import type { CallRecord, RequestRecord } from '#shared/activity.ts'

export const MINUTE_MS = 60_000

/** A call of one request, which succeeded a minute ago and reported no usage, unless told otherwise. */
export function callOf(fields: Partial<RequestRecord>): CallRecord {
  const model = { model_name: 'steady', endpoint_host: 'llm.example' }
  return aCall([{ ...model, started_at: Date.now() - MINUTE_MS, latency_ms: 800, ...fields }], { purpose: 'command' })
}

/** Has the guard judge six minutes ago and one minute ago, which are two rounds in a row. */
export async function judgeTwice(app: App): Promise<void> {
  const now = Date.now()
  // The first round finds no calls. It makes the others due, whenever the window's own process last judged.
  for (const minutes of [11, 6, 1]) {
    const clock = mock.method(Date, 'now', () => now - minutes * MINUTE_MS)
    await app.health.guard.judgeIfDue().finally(() => clock.mock.restore())
  }
}
