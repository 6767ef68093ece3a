// Whole calls, put together from the rows of their requests.
import { timeOfCallId } from './call-id.ts'
import type { CallDetail, CallSummary, RequestRecord } from '#shared/activity.ts'
import { totalCost } from '#shared/costs.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import type { Usage } from '#shared/neutral.ts'
import { type CallReader, firstIdOf, idsOf, IN_SOURCES, IS_ENDING, requestOf } from './reader.ts'
import type { CallSource, RequestRow } from './schema.ts'
import { DAY, HOUR, MINUTE } from './spans.ts'

const SELECT = `SELECT * FROM call_requests WHERE ${IN_SOURCES}`
const ROWS_OF_CALL = `${SELECT} AND started_at = :started_at AND id BETWEEN :first AND :last`
const BY_ID = `${SELECT} AND started_at = :started_at AND call_id = :call_id LIMIT 1`
/** Scans the whole table, since an earlier version's numeric id does not encode a time. */
const BY_NUMBER = `SELECT * FROM call_requests WHERE id = :id AND call_id IS NULL AND attempt <= 1 AND +${IN_SOURCES} LIMIT 1`
const COUNT_NEW = `
  SELECT count(*) FROM call_requests
  WHERE source_id IN (SELECT id FROM call_sources) AND started_at >= :from AND id > :after`

export function findCall(reader: CallReader, call_id: string): CallDetail | undefined {
  const { prepare } = reader.transaction
  const sources = idsOf(reader.sources)
  const started_at = timeOfCallId(call_id)
  const row = /^[1-9]\d{0,14}$/.test(call_id)
    ? prepare<RequestRow>(BY_NUMBER).get({ sources, id: Number(call_id) })
    : prepare<RequestRow>(BY_ID).get({ sources, started_at: started_at ?? null, call_id })
  if (!row) return undefined
  const rows = rowsOfCall(reader, row)
  const problem_json = rows.at(-1)?.problem_json
  return {
    ...summaryOf(reader, row, rows),
    requests: requestsIn(reader, rows),
    problem: problem_json ? (JSON.parse(problem_json) as ErrorInfo) : null,
  }
}

/** The calls that were written after the row `after`, in that order. */
export function callsWrittenAfter(reader: CallReader, after: number, now: number): CallSummary[] {
  const { prepare, state } = reader.transaction
  const written = state.last_id - after
  if (written <= 0) return []
  // Rows are kept by when their call began, which can be long before it was written. So look back until all are found.
  const holdsAll = (from: number): boolean => prepare<number>(COUNT_NEW).pluck().get({ from, after }) === written
  const from = [now - MINUTE, now - HOUR, now - DAY].find(holdsAll) ?? 0
  const query = `${SELECT} AND started_at >= :from AND id > :after AND ${IS_ENDING[reader.scope]} ORDER BY id`
  const rows = prepare<RequestRow>(query).all({ sources: idsOf(reader.sources), from, after })
  return rows.map((row) => summaryOf(reader, row))
}

/** Summarises the call that a row belongs to. */
export function summaryOf(reader: CallReader, row: RequestRow, rows = rowsOfCall(reader, row)): CallSummary {
  const last = reader.logRowOf(rows.at(-1) ?? row)
  const requests = requestsIn(reader, rows)
  const cost = totalCost(requests)
  const sum = (name: keyof Usage): number | null =>
    requests.reduce<number | null>((total, { [name]: count }) => (count === null ? total : (total ?? 0) + count), null)
  return {
    call_id: last.call_id,
    time: new Date(row.started_at).toISOString(),
    started_at: row.started_at,
    outcome: last.call_outcome,
    error_code: last.call_error_code,
    asked_for: last.asked_for,
    route: last.route,
    model_id: last.model_id || null,
    model_name: last.model_name || null,
    provider: last.provider,
    token: last.token,
    purpose: last.purpose,
    requests: requests.length,
    failed_requests: requests.filter(({ outcome }) => outcome === 'failed').length,
    repeats: last.repeats,
    passed_over: rows.flatMap(({ source_id, ending }) => {
      const { model_name, provider, model_error } = reader.sourceOf(source_id)
      return ending && model_error ? { model_name, provider, error_code: model_error } : []
    }),
    duration_ms: requests.length > 0 ? Math.max(0, last.started_at - row.started_at) + last.latency_ms : null,
    ttft_ms: last.ttft_ms,
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    total_tokens: sum('total_tokens'),
    cache_read_tokens: sum('cache_read_tokens'),
    cache_write_tokens: sum('cache_write_tokens'),
    reasoning_tokens: sum('reasoning_tokens'),
    cost_usd: cost.usd,
    estimated: cost.usd !== null && (cost.estimated || cost.at_list_price || cost.unpriced_requests > 0),
    warnings: last.warnings,
  }
}

function requestsIn(reader: CallReader, rows: RequestRow[]): Required<RequestRecord>[] {
  return rows.filter(({ attempt }) => attempt > 0).map((row) => requestOf(row, reader.sourceOf(row.source_id)))
}

/** In the order in which they were sent. */
function rowsOfCall(reader: CallReader, row: RequestRow): RequestRow[] {
  const { started_at, requests, source_id } = row
  if (!requests) return [row]
  const own = reader.sourceOf(source_id)
  const sources = idsOf(reader.workspaceSources.filter((source) => canShareCalls(source, own)))
  const first = firstIdOf(row)
  const rows = reader.transaction
    .prepare<RequestRow>(ROWS_OF_CALL)
    .all({ sources, started_at, first, last: first + requests - 1 })
  return rows.toSorted((a, b) => a.id - b.id)
}

function canShareCalls(a: CallSource, b: CallSource): boolean {
  return a.token === b.token && a.purpose === b.purpose && a.route_id === b.route_id && a.error_code === b.error_code
}
