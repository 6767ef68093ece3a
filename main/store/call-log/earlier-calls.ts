// Earlier formats kept a caller's calls to a model under one source, however they ended. Most are one request that
// succeeded, and stay where they are. The others are taken out and written again, with the ids that they had.
import type { Database } from 'better-sqlite3'
import type { CallRecord, Outcome } from '#shared/activity.ts'
import { statementCache } from '../sqlite.ts'
import { insertBatch, rollUp } from './append.ts'
import { batchOf, rollupsOf } from './batch.ts'
import { firstIdOf, requestOf } from './reader.ts'
import type { CallLogState, CallSource, RequestRow } from './schema.ts'

const IDS_AT_A_TIME = 50_000

const TO_REWRITE = `
  call_requests WHERE source_id IN (SELECT id FROM call_sources WHERE outcome IS NULL)
    AND (attempt > 1 OR ending IS NOT 'ok')`
const TAKE_OUT = `
  CREATE TEMP TABLE earlier AS SELECT id - attempt + 1 AS first_id, * FROM ${TO_REWRITE};
  CREATE INDEX temp.ix_earlier ON earlier (first_id, id);
  DELETE FROM call_requests WHERE (source_id, started_at, id) IN (SELECT source_id, started_at, id FROM earlier);
  UPDATE call_sources SET outcome = 'ok' WHERE outcome IS NULL`
const SOME = 'SELECT * FROM earlier WHERE first_id >= ? AND first_id < ? ORDER BY first_id, id'
const NEXT = 'SELECT min(first_id) FROM earlier WHERE first_id >= ?'
/** Each workspace goes by its key, since a copy of the log has no names for them. */
const SOURCES = 'SELECT *, workspace_key AS tenant_id FROM call_sources'

/** For a private copy of a call log, within a transaction. */
export function upgradeEarlierCalls(sqlite: Database): void {
  const prepare = statementCache(sqlite.exec(TAKE_OUT))
  const state = prepare<CallLogState>('SELECT * FROM call_log_state').get()
  if (!state) return
  const sources = new Map(
    prepare<CallSource>(SOURCES)
      .all()
      .map((source) => [source.id, source]),
  )
  const workspaceKeys = new Map(Array.from(sources.values(), ({ tenant_id }) => [tenant_id, tenant_id]))
  const next = (id: number): number | null => prepare<number | null>(NEXT).pluck().get(id) ?? null

  for (let from = next(0); from !== null; from = next(from + IDS_AT_A_TIME)) {
    const rows = prepare<RequestRow>(SOME).all(from, from + IDS_AT_A_TIME)
    for (const [source_id, own] of Map.groupBy(rows, (row) => row.source_id))
      rollUp(prepare, source_id, rollupsOf(own), state.fine_from, -1)
    const calls = [...Map.groupBy(rows, firstIdOf)].flatMap(([id, own]) => {
      const call = callOf(own, sources)
      return call ? { id, call } : []
    })
    const batch = batchOf(
      calls.map(({ call }) => call),
      calls.map(({ id }) => id),
    )
    insertBatch({ prepare, workspaceKeys, state: { ...state, last_id: 0 } }, batch)
  }
}

function callOf(rows: RequestRow[], sources: Map<number, CallSource>): CallRecord | undefined {
  const last = rows.at(-1)
  const source = last && sources.get(last.source_id)
  if (!source) return undefined
  const { tenant_id, purpose, token } = source
  // A clock that was set back can have made the call's last request expire before its first.
  const isWhole = last.ending !== null && last.ending !== 'passed_over'
  return {
    tenant_id,
    purpose,
    token,
    json: last.json === 1,
    outcome: isWhole ? (last.ending as Outcome) : last.outcome,
    error_code: isWhole ? last.call_error_code : last.error_code,
    requests: rows.map((row) => requestOf(row, sources.get(row.source_id) ?? source)),
  }
}
