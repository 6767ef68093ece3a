// All that can be asked of the call log. An operation may run on another thread, so its input and result are plain data,
// and the caller tells it the time.
import { resolve } from 'node:path'
import { writeExport } from '#main/files/write-export.ts'
import type { ActivityFilter, Choices, Dimension, LogRow, Overview, Totals } from '#shared/activity.ts'
import type { Group, Grouping, Spend } from '#shared/spend.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import { appendBatch } from './append.ts'
import type { Batch } from './batch.ts'
import { CSV_EXPORT, CSV_HEADER, csvLine } from './csv.ts'
import type { CallLogFile } from './file.ts'
import { groupsOf } from './groups.ts'
import { guardSamples, type GuardSamples, hourlyHealth, type HourlyHealth, isGuardWindowEmpty } from './health.ts'
import { overviewOf } from './overview.ts'
import { prune } from './prune.ts'
import { CallReader, type Position } from './reader.ts'
import { KEY_OF, type SourceFilter } from './sources.ts'
import { periodUntil } from './spans.ts'
import { spendOf } from './totals.ts'

const PAGE_SIZE = 200
const CSV_PAGE_SIZE = 2000

type Now = { now: number }

const OPERATIONS = {
  append: (file: CallLogFile, { batch, waitMs }: { batch: Batch; waitMs: number }): Promise<void> =>
    file.write((transaction) => appendBatch(transaction, batch), waitMs),

  prune,

  overview: (file: CallLogFile, input: ActivityFilter & Now): Promise<Overview> =>
    read(file, input, (reader) => overviewOf(reader, input.now, input.period_ms)),

  groups: (file: CallLogFile, input: ActivityFilter & Now & { by: Grouping }): Promise<Group<Totals>[]> =>
    read(file, input, (reader) => groupsOf(reader, periodUntil(input.now, input.period_ms), input.by)),

  /** Of all workspaces. */
  spendToday: (file: CallLogFile, { now }: Now): Promise<Spend> =>
    read(file, {}, (reader) => spendOf(reader.sum(periodUntil(now, 'today')))),

  async page(
    file: CallLogFile,
    input: ActivityFilter & Now & { cursor?: string },
  ): Promise<{ rows: LogRow[]; next: string | null }> {
    const found = await readRows(file, input, PAGE_SIZE + 1, positionOf(input.cursor))
    const rows = found.slice(0, PAGE_SIZE)
    const last = found.length > PAGE_SIZE ? rows.at(-1) : undefined
    return { rows, next: last ? `${last.started_at}-${last.id}` : null }
  },

  choices: (file: CallLogFile, { workspace }: { workspace: string }): Promise<Choices> =>
    read(file, { workspace }, ({ sources }) => {
      const keysOf = (by: Dimension): string[] => distinct(sources.flatMap((source) => KEY_OF[by](source) ?? []))
      return { models: keysOf('model'), providers: keysOf('provider'), tokens: keysOf('token') }
    }),

  /** The calls that began before a time, in one workspace or in all. */
  count: (file: CallLogFile, { workspace, before }: { workspace?: string; before: number }): Promise<number> =>
    read(file, { workspace }, (reader) => {
      const tally = reader.sum({ from: 0, to: before })
      return tally.count('ok') + tally.count('failed') + tally.count('cancelled')
    }),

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
      let page: LogRow[] = []
      do {
        if (signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
        page = await readRows(file, input, CSV_PAGE_SIZE, page.at(-1))
        rows += page.length
        yield page.map(csvLine).join('')
      } while (page.length === CSV_PAGE_SIZE)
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

function read<Result>(file: CallLogFile, filter: SourceFilter, query: (reader: CallReader) => Result): Promise<Result> {
  return file.read((transaction) => query(new CallReader(transaction, filter)))
}

function readRows(file: CallLogFile, input: ActivityFilter & Now, size: number, after?: Position): Promise<LogRow[]> {
  return read(file, input, (reader) => reader.page(periodUntil(input.now, input.period_ms), size, after))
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
