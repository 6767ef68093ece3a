import { randomUUID } from 'node:crypto'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import type { Client } from '#main/client/client.ts'
import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { Changes } from '#main/events/changes.ts'
import type { Jobs } from '#main/jobs/jobs.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Store } from '#main/store/store.ts'
import {
  insertRun,
  listRuns,
  pruneRuns,
  readCell,
  readGrid,
  readResults,
  readSentMessages,
  readVerdicts,
  RUN_ABANDONED_MS,
  updateRun,
} from '#main/store/tables/suite-runs.ts'
import { readSuite, requireSuite } from '#main/store/tables/suites.ts'
import type { WorkerThread } from '#main/worker/worker-thread.ts'
import { invalidInput } from '#shared/errors.ts'
import type { Outcome, SuiteFile } from '#shared/suite-file.ts'
import type { CellDetail, PlacedResult, RunGrid, RunSummary, SuiteRef } from '#shared/suites.ts'
import { settleAlerts } from './alerts.ts'
import { Evaluation, type EvaluationOptions } from './evaluation.ts'
import { planRun, type RunPlan, type RunRequest } from './plan.ts'
import type { RunReport } from './report.ts'

/** Each save makes every window read the grid again. */
const SAVE_EVERY_MS = 1000

export interface RunsParts {
  store: Store
  changes: Changes
  client: Client
  dispatcher: Dispatcher
  jobs: Jobs
  log: Logger
  worker: WorkerThread
}

export interface StartedRun {
  evaluation: Evaluation
  /** By model and row: the verdicts of earlier runs. */
  before: RunGrid['before']
  /** Settles once the run has ended, and a stored suite's results are saved. */
  ended: Promise<void>
}

/** Runs suites, and keeps the runs of those that are stored. */
export class SuiteRuns {
  readonly #parts: RunsParts
  readonly #saving = new Set<Promise<void>>()

  constructor(parts: RunsParts) {
    this.#parts = parts
  }

  /** Runs a suite that is not saved. The run is not saved either, though its calls are logged. */
  async startUnstored(
    workspace: string,
    suite: SuiteFile,
    request: RunRequest & EvaluationOptions,
  ): Promise<StartedRun> {
    const { dispatcher, jobs } = this.#parts
    const evaluation = new Evaluation(this.#parts, await planRun(dispatcher, workspace, suite, request), request)
    return { evaluation, before: [], ended: evaluation.start(jobs).ended }
  }

  async start(
    workspace: string,
    ref: SuiteRef,
    request: RunRequest & EvaluationOptions & { is_scheduled?: boolean },
  ): Promise<StartedRun & { summary: RunSummary }> {
    const { store, changes, dispatcher, jobs, log } = this.#parts
    const { id: suite_id, name, suite } = await store.read((db) => readSuite(db, workspace, ref))
    const plan = await planRun(dispatcher, workspace, suite, request)
    const before = await this.#earlierVerdicts(suite_id, plan)
    const unsaved: PlacedResult[] = []
    const evaluation = new Evaluation(this.#parts, plan, {
      ...request,
      onResult(result) {
        unsaved.push(result)
        request.onResult?.(result)
      },
    })
    const id = randomUUID()
    const { is_scheduled = false } = request
    const started_at = new Date().toISOString()
    const labels = plan.cases.map((rendered) => rendered.name)
    const summarize = (): RunSummary => ({ id, suite_id, is_scheduled, started_at, ...evaluation.totals(before) })
    const verdicts = (): RunGrid['verdicts'] => evaluation.tallies.map((tally) => tally.verdicts())

    await store.write(async (db) => {
      await requireSuite(db, workspace, { id: suite_id })
      const isBusy = (await listRuns(db, suite_id)).some((run) => run.status === 'running' && !run.is_scheduled)
      if (isBusy && !is_scheduled) throw invalidInput(null, 'suite_under_way', { name })
      await insertRun(db, { ...summarize(), labels, before, verdicts: verdicts() }, plan.cases)
    })
    changes.announce('suites')
    const job = evaluation.start(jobs, id)

    let saved_at = Date.now()
    async function save(): Promise<void> {
      const [summary, now, results] = [summarize(), verdicts(), [...unsaved]]
      const hasEnded = summary.status !== 'running'
      // Only the last save waits for the lock and the disk.
      await store[hasEnded ? 'write' : 'writeIfFree'](async (db) => {
        if (!(await updateRun(db, summary, now, results))) return jobs.stop(workspace, id)
        const keys = plan.cases.map(({ key }) => key)
        if (hasEnded) await settleAlerts(db, workspace, name, { ...summary, labels, before, verdicts: now }, keys)
      })
      unsaved.splice(0, results.length)
      saved_at = Date.now()
      changes.announce('suites')
      if (hasEnded) changes.announce('health')
    }
    async function keepSaving(): Promise<void> {
      while (await Promise.race([job.ended.then(() => false), sleep(SAVE_EVERY_MS, true, { ref: false })])) {
        // What fails to be saved goes with the next save.
        if (unsaved.length > 0 || Date.now() - saved_at > RUN_ABANDONED_MS / 3) await save().catch(() => {})
      }
      await save()
      while (await store.write((db) => pruneRuns(db, suite_id))) await nextTurn()
    }
    const ended = keepSaving()
    const saving: Promise<void> = ended
      .catch((err: unknown) => log.error({ err }, 'The run of a suite could not be saved'))
      .finally(() => this.#saving.delete(saving))
    this.#saving.add(saving)
    return { evaluation, before, ended, summary: summarize() }
  }

  history(workspace: string, ref: SuiteRef): Promise<RunSummary[]> {
    return this.#parts.store.read(async (db) => listRuns(db, (await requireSuite(db, workspace, ref)).id))
  }

  grid(workspace: string, id: string): Promise<RunGrid> {
    return this.#parts.store.read((db) => readGrid(db, workspace, id))
  }

  cell(workspace: string, id: string, row: number, column: number): Promise<CellDetail> {
    return this.#parts.store.read((db) => readCell(db, workspace, id, row, column))
  }

  async report(workspace: string, id: string): Promise<RunReport> {
    const { store } = this.#parts
    const { verdicts: _, ...grid } = await this.grid(workspace, id)
    const results: PlacedResult[] = []
    for (let count = -1; count < results.length; await nextTurn()) {
      count = results.length
      results.push(...(await store.read((db) => readResults(db, workspace, id, results.at(-1)))))
    }
    return { ...grid, results, messages: await store.read((db) => readSentMessages(db, workspace, id)) }
  }

  /** Waits for the last saves of runs whose jobs have ended. */
  async close(): Promise<void> {
    await Promise.all(this.#saving)
  }

  /** An error or a stopped run says nothing about a case, so the search goes on in the runs before it. */
  async #earlierVerdicts(suite_id: string, { models, cases }: RunPlan): Promise<RunGrid['before']> {
    const { store } = this.#parts
    const columns = models.map(({ id }) => ({ id, verdicts: cases.map((): Outcome | null => null) }))
    for (const run of await store.read((db) => listRuns(db, suite_id))) {
      const open = columns.filter(
        ({ id, verdicts }) => verdicts.includes(null) && run.models.some(({ model_id }) => model_id === id),
      )
      if (open.length === 0) continue
      const earlier = await store.read((db) => readVerdicts(db, run.id))
      for (const { id, verdicts } of open)
        for (const [row, { key }] of cases.entries()) verdicts[row] ??= earlier.get(id)?.get(key) ?? null
      await nextTurn()
    }
    return columns.map(({ verdicts }) => verdicts)
  }
}
