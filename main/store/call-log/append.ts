import type { Prepare } from '../sqlite.ts'
import { type Batch, REQUEST_COLUMNS, type Rollup } from './batch.ts'
import type { CallLogTransaction } from './file.ts'
import { floorTo, isRolledUp, SPANS } from './spans.ts'
import { type PackedTally, Tally } from './tally.ts'

const SOURCE_COLUMNS = `
  workspace_key, model_id, purpose, token, model_name, provider_id, provider, api_protocol, request_kind, endpoint_host,
  route_id, route, outcome, error_code, model_error, provider_error`
const SOURCE_VALUES = SOURCE_COLUMNS.replaceAll(/\w+/g, ':$&')
const FIND_SOURCE = `SELECT id FROM call_sources WHERE (${SOURCE_COLUMNS}) IS (${SOURCE_VALUES})`
const ADD_SOURCE = `INSERT INTO call_sources (${SOURCE_COLUMNS}) VALUES (${SOURCE_VALUES})`
const READ_ROLLUP = 'SELECT figures, errors_json FROM call_rollups WHERE span = ? AND at = ? AND source_id = ?'
const SAVE_ROLLUP = 'REPLACE INTO call_rollups (span, at, source_id, figures, errors_json) VALUES (?, ?, ?, ?, ?)'

const DELETE_ROLLUP = 'DELETE FROM call_rollups WHERE span = ? AND at = ? AND source_id = ?'

const WIDTH = REQUEST_COLUMNS.split(',').length
/** Many rows in one statement cost less than a statement for each. */
const INSERTS = [32, 1].map((rows) => {
  const row = `(:source_id, :last_id + ${Array<string>(WIDTH).fill('?').join()})`
  const sql = `INSERT OR FAIL INTO call_requests (source_id, ${REQUEST_COLUMNS}) VALUES ${Array<string>(rows).fill(row).join()}`
  return { sql, length: rows * WIDTH }
})

/** Reused, since a tally is too large to allocate for each sum. */
const scratch = new Tally()

/** Adds the requests, and counts them in the roll-ups. Those of a workspace that has gone are left out. */
export function appendBatch(transaction: CallLogTransaction, batch: Batch): void {
  insertBatch(transaction, batch)
  transaction.prepare('UPDATE call_log_state SET last_id = last_id + ?').run(batch.requests)
}

/** The batch's ids are added to the state's `last_id`. */
export function insertBatch(
  { prepare, state, workspaceKeys }: Omit<CallLogTransaction, 'namesIn'>,
  batch: Batch,
): void {
  const { last_id, fine_from } = state
  for (const { source, values, rollups } of batch.sources) {
    const keyed = { ...source, workspace_key: workspaceKeys.get(source.tenant_id) }
    if (keyed.workspace_key === undefined) continue
    const source_id =
      prepare<number>(FIND_SOURCE).pluck().get(keyed) ?? Number(prepare(ADD_SOURCE).run(keyed).lastInsertRowid)
    let done = 0
    for (const { sql, length } of INSERTS) {
      while (done + length <= values.length)
        prepare(sql).run(...values.slice(done, (done += length)), { source_id, last_id })
    }
    rollUp(prepare, source_id, rollups, fine_from)
  }
}

/** Each span is summed from the one before. A `sign` of -1 takes the figures out again. */
export function rollUp(prepare: Prepare, source_id: number, shortest: Rollup[], fineFrom: number, sign = 1): void {
  let parts = shortest
  for (const span of SPANS) {
    const groups = Map.groupBy(parts, ([at]) => floorTo(at, span))
    parts = Array.from(groups, ([at, group]) => [at, ...sumOf(group.map(([, ...packed]) => packed))])
    for (const [at, ...packed] of parts) {
      if (!isRolledUp(span, at, fineFrom)) continue
      const stored = prepare<PackedTally>(READ_ROLLUP).raw().get(span, at, source_id)
      const sum = stored || sign < 0 ? changed(stored, packed, sign) : packed
      if (sum[0].length > 0) prepare(SAVE_ROLLUP).run(span, at, source_id, ...sum)
      else prepare(DELETE_ROLLUP).run(span, at, source_id)
    }
  }
}

function changed(stored: PackedTally | undefined, change: PackedTally, sign: number): PackedTally {
  const tally = scratch.clear()
  if (stored) tally.addPacked(...stored)
  tally.addPacked(...change, sign)
  return tally.pack()
}

function sumOf(parts: PackedTally[]): PackedTally {
  if (parts[0] && parts.length === 1) return parts[0]
  const tally = scratch.clear()
  for (const part of parts) tally.addPacked(...part)
  return tally.pack()
}
