// All that can be asked of the call log. An operation may run on another thread, so its input and result are plain data,
// and the caller tells it the time.
import { resolve } from 'node:path'
import { writeExport } from '#main/files/write-export.ts'
import type {
  ActivityFilter,
  CallDetail,
  CallPage,
  CallSummary,
  Choices,
  Dimension,
  LogRow,
  Overview,
  Totals,
} from '#shared/activity.ts'
import type { Group, Grouping, Spend } from '#shared/spend.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import { appendBatch } from './append.ts'
import type { Batch } from './batch.ts'
import { callsWrittenAfter, findCall, summaryOf } from './calls.ts'
import { CSV_EXPORT, CSV_HEADER, csvLine } from './csv.ts'
import type { CallLogFile } from './file.ts'
import { groupsOf } from './groups.ts'
import {
  guardSamples,
  type GuardSamples,
  hourlyHealth,
  type HourlyHealth,
  isGuardWindowEmpty,
  type RecentCalls,
  recentCalls,
} from './health.ts'
import { overviewOf } from './overview.ts'
import { prune } from './prune.ts'
import { CallReader, type Position } from './reader.ts'
import type { RequestRow } from './schema.ts'
import { KEY_OF, type Scope, scopeOf, type SourceFilter } from './sources.ts'
import { periodOf, periodUntil } from './spans.ts'
import { shareOf, spendOf } from './totals.ts'

const PAGE_SIZE = 200
const CSV_PAGE_SIZE = 2000

type Now = { now: number }
type Paging = { cursor?: string; limit?: number }
type Page<Row> = { rows: Row[]; next: string | null }

