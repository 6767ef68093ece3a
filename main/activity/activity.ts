import { resolve } from 'node:path'
import { writeExport } from '#main/files/write-export.ts'
import type { Platform } from '#main/platform.ts'
import type { CallSource, RequestRow } from '#main/store/call-log/schema.ts'
import { endpointCalls, isTraffic } from '#main/store/call-log/samples.ts'
import { CallScan, type Position } from '#main/store/call-log/scan.ts'
import { listSources, type SourceFilter } from '#main/store/call-log/sources.ts'
import { floorTo, HOUR, periodUntil } from '#main/store/call-log/spans.ts'
import { Tally } from '#main/store/call-log/tally.ts'
import type { Store } from '#main/store/store.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { ActivityFilter, LogRow, Overview } from '#shared/activity.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import type { CallLog } from './call-log.ts'
import { CSV_EXPORT, CSV_HEADER, csvLine } from './csv.ts'
import { overviewOf } from './overview.ts'

const PAGE_SIZE = 200
const HEALTH_HOURS = 24

export interface ActivityParts {
  store: Store
  callLog: CallLog
  platform: Platform
}

type InWorkspace = { workspace: string }
type HourlyHealth = Record<string, { ok: number; failed: number }[]>

/** Reads the call log. Every answer includes the calls that this process has recorded so far. */
export class Activity {
  readonly #parts: ActivityParts
  readonly #reading = new Set<Promise<unknown>>()
  #isClosed = false

  constructor(parts: ActivityParts) {
    this.#parts = parts
  }

  overview(filter: ActivityFilter): Promise<Overview> {
    return this.#read(filter, (sources) => overviewOf(this.#scan(sources), Date.now(), filter.period_ms))
  }

  log(filter: ActivityFilter & { cursor?: string }): Promise<{ rows: LogRow[]; next: string | null }> {
    return this.#read(filter, async (sources) => {
      const scan = this.#scan(sources)
      const after = filter.cursor === undefined ? undefined : positionOf(filter.cursor)
      const found = await scan.page(periodUntil(Date.now(), filter.period_ms), PAGE_SIZE + 1, after)
      const rows = found.slice(0, PAGE_SIZE).map((row) => logRowOf(row, scan))
      const last = found.length > PAGE_SIZE ? rows.at(-1) : undefined
      return { rows, next: last ? `${last.started_at}-${last.id}` : null }
    })
  }

  choices({ workspace }: InWorkspace): Promise<{ models: string[]; tokens: string[] }> {
    return this.#read({ workspace }, async (sources) => ({
      models: distinct(sources.map(({ model_name }) => model_name)),
      tokens: distinct(sources.flatMap(({ token }) => token ?? [])),
    }))
  }

  /** The last hour is the one under way. */
  health({ workspace }: InWorkspace): Promise<HourlyHealth> {
    return this.#read({ workspace }, async (sources) => {
      const scan = this.#scan(sources.filter(isTraffic))
      const now = Date.now()
      const health: HourlyHealth = {}
      for (let hour = 0; hour < HEALTH_HOURS; hour++) {
        const from = floorTo(now, HOUR) - (HEALTH_HOURS - 1 - hour) * HOUR
        const tallies: Record<string, Tally> = {}
        const period = { from, to: Math.min(from + HOUR, now + 1) }
        await scan.tally(period, ({ model_id }) => (tallies[model_id] ??= new Tally()))
        for (const [model_id, tally] of Object.entries(tallies)) {
          const calls = endpointCalls(tally)
          if (calls.ok + calls.failed === 0) continue
          const hours = (health[model_id] ??= Array.from({ length: HEALTH_HOURS }, () => ({ ok: 0, failed: 0 })))
          hours[hour] = calls
        }
      }
      return health
    })
  }

  /** The file appears whole or not at all. */
  exportCsv(filter: ActivityFilter & ExportTarget, signal?: AbortSignal): Promise<{ path: string; rows: number }> {
    return this.#read(filter, async (sources) => {
      const scan = this.#scan(sources)
      const isStopped = (): boolean => this.#isClosed || signal?.aborted === true
      let rows = 0
      async function* chunks(): AsyncGenerator<string> {
        yield CSV_HEADER
        for await (const page of scan.pages(periodUntil(Date.now(), filter.period_ms))) {
          if (isStopped()) throw new ModelbayError('MODEL_CANCELLED')
          rows += page.length
          yield page.map((row) => csvLine(logRowOf(row, scan))).join('')
        }
      }
      await writeExport(filter, CSV_EXPORT, chunks(), this.#parts.platform.home)
      return { path: resolve(filter.path), rows }
    })
  }

  /** Stops exports, and waits for what is being read. */
  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.allSettled(this.#reading)
  }

  #scan(sources: CallSource[]): CallScan {
    return new CallScan(this.#parts.store, sources)
  }

  #read<Result>(filter: SourceFilter & InWorkspace, work: (sources: CallSource[]) => Promise<Result>): Promise<Result> {
    const reading = this.#sources(filter).then(work)
    this.#reading.add(reading)
    return reading.finally(() => this.#reading.delete(reading))
  }

  async #sources(filter: SourceFilter & InWorkspace): Promise<CallSource[]> {
    await this.#parts.callLog.flush()
    return this.#parts.store.read(async (db) => {
      await requireWorkspace(db, filter.workspace)
      return listSources(db, filter)
    })
  }
}

function distinct(names: string[]): string[] {
  return [...new Set(names)].toSorted()
}

function positionOf(cursor: string): Position {
  const match = /^(\d{1,15})-(\d{1,15})$/.exec(cursor)
  if (!match) throw new ModelbayError('INPUT_INVALID', { field: 'cursor' })
  return { started_at: Number(match[1]), id: Number(match[2]) }
}

function logRowOf(row: RequestRow, scan: CallScan): LogRow {
  const { source_id, json: _json, ending: _ending, call_error_code: _callErrorCode, ...request } = row
  const { id: _id, tenant_id: _tenant, ...source } = scan.sourceOf(source_id)
  return { ...request, ...source, stream: row.stream === 1, call_id: String(row.id - row.attempt + 1) }
}
