// The suites that a workspace keeps, and their runs.
import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { CostTotal } from './costs.ts'
import type { ErrorInfo } from './errors.ts'
import { exportTarget } from './files.ts'
import { byId, fields, inWorkspace } from './inputs.ts'
import type { AssertionResult, Outcome, PromptMessage, SuiteCase, SuiteFile } from './suite-file.ts'

export const MAX_REPEAT = 100

export type SuiteRef = { id: string } | { name: string }

/** One reply of one model to one case. */
export interface CaseResult {
  /** `error` is no verdict on the reply: none came, or it could not be graded. */
  outcome: Outcome
  /** Null where none came. */
  reply: string | null
  assertions: AssertionResult[]
  error: ErrorInfo | null
  latency_ms: number | null
  /** Without the judge's. Null is unknown. */
  cost_usd: number | null
  /** Its call in Activity. */
  call_id: string | null
}

export const NO_RESULT: CaseResult = {
  outcome: 'error',
  reply: null,
  assertions: [],
  error: null,
  latency_ms: null,
  cost_usd: null,
  call_id: null,
}

/** Each number counts from 0. `attempt` is the repeat. */
export interface PlacedResult {
  column: number
  row: number
  attempt: number
  result: CaseResult
}

/** How one model did. Each repeat counts. */
export interface Score {
  /** A model's or a route's. */
  model_id: string
  /** Its present name, or the one that it ran under if it has been deleted. */
  model_name: string
  passed: number
  failed: number
  errors: number
  /** Yet to come, or left out by Stop or the cost cap. */
  not_run: number
  cost: CostTotal
  latency_p50_ms: number | null
  /** How many cases fail that passed before, and the reverse. */
  regressed: number
  fixed: number
}

export interface RunTotals {
  /** `capped` reached its cost cap. */
  status: 'running' | 'finished' | 'stopped' | 'capped'
  /** The rows of its grid: each prompt with each case. */
  cases: number
  repeat: number
  max_cost: number | null
  judge: { model_id: string; model_name: string; cost: CostTotal } | null
  /** In the order in which they were chosen. */
  models: Score[]
}

export interface RunSummary extends RunTotals {
  /** Also the id of its job, so `jobs.stop` stops it in the process that runs it. */
  id: string
  suite_id: string
  is_scheduled: boolean
  started_at: string
}

export interface RunGrid extends RunSummary {
  /** A short line for each row. */
  labels: string[]
  /** By model, then by row. A cell fails if any repeat failed, and passes once all have passed. */
  verdicts: (Outcome | null)[][]
  /** Likewise: the last pass or failure of the same case in an earlier run. An edited case has none. */
  before: (Outcome | null)[][]
}

export interface CellDetail {
  /** What was sent. */
  messages: PromptMessage[]
  /** One for each repeat that has ended. */
  results: CaseResult[]
}

export interface SuiteListing {
  id: string
  name: string
  cases: number
  updated_at: string
  last_run: RunSummary | null
}

export interface StoredSuite {
  id: string
  name: string
  /** Goes up with each change of `suite`. */
  revision: number
  suite: SuiteFile
}

/** The suite that a model's scheduled retest runs. */
export interface ScheduledSuite {
  suite_id: string
  judge_id: string | null
}

export interface Example {
  suite: StoredSuite
  model_ids: string[]
}

export interface SuiteSummary {
  kind: 'suite'
}

/** The `suites` topic says when anything here changes: during a run, about once a second. */
export const suitesContract = {
  /** By name. */
  list: oc.input(inWorkspace).output(type<SuiteListing[]>()),
  get: oc.input(byId).output(type<StoredSuite>()),
  /** Without `suite` it has no cases yet. */
  create: oc
    .input(inWorkspace.extend({ name: z.string(), suite: fields<SuiteFile>().optional() }))
    .output(type<StoredSuite>()),
  /** It is named after the file, with a number if that name is taken. `file_name` is the real name of an upload. */
  importFile: oc
    .input(inWorkspace.extend({ path: z.string().min(1), file_name: z.string().optional() }))
    .output(type<StoredSuite>()),
  /** Adds the example suite and puts demo models in service for it, unless they are there. */
  createExample: oc.input(inWorkspace).output(type<Example>()),
  /** As YAML. */
  exportFile: oc.input(byId.extend(exportTarget.shape)).output(type<{ path: string }>()),
  /** Refused if the suite has changed since `revision`. */
  edit: oc.input(byId.extend({ revision: z.int(), suite: fields<SuiteFile>() })).output(type<StoredSuite>()),
  rename: oc.input(byId.extend({ name: z.string() })).output(type<StoredSuite>()),
  addCase: oc.input(byId.extend({ case: fields<SuiteCase>() })).output(type<StoredSuite>()),
  /** With its runs. */
  remove: oc.input(byId).output(type<void>()),
  /** Returns once it has begun. The ids are those of models or routes, and `max_cost` is in dollars for the whole run. */
  run: oc
    .input(
      byId.extend({
        model_ids: z.array(z.string()),
        judge_id: z.string().optional(),
        repeat: z.number().optional(),
        max_cost: z.number().optional(),
      }),
    )
    .output(type<RunSummary>()),
  /** A suite's runs, newest first. */
  history: oc.input(byId).output(type<RunSummary[]>()),
  /** `id` is a run's, here and in `cell` and `exportRun`. */
  grid: oc.input(byId).output(type<RunGrid>()),
  /** `row` and `column` count from 0. */
  cell: oc.input(byId.extend({ row: z.int(), column: z.int() })).output(type<CellDetail>()),
  /** As CSV. */
  exportRun: oc.input(byId.extend(exportTarget.shape)).output(type<{ path: string }>()),
  /** By model id. */
  scheduled: oc.input(inWorkspace).output(type<Record<string, ScheduledSuite>>()),
  /** `id` is that of a model which has a scheduled retest. A null suite leaves the retest alone. */
  schedule: oc
    .input(byId.extend({ suite_id: z.string().nullable(), judge_id: z.string().optional() }))
    .output(type<void>()),
}
