// Reads the log in steps of a few milliseconds, and lets the event loop turn between them.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { readLogState } from './append.ts'
import type { CallSource, RequestRow } from './schema.ts'
import { cover, type Period, SPANS } from './spans.ts'
import type { PackedTally, Tally } from './tally.ts'
import type { Store } from '../store.ts'

const REQUESTS_PER_STEP = 500
const ROLLUPS_PER_STEP = 2000

/** SQLite leaves each source as soon as its rows are too old for the page, so a filter costs nothing. */
const REQUESTS = `
  SELECT call_requests.* FROM (
    SELECT source_id, started_at, id FROM call_requests
    WHERE source_id IN (SELECT value FROM json_each(:sources))
      AND started_at BETWEEN :from AND :started_at AND (started_at < :started_at OR id < :id)
    ORDER BY started_at DESC, id DESC LIMIT :size
  ) CROSS JOIN call_requests USING (source_id, started_at, id)
  ORDER BY started_at DESC, id DESC`

const ROLLUPS = `
  SELECT at, source_id, figures, errors_json FROM call_rollups
  WHERE span = :span AND (at, source_id) > (:at, :source_id) AND at < :to
    AND +source_id IN (SELECT value FROM json_each(:sources))
  ORDER BY at, source_id LIMIT ${ROLLUPS_PER_STEP}`

/** A place in the log, which is ordered by time and then by id. */
export type Position = Pick<RequestRow, 'started_at' | 'id'>

/** The requests of some sources. */
export class CallScan {
  readonly #store: Store
  readonly #sources: Map<number, CallSource>
  readonly #ids: string

  constructor(store: Store, sources: readonly CallSource[]) {
    this.#store = store
    this.#sources = new Map(sources.map((source) => [source.id, source]))
    this.#ids = JSON.stringify([...this.#sources.keys()])
  }

  sourceOf(id: number): CallSource {
    const source = this.#sources.get(id)
    if (!source) throw new Error('The scan has no such source')
    return source
  }

  /** Newest first, from just past `after`. */
  page({ from, to }: Period, size: number, after: Position = { started_at: to, id: 0 }): Promise<RequestRow[]> {
    const { started_at, id } = after
    return this.#store.readLog((prepare) =>
      prepare<RequestRow>(REQUESTS).all({ sources: this.#ids, from, started_at, id, size }),
    )
  }

  async *pages(period: Period): AsyncGenerator<RequestRow[]> {
    let rows: RequestRow[] = []
    do {
      await nextTurn()
      rows = await this.page(period, REQUESTS_PER_STEP, rows.at(-1))
      yield rows
    } while (rows.length === REQUESTS_PER_STEP)
  }

  /** Adds each request of the period to the tally that is chosen for it. `at` is exact to a multiple of `step`, if given. */
  async tally(period: Period, choose: (source: CallSource, at: number) => Tally, step?: number): Promise<void> {
    const { fine_from } = await this.#store.readLog(readLogState)
    const spans = SPANS.filter((span) => step === undefined || step % span === 0)
    for (const { span, ...piece } of cover(period, spans, fine_from)) {
      if (span === null) {
        for await (const rows of this.pages(piece))
          for (const row of rows) choose(this.sourceOf(row.source_id), row.started_at).addRequest(row)
      } else {
        for await (const rows of this.#rollups(piece, span))
          for (const [at, id, figures, errors] of rows) choose(this.sourceOf(id), at).addPacked(figures, errors)
      }
    }
  }

  async *#rollups({ from, to }: Period, span: number): AsyncGenerator<Rollup[]> {
    let rows: Rollup[] = []
    do {
      await nextTurn()
      const [at, source_id] = rows.at(-1) ?? [from, 0]
      rows = await this.#store.readLog((prepare) =>
        prepare<Rollup>(ROLLUPS).raw().all({ sources: this.#ids, span, at, source_id, to }),
      )
      yield rows
    } while (rows.length === ROLLUPS_PER_STEP)
  }
}

type Rollup = [at: number, source_id: number, ...PackedTally]