const OPERATIONS = {
  append: (file: CallLogFile, { batch, waitMs }: { batch: Batch; waitMs: number }): Promise<void> =>
    file.write((transaction) => appendBatch(transaction, batch), waitMs),

  prune,

  overview: (file: CallLogFile, input: ActivityFilter & Now): Promise<Overview> =>
    read(file, input, (reader) => overviewOf(reader, input.now, periodOf(input))),

  groups: (file: CallLogFile, input: ActivityFilter & Now & { by: Grouping }): Promise<Group<Totals>[]> =>
    read(file, input, (reader) => groupsOf(reader, periodOf(input), input.by), scopeOf(input, input.by)),

  /** Of all workspaces. */
  spendToday: (file: CallLogFile, { now }: Now): Promise<Spend> =>
    read(file, {}, (reader) => spendOf(reader.sum(periodUntil(now, 'today')))),

  /** A page of requests, newest first. */
  page: (file: CallLogFile, input: ActivityFilter & Now & Paging): Promise<Page<LogRow>> =>
    read(file, input, (reader) =>
      pageOf(
        input,
        (size, after) => reader.page(periodOf(input), size, after),
        (row) => reader.logRowOf(row),
      ),
    ),

  /** `mark` is where the log ended, for `callsAfter`. */
  calls: (file: CallLogFile, input: ActivityFilter & Now & Paging): Promise<CallPage & { mark: number }> =>
    read(file, input, (reader) => ({
      ...pageOf(
        input,
        (size, after) => reader.endings(periodOf(input), size, after),
        (row) => summaryOf(reader, row),
      ),
      mark: reader.transaction.state.last_id,
    })),

  callsAfter: (
    file: CallLogFile,
    input: SourceFilter & Now & { mark: number },
  ): Promise<{ rows: CallSummary[]; mark: number }> =>
    read(file, input, (reader) => ({
      rows: callsWrittenAfter(reader, input.mark, input.now),
      mark: reader.transaction.state.last_id,
    })),

  call: (
    file: CallLogFile,
    { workspace, call_id }: { workspace: string; call_id: string },
  ): Promise<CallDetail | undefined> => read(file, { workspace }, (reader) => findCall(reader, call_id)),

  choices: (file: CallLogFile, { workspace }: { workspace: string }): Promise<Choices> =>
    read(file, { workspace }, ({ sources, scope }) => {
      const keysOf = (by: Dimension): string[] => distinct(sources.flatMap((source) => KEY_OF[by](source, scope) ?? []))
      return {
        models: keysOf('model'),
        providers: keysOf('provider'),
        routes: keysOf('route'),
        tokens: keysOf('token'),
        has_calls: sources.length > 0,
      }
    }),

  /** The calls that began before a time, in one workspace or in all. */
  count: (file: CallLogFile, { workspace, before }: { workspace?: string; before: number }): Promise<number> =>
    read(file, { workspace }, (reader) => shareOf(reader.sum({ from: 0, to: before }), 'call').calls),

  /** Each model's latest calls, in one workspace or in all. */
  recentCalls: (
    file: CallLogFile,
    input: Now & { workspace?: string; period_ms: number; limit: number },
  ): Promise<RecentCalls[]> =>
    read(file, input, (reader) => recentCalls(reader, periodOf(input), input.limit), 'model'),

  health: (file: CallLogFile, { workspace, now }: Now & { workspace: string }): Promise<HourlyHealth> =>
    read(file, { workspace }, (reader) => hourlyHealth(reader, now)),

  guardSamples: (file: CallLogFile, { now, lastRound }: Now & { lastRound?: number }): Promise<GuardSamples> =>
    read(file, {}, (reader) => guardSamples(reader, now, lastRound)),

  isGuardWindowEmpty: (file: CallLogFile, now: number): Promise<boolean> =>
    file.read((transaction) => isGuardWindowEmpty(transaction, now)),

  async exportCsv(
    file: CallLogFile,
    input: ActivityFilter & Now & ExportTarget,
    signal?: AbortSignal,
  ): Promise<{ path: string; rows: number }> {
    let rows = 0
    async function* chunks(): AsyncGenerator<string> {
      yield CSV_HEADER
      let cursor: string | undefined
      do {
        if (signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
        const page: Page<LogRow> = await OPERATIONS.page(file, { ...input, cursor, limit: CSV_PAGE_SIZE })
        rows += page.rows.length
        cursor = page.next ?? undefined
        yield page.rows.map(csvLine).join('')
      } while (cursor)
    }
    await writeExport(input, CSV_EXPORT, chunks(), file.home)
    return { path: resolve(input.path), rows }
  },
}

export type OperationName = keyof typeof OPERATIONS
export type OperationResult<Name extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[Name]>>

export interface Operation<Name extends OperationName = OperationName> {
  name: Name
  input: Parameters<(typeof OPERATIONS)[Name]>[1]
}

export function perform<Name extends OperationName>(
  file: CallLogFile,
  { name, input }: Operation<Name>,
  signal?: AbortSignal,
): Promise<OperationResult<Name>> {
  return OPERATIONS[name](file, input as never, signal) as Promise<OperationResult<Name>>
}

function read<Result>(
  file: CallLogFile,
  filter: SourceFilter,
  query: (reader: CallReader) => Result,
  scope?: Scope,
): Promise<Result> {
  return file.read((transaction) => query(new CallReader(transaction, filter, scope)))
}

function pageOf<Row>(
  { cursor, limit = PAGE_SIZE }: Paging,
  find: (size: number, after?: Position) => RequestRow[],
  convert: (row: RequestRow) => Row,
): Page<Row> {
  const found = find(limit + 1, positionOf(cursor))
  const last = found.length > limit ? found[limit - 1] : undefined
  return { rows: found.slice(0, limit).map((row) => convert(row)), next: last ? `${last.started_at}-${last.id}` : null }
}

function positionOf(cursor: string | undefined): Position | undefined {
  if (cursor === undefined) return undefined
  const match = /^(\d{1,15})-(\d{1,15})$/.exec(cursor)
  if (!match) throw new ModelbayError('INPUT_INVALID', { field: 'cursor' })
  return { started_at: Number(match[1]), id: Number(match[2]) }
}

function distinct(names: string[]): string[] {
  return [...new Set(names)].toSorted()
}
