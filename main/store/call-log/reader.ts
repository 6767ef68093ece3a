import type { LogRow } from '#shared/activity.ts'
import type { CallLogTransaction } from './file.ts'
import { toUsd } from './nanos.ts'
import type { CallSource, RequestRow } from './schema.ts'
import { readSources, type SourceFilter } from './sources.ts'
import { cover, DAY, type Period, SPANS } from './spans.ts'
import { JOIN_PACKED, type PackedTally, Tally } from './tally.ts'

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
const IN_PIECE = `span = :span AND at >= :from AND at < :to AND +${IN_SOURCES}`
const ROLLUPS = `SELECT at, source_id, figures, errors_json FROM call_rollups WHERE ${IN_PIECE}`
const JOINED_ROLLUPS = `SELECT ${JOIN_PACKED} FROM call_rollups WHERE ${IN_PIECE} HAVING count(*) > 0`

const NEXT_DAY_WITH_CALLS = `SELECT min(at) FROM call_rollups WHERE span = ${DAY} AND at > ? - ${DAY}`

/** A place in the log, which is ordered by time and then by id. */
export type Position = Pick<RequestRow, 'started_at' | 'id'>

/** Reads the requests that match a filter, within one transaction. */
export class CallReader {
  readonly sources: CallSource[]
  readonly #transaction: CallLogTransaction
  readonly #byId: Map<number, CallSource>
  readonly #ids: string

  constructor(transaction: CallLogTransaction, filter: SourceFilter) {
    this.sources = readSources(transaction, filter)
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

  /** All the requests of a period together. */
  sum(period: Period): Tally {
    const { prepare, state } = this.#transaction
    const tally = new Tally()
    for (const piece of cover(period, SPANS, state.fine_from)) {
      const params = { ...piece, sources: this.#ids }
      if (piece.span === null) for (const row of prepare<RequestRow>(REQUESTS).iterate(params)) tally.addRequest(row)
      else for (const packed of prepare<PackedTally>(JOINED_ROLLUPS).raw().all(params)) tally.addPacked(...packed)
    }
    return tally
  }

  /** Moves a time forward past the UTC days on which nothing at all was logged. */
  skipEmptyDays(time: number): number {
    return Math.max(time, this.#transaction.prepare<number | null>(NEXT_DAY_WITH_CALLS).pluck().get(time) ?? Infinity)
  }

  #sourceOf(id: number): CallSource {
    const source = this.#byId.get(id)
    if (!source) throw new Error('A row is from a source that was not asked for')
    return source
  }
}

function logRowOf(row: RequestRow, { id: _id, tenant_id: _tenant, ...source }: CallSource): LogRow {
  const { source_id: _source, json: _json, ending: _ending, call_error_code: _callErrorCode, ...stored } = row
  const { cost_nanos, cache_saving_nanos, ...request } = stored
  return {
    ...request,
    ...source,
    outcome: row.outcome === 'empty' ? 'ok' : row.outcome,
    cost_usd: toUsd(cost_nanos),
    cache_saving_usd: toUsd(cache_saving_nanos),
    estimated: row.estimated === 1,
    stream: row.stream === 1,
    call_id: String(row.id - row.attempt + 1),
  }
}
