import { DAY, FINE_SPANS, floorTo, SPANS } from './spans.ts'
import type { Prepare } from './statements.ts'
import { DAYS_TO_CONFIRM, trustedTime } from '../trusted-time.ts'

const ROWS_PER_STEP = 500

const EXPIRED = `
  SELECT source_id, started_at, call_requests.id FROM call_sources CROSS JOIN call_requests
  ON source_id = call_sources.id AND started_at < iif(tenant_id IS NULL, ${Number.MAX_SAFE_INTEGER}, ?)
  LIMIT ${ROWS_PER_STEP}`
const DELETE_FINE = `
  DELETE FROM call_rollups WHERE (span, at, source_id) IN (
    SELECT span, at, source_id FROM call_rollups WHERE span IN (${FINE_SPANS.join()}) AND at < ? LIMIT ${ROWS_PER_STEP})`
const DELETE_UNUSED_SOURCES = `
  DELETE FROM call_sources WHERE NOT EXISTS (SELECT 1 FROM call_requests WHERE source_id = call_sources.id)`
const READ_DAYS = "SELECT value_json FROM settings WHERE name = 'days_of_use'"
const SAVE_DAYS = "REPLACE INTO settings (name, value_json) VALUES ('days_of_use', ?)"
const DAYS_WITH_CALLS = `
  SELECT DISTINCT at FROM call_rollups WHERE span = ${DAY} AND at <= ? ORDER BY at DESC LIMIT ${DAYS_TO_CONFIRM}`

/** Also notes today as a day of use. A store that has noted none yet has its calls to go by. */
function timeToPruneBy(prepare: Prepare, clock: number): number {
  const stored = prepare<string>(READ_DAYS).pluck().get()
  const usedAt = stored ? (JSON.parse(stored) as number[]) : prepare<number>(DAYS_WITH_CALLS).pluck().all(clock)
  const { now, days } = trustedTime(clock, usedAt)
  if (JSON.stringify(days) !== stored) prepare(SAVE_DAYS).run(JSON.stringify(days))
  return now
}

/** Days go whole, so that no roll-up counts requests that are gone. */
export function expiryCutoff(now: number, retentionDays: number): number {
  return floorTo(now - retentionDays * DAY, DAY)
}

/** Deletes a little of what has expired or has lost its workspace, and says whether there may be more. */
export function pruneStep(prepare: Prepare, clock: number, retentionDays: number): boolean {
  const now = timeToPruneBy(prepare, clock)
  const expired = prepare<[source_id: number, started_at: number, id: number]>(EXPIRED)
    .raw()
    .all(expiryCutoff(now, retentionDays))
  const deleteRequest = prepare('DELETE FROM call_requests WHERE source_id = ? AND started_at = ? AND id = ?')
  const deleteRollup = prepare('DELETE FROM call_rollups WHERE span = ? AND at = ? AND source_id = ?')
  for (const [source_id, started_at, id] of expired) {
    deleteRequest.run(source_id, started_at, id)
    for (const span of SPANS) deleteRollup.run(span, floorTo(started_at, span), source_id)
  }
  if (expired.length > 0) prepare(DELETE_UNUSED_SOURCES).run()

  const fineFrom = floorTo(now - 2 * DAY, DAY)
  prepare('UPDATE call_log_state SET fine_from = :fineFrom WHERE fine_from < :fineFrom').run({ fineFrom })
  const fine = prepare(DELETE_FINE).run(fineFrom).changes
  return Math.max(expired.length, fine) === ROWS_PER_STEP
}
