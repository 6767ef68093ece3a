import { setImmediate as nextTurn } from 'node:timers/promises'
import { writeExport } from '#main/files/write-export.ts'
import type { Platform } from '#main/platform.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import type { ExportTarget } from '#shared/files.ts'
import { type ResultRow, RESULTS_CSV, resultsCsv } from './format/write-results.ts'
import { rowsOf } from './report.ts'
import { type RunsParts, SuiteRuns } from './runs.ts'
import { SuiteSchedules } from './schedules.ts'
import { Suites } from './suites.ts'

const ROWS_AT_ONCE = 200

/** All of the feature, which the app loads on first use. */
export interface SuiteServices {
  stored: Suites
  runs: SuiteRuns
  schedules: SuiteSchedules
  exportRun: (workspace: string, id: string, target: ExportTarget) => Promise<{ path: string }>
  /** Call it after the jobs have ended. */
  close(): Promise<void>
}

export function createSuiteServices(core: Omit<RunsParts, 'worker'>, platform: Platform): SuiteServices {
  // A thread of its own, so that grading never waits behind a backup or an import.
  const worker = new WorkerThread(platform)
  const parts = { ...core, worker }
  const runs = new SuiteRuns(parts)
  return {
    stored: new Suites(parts, platform.home),
    runs,
    schedules: new SuiteSchedules(parts, runs),
    async exportRun(workspace, id, target) {
      await writeExport(target, RESULTS_CSV, csvInParts(rowsOf(await runs.report(workspace, id))), platform.home)
      return { path: target.path }
    },
    async close() {
      await runs.close()
      await worker.close()
    },
  }
}

/** A large run would hold the thread if it were written at once. */
async function* csvInParts(rows: ResultRow[]): AsyncGenerator<string> {
  yield RESULTS_CSV.start
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
    await nextTurn()
    yield resultsCsv(rows.slice(from, from + ROWS_AT_ONCE)).slice(RESULTS_CSV.start.length)
  }
}
