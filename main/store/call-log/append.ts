import type { CallRecord, RequestRecord } from '#shared/activity.ts'
import type { Prepare } from '../sqlite.ts'
import type { CallLogTransaction } from './file.ts'
import type { RequestRow } from './schema.ts'
import { floorTo, isRolledUp, SPANS } from './spans.ts'
import { type PackedTally, Tally } from './tally.ts'

const MAX_TEXT_LENGTH = 256

const SOURCE_COLUMNS = 'workspace_key, model_id, purpose, token, model_name, api_protocol, request_kind, endpoint_host'
const FIND_SOURCE = `SELECT id FROM call_sources WHERE (${SOURCE_COLUMNS}) IS (?, ?, ?, ?, ?, ?, ?, ?)`
const ADD_SOURCE = `INSERT INTO call_sources (${SOURCE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`
const INSERT_REQUEST = `
  INSERT INTO call_requests (
    source_id, started_at, id, attempt, stream, json, outcome, error_code, ending, call_error_code, status, latency_ms,
    ttft_ms, input_tokens, output_tokens, total_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens,
    stop_reason, provider_response_id, request_id, adjusted
  ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
const READ_ROLLUP = 'SELECT figures, errors_json FROM call_rollups WHERE span = ? AND at = ? AND source_id = ?'
const SAVE_ROLLUP = 'REPLACE INTO call_rollups (span, at, source_id, figures, errors_json) VALUES (?, ?, ?, ?, ?)'

/** Adds the calls' requests, and counts them in the roll-ups. Calls of a workspace that has gone are left out. */
export function appendCalls(transaction: CallLogTransaction, calls: readonly CallRecord[]): void {
  const { prepare, state, workspaceKeys } = transaction
  const findSource = sourceFinder(prepare)
  const rows: RequestRow[] = []
  for (const call of calls) {
    const workspaceKey = workspaceKeys.get(call.tenant_id)
    if (workspaceKey === undefined) continue
    call.requests.forEach((request, index) => {
      rows.push(rowOf(call, request, index, findSource(workspaceKey, call, request), state.last_id + rows.length + 1))
    })
  }
  const insert = prepare(INSERT_REQUEST)
  for (const row of rows) insert.run(...(Object.values(row) as unknown[]))
  prepare('UPDATE call_log_state SET last_id = ?').run(state.last_id + rows.length)
  for (const [id, own] of Map.groupBy(rows, (row) => row.source_id)) rollUp(prepare, id, own, state.fine_from)
}

/** Finds or adds sources. It remembers them for one transaction, since pruning may come before the next. */
function sourceFinder(prepare: Prepare): (workspaceKey: string, call: CallRecord, request: RequestRecord) => number {
  const byModel = new Map<string, { values: (string | null)[]; id: number }[]>()
  return (workspaceKey, { purpose, token }, { model_id, model_name, api_protocol, request_kind, endpoint_host }) => {
    const values = [workspaceKey, model_id, purpose, token, model_name, api_protocol, request_kind, endpoint_host]
    const known = byModel.get(model_id) ?? []
    const same = known.find((other) => other.values.every((value, index) => value === values[index]))
    if (same) return same.id
    const id =
      prepare<number>(FIND_SOURCE).pluck().get(values) ?? Number(prepare(ADD_SOURCE).run(values).lastInsertRowid)
    byModel.set(model_id, [...known, { values, id }])
    return id
  }
}

/** The fields are in the order of `INSERT_REQUEST`, since binding by name costs several times as much. */
function rowOf(call: CallRecord, request: RequestRecord, index: number, source_id: number, id: number): RequestRow {
  const isLast = index === call.requests.length - 1
  const isPassedOver = !isLast && call.requests.findLastIndex(({ model_id }) => model_id === request.model_id) === index
  return {
    source_id,
    started_at: Math.floor(request.started_at),
    id,
    attempt: index + 1,
    stream: Number(request.stream),
    json: Number(call.json),
    outcome: request.outcome,
    error_code: request.error_code,
    ending: isLast ? call.outcome : isPassedOver ? 'passed_over' : null,
    call_error_code: isLast ? call.error_code : null,
    status: whole(request.status),
    latency_ms: whole(request.latency_ms) ?? 0,
    ttft_ms: whole(request.ttft_ms),
    input_tokens: whole(request.input_tokens),
    output_tokens: whole(request.output_tokens),
    total_tokens: whole(request.total_tokens),
    cache_read_tokens: whole(request.cache_read_tokens),
    cache_write_tokens: whole(request.cache_write_tokens),
    reasoning_tokens: whole(request.reasoning_tokens),
    stop_reason: request.stop_reason,
    provider_response_id: short(request.provider_response_id),
    request_id: short(request.request_id),
    adjusted: short(request.adjusted),
  }
}

/** Endpoints choose these numbers, and one that the table refused would take its whole batch with it. */
function whole(value: number | null): number | null {
  return value !== null && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? Math.round(value) : null
}

function short(text: string | null): string | null {
  return text?.slice(0, MAX_TEXT_LENGTH) ?? null
}

/** Each span is summed from the one before, so a request is tallied once however many spans there are. */
function rollUp(prepare: Prepare, source_id: number, rows: RequestRow[], fineFrom: number): void {
  let parts: (RequestRow | { started_at: number; packed: PackedTally })[] = rows
  for (const span of SPANS) {
    const sums: typeof parts = []
    for (const [at, group] of Map.groupBy(parts, ({ started_at }) => floorTo(started_at, span))) {
      if (!isRolledUp(span, at, fineFrom)) {
        sums.push(...group)
        continue
      }
      const tally = new Tally()
      for (const part of group) {
        if ('packed' in part) tally.addPacked(...part.packed)
        else tally.addRequest(part)
      }
      const packed = tally.pack()
      sums.push({ started_at: at, packed })
      const stored = prepare<PackedTally>(READ_ROLLUP).raw().get(span, at, source_id)
      if (stored) tally.addPacked(...stored)
      prepare(SAVE_ROLLUP).run(span, at, source_id, ...(stored ? tally.pack() : packed))
    }
    parts = sums
  }
}
