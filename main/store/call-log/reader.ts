import type { LogRow, RequestRecord } from '#shared/activity.ts'
import type { CallLogTransaction } from './file.ts'
import { toUsd } from './nanos.ts'
import type { CallSource, RequestRow } from './schema.ts'
import { errorOnLeaving, matching, readSources, type Scope, scopeOf, type SourceFilter } from './sources.ts'
import { cover, DAY, type Period, SPANS } from './spans.ts'
import { JOIN_PACKED, type PackedTally, Tally } from './tally.ts'

export const IN_SOURCES = 'source_id IN (SELECT value FROM json_each(:sources))'

/** SQLite leaves each source as soon as its rows are too old for the page, so a filter costs nothing. */
const pageOf = (condition: string): string => `
  SELECT call_requests.* FROM (
    SELECT source_id, started_at, id FROM call_requests
    WHERE ${IN_SOURCES} AND started_at BETWEEN :from AND :started_at AND (started_at < :started_at OR id < :id)
      AND ${condition}
    ORDER BY started_at DESC, id DESC LIMIT :size
  ) CROSS JOIN call_requests USING (source_id, started_at, id)
  ORDER BY started_at DESC, id DESC`

/** True of one row of each call in a scope. */
export const IS_ENDING: Record<Scope, string> = {
  call: "ending NOT IN ('passed_over', 'provider_passed_over')",
  provider: "ending <> 'passed_over'",
  model: 'ending IS NOT NULL',
}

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
  readonly filter: SourceFilter
  readonly scope: Scope
  /** Those that match the filter. */
  readonly sources: CallSource[]
  readonly workspaceSources: CallSource[]
  readonly transaction: CallLogTransaction
  readonly #byId: Map<number, CallSource>
  readonly #ids: string

  constructor(transaction: CallLogTransaction, filter: SourceFilter, scope = scopeOf(filter)) {
    this.filter = filter
    this.scope = scope
    this.transaction = transaction
    this.workspaceSources = readSources(transaction, filter.workspace)
    this.sources = matching(this.workspaceSources, filter, scope)
    this.#byId = new Map(this.workspaceSources.map((source) => [source.id, source]))
    this.#ids = idsOf(this.sources)
  }

  /** Newest first, from just past `after`. */
  page(period: Period, size: number, after?: Position): RequestRow[] {
    return this.#page('TRUE', this.sources, period, size, after)
  }

  /** The same, with one row for each call. */
  endings(period: Period, size: number, after?: Position, sources = this.sources): RequestRow[] {
    // A member that was passed over ends a call only if the call left this scope too, so other such sources are skipped.
    const ending = sources.filter((source) => !source.model_error || errorOnLeaving(source, this.scope))
    return this.#page(IS_ENDING[this.scope], ending, period, size, after)
  }

  #page(condition: string, sources: CallSource[], { from, to }: Period, size: number, after?: Position): RequestRow[] {
    const { started_at, id } = after && after.started_at < to ? after : { started_at: to, id: 0 }
    return this.transaction
      .prepare<RequestRow>(pageOf(condition))
      .all({ sources: idsOf(sources), from, started_at, id, size })
  }

  /**
   * Adds each request of the period to the tally that is chosen for it, if one is. `at` is exact to a multiple of
   * `step`, if that is given.
   */
  tally(period: Period, choose: (source: CallSource, at: number) => Tally | undefined, step?: number): void {
    const { prepare, state } = this.transaction
    const spans = SPANS.filter((span) => step === undefined || step % span === 0)
    for (const piece of cover(period, spans, state.fine_from)) {
      const params = { ...piece, sources: this.#ids }
      if (piece.span === null) {
        for (const row of prepare<RequestRow>(REQUESTS).iterate(params))
          choose(this.sourceOf(row.source_id), row.started_at)?.addRequest(row)
      } else {
        const rollups = prepare<[at: number, source_id: number, ...PackedTally]>(ROLLUPS).raw().all(params)
        for (const [at, id, figures, errors] of rollups) choose(this.sourceOf(id), at)?.addPacked(figures, errors)
      }
    }
  }

  /** All the requests of a period together. */
  sum(period: Period): Tally {
    const { prepare, state } = this.transaction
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
    return Math.max(time, this.transaction.prepare<number | null>(NEXT_DAY_WITH_CALLS).pluck().get(time) ?? Infinity)
  }

  sourceOf(id: number): CallSource {
    const source = this.#byId.get(id)
    if (!source) throw new Error('A row is from a source that was not asked for')
    return source
  }

  logRowOf(row: RequestRow): LogRow {
    const source = this.sourceOf(row.source_id)
    return {
      ...requestOf(row, source),
      id: row.id,
      attempt: row.attempt,
      call_id: row.call_id ?? String(firstIdOf(row)),
      purpose: source.purpose,
      token: source.token,
      asked_for: row.asked_for,
      route: source.route,
      repeats: row.repeats ?? 1,
      call_started_at: row.started_at,
      call_outcome: source.outcome,
      call_error_code: source.error_code,
      passed_over: source.model_error,
    }
  }
}

export const idsOf = (sources: CallSource[]): string => JSON.stringify(sources.map(({ id }) => id))

/** The id of the first row of a row's call. */
export const firstIdOf = ({ id, attempt }: RequestRow): number => id - Math.max(0, attempt - 1)

export function requestOf(row: RequestRow, source: CallSource): Required<RequestRecord> {
  return {
    started_at: row.started_at + (row.sent_after_ms ?? 0),
    model_id: source.model_id,
    model_name: source.model_name,
    provider_id: source.provider_id,
    provider: source.provider,
    api_protocol: source.api_protocol,
    request_kind: source.request_kind,
    endpoint_host: source.endpoint_host,
    stream: row.stream === 1,
    key_position: row.key_position,
    outcome: row.outcome,
    error_code: row.error_code,
    status: row.status,
    stop_reason: row.stop_reason,
    latency_ms: row.latency_ms,
    ttft_ms: row.ttft_ms,
    input_tokens: row.input_tokens,
    output_tokens: row.output_tokens,
    total_tokens: row.total_tokens,
    cache_read_tokens: row.cache_read_tokens,
    cache_write_tokens: row.cache_write_tokens,
    reasoning_tokens: row.reasoning_tokens,
    provider_response_id: row.provider_response_id,
    request_id: row.request_id,
    reported_model: row.reported_model,
    adjusted: row.adjusted,
    mends: row.mends,
    warnings: row.warnings,
    cost_source: row.cost_source,
    cost_usd: toUsd(row.cost_nanos),
    cache_saving_usd: toUsd(row.cache_saving_nanos),
    estimated: row.estimated === 1,
    endpoint_said: null,
  }
}
