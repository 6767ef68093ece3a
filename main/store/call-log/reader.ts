import { type ActivityFilter, type LogRow, UNPRICED } from '#shared/activity.ts'
import type { CallLogTransaction } from './file.ts'
import type { CallSource, RequestRow } from './schema.ts'
import { cover, type Period, SPANS } from './spans.ts'
import type { PackedTally, Tally } from './tally.ts'

/** Joining the workspaces leaves out the calls of those that have been deleted. */
const SOURCES = `
  SELECT call_sources.id, workspace.key AS tenant_id, purpose, token, model_id, model_name, api_protocol, request_kind,
    endpoint_host
  FROM json_each(:keys) AS workspace CROSS JOIN call_sources ON workspace_key = workspace.value
  WHERE (:workspace IS NULL OR workspace.key = :workspace) AND (:model IS NULL OR model_name = :model)
    AND (:api_protocol IS NULL OR api_protocol = :api_protocol) AND (:purpose IS NULL OR purpose = :purpose)
    AND (:token IS NULL OR token = :token)`

const IN_SOURCES = 'source_id IN (SELECT value FROM json_each(:sources))'

/** SQLite leaves each source as soon as its rows are too old for the page, so a filter costs nothing. */
const PAGE = `
  SELECT call_requests.* FROM (
    SELECT source_id, started_at, id FROM call_requests
    WHERE ${IN_SOURCES} AND started_at BETWEEN :from AND :started_at AND (started_at < :started_at OR id < :id)
    ORDER BY started_at DESC, id DESC LIMIT :size
  ) CROSS JOIN call_requests USING (source_id, started_at, id)
  ORDER BY started_at DESC, id DESC`

const REQUESTS = `SELECT * FROM call_requests WHERE ${IN_SOURCES} AND started_at >= :from AND started_at < :to`

/** The plus keeps SQLite from looking up each source, which is slower than reading the range. */
const ROLLUPS = `
  SELECT at, source_id, figures, errors_json FROM call_rollups
  WHERE span = :span AND at >= :from AND at < :to AND +${IN_SOURCES}`

export type SourceFilter = Partial<Omit<ActivityFilter, 'period_ms'>>

/** A place in the log, which is ordered by time and then by id. */
export type Position = Pick<RequestRow, 'started_at' | 'id'>

/** Reads the requests that match a filter, within one transaction. */
export class CallReader {
  readonly sources: CallSource[]
  readonly #transaction: CallLogTransaction
  readonly #byId: Map<number, CallSource>
  readonly #ids: string

  constructor(transaction: CallLogTransaction, filter: SourceFilter) {
    const { workspace = null, model = null, api_protocol = null, purpose = null, token = null } = filter
    const keys = JSON.stringify(Object.fromEntries(transaction.workspaceKeys))
    this.sources = transaction
      .prepare<CallSource>(SOURCES)
      .all({ keys, workspace, model, api_protocol, purpose, token })
    this.#transaction = transaction
    this.#byId = new Map(this.sources.map((source) => [source.id, source]))
    this.#ids = JSON.stringify([...this.#byId.keys()])
  }

  /** Newest first, from just past `after`. */
  page({ from, to }: Period, size: number, { started_at, id }: Position = { started_at: to, id: 0 }): LogRow[] {
    const rows = this.#transaction.prepare<RequestRow>(PAGE).all({ sources: this.#ids, from, started_at, id, size })
    return rows.map((row) => logRowOf(row, this.#sourceOf(row.source_id)))
  }

  /**
   * Adds each request of the period to the tally that is chosen for it, if one is. `at` is exact to a multiple of
   * `step`, if that is given.
   */
  tally(period: Period, choose: (source: CallSource, at: number) => Tally | undefined, step?: number): void {
    const { prepare, state } = this.#transaction
    const spans = SPANS.filter((span) => step === undefined || step % span === 0)
    for (const piece of cover(period, spans, state.fine_from)) {
      const params = { ...piece, sources: this.#ids }
      if (piece.span === null) {
        for (const row of prepare<RequestRow>(REQUESTS).iterate(params))
          choose(this.#sourceOf(row.source_id), row.started_at)?.addRequest(row)
      } else {
        const rollups = prepare<[at: number, source_id: number, ...PackedTally]>(ROLLUPS).raw().all(params)
        for (const [at, id, figures, errors] of rollups) choose(this.#sourceOf(id), at)?.addPacked(figures, errors)
      }
    }
  }

  #sourceOf(id: number): CallSource {
    const source = this.#byId.get(id)
    if (!source) throw new Error('A row is from a source that was not asked for')
    return source
  }
}

function logRowOf(row: RequestRow, { id: _id, tenant_id: _tenant, ...source }: CallSource): LogRow {
  const { source_id: _source, json: _json, ending: _ending, call_error_code: _callErrorCode, ...request } = row
  return {
    ...request,
    ...source,
    provider: null,
    ...UNPRICED,
    stream: row.stream === 1,
    call_id: String(row.id - row.attempt + 1),
  }
}
