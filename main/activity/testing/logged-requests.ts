import type { App } from '#main/app.ts'
import { openLog } from '#main/log/logger.ts'
import { openStore } from '#main/store/store.ts'
import type { ActivityFilter, LogRow } from '#shared/activity.ts'

/** The newest page of the rows that a CSV export would hold: one for each request, newest first. */
export async function loggedRequests({ callLog, platform }: App, filter: ActivityFilter): Promise<LogRow[]> {
  await callLog.flush()
  const store = await openStore(platform.home, openLog(platform.home))
  try {
    return (await store.calls.run('page', { ...filter, now: Date.now() })).rows
  } finally {
    await store.close()
  }
}
