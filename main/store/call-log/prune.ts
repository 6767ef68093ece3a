import { setTimeout as sleep } from 'node:timers/promises'
import { DAYS_TO_CONFIRM, trustedTime } from '../trusted-time.ts'
import type { CallLogFile, CallLogTransaction } from './file.ts'
import { DAY, expiryCutoff, FINE_SPANS, floorTo, SPANS } from './spans.ts'

/** Other processes write to the call log too, so one transaction deletes only so much, and a pause lets them in. */
const ROWS_PER_TRANSACTION = 20_000
const PAUSE_MS = 15
/** Short, since closing waits for it, and pruning is tried again in a minute. */
const LOCK_WAIT_MS = 1000

const OF_DELETED_WORKSPACES = `
  SELECT id FROM call_sources WHERE workspace_key IS NULL OR workspace_key NOT IN (SELECT value FROM json_each(:keys))`

/** In this order, so that no row outlives its source. */
const EXPIRED = [
  `call_rollups WHERE span IN (${SPANS.join()}) AND at < :cutoff`,
  `call_rollups WHERE span IN (${FINE_SPANS.join()}) AND at < :fineFrom`,
  'call_requests WHERE source_id IN (SELECT id FROM call_sources) AND started_at < :cutoff',
  `call_requests WHERE source_id IN (${OF_DELETED_WORKSPACES})`,
]
/** This one reads the whole table, so it runs only where a workspace has been deleted. */
const ROLLUPS_OF_DELETED_WORKSPACES = `call_rollups WHERE source_id IN (${OF_DELETED_WORKSPACES})`
const UNUSED_SOURCES = 'call_sources WHERE NOT EXISTS (SELECT 1 FROM call_requests WHERE source_id = call_sources.id)'

const DAYS_WITH_CALLS = `
  SELECT DISTINCT at FROM call_rollups WHERE span = ${DAY} AND at <= ? ORDER BY at DESC LIMIT ${DAYS_TO_CONFIRM}`

interface Pruning {
  now: number
  retentionDays: number
  /** Stops after about this long, and leaves the rest for the next time. */
  budgetMs?: number
}

/** Deletes the calls that have expired, and those of deleted workspaces. */
export async function prune(file: CallLogFile, pruning: Pruning, signal?: AbortSignal): Promise<void> {
  const { budgetMs } = pruning
  const stopAt = performance.now() + (budgetMs ?? Infinity)
  while (await file.write((transaction) => deleteSome(transaction, pruning), budgetMs ?? LOCK_WAIT_MS)) {
    await sleep(PAUSE_MS)
    if (signal?.aborted || performance.now() >= stopAt) return
  }
}

/** Says whether there may be more. */
function deleteSome(transaction: CallLogTransaction, pruning: Pruning): boolean {
  const { prepare, workspaceKeys } = transaction
  const now = timeToPruneBy(transaction, pruning.now)
  const params = {
    cutoff: expiryCutoff(now, pruning.retentionDays),
    fineFrom: floorTo(now - 2 * DAY, DAY),
    keys: JSON.stringify([...workspaceKeys.values()]),
  }
  prepare('UPDATE call_log_state SET fine_from = :fineFrom WHERE fine_from < :fineFrom').run(params)
  const ofDeleted = prepare(OF_DELETED_WORKSPACES).get(params) ? [ROLLUPS_OF_DELETED_WORKSPACES] : []
  return [...EXPIRED, ...ofDeleted, UNUSED_SOURCES].some(
    (rows) => prepare(`DELETE FROM ${rows} LIMIT ${ROWS_PER_TRANSACTION}`).run(params).changes === ROWS_PER_TRANSACTION,
  )
}

/** Also records today as a day of use. Until a log has recorded any, the days of its calls stand in. */
function timeToPruneBy({ prepare, state }: CallLogTransaction, clock: number): number {
  const stored = state.days_of_use_json
  const usedAt = stored ? (JSON.parse(stored) as number[]) : prepare<number>(DAYS_WITH_CALLS).pluck().all(clock)
  const { now, days } = trustedTime(clock, usedAt)
  if (JSON.stringify(days) !== stored)
    prepare('UPDATE call_log_state SET days_of_use_json = ?').run(JSON.stringify(days))
  return now
}
