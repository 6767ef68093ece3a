import type { Generated } from 'kysely'
import type { ScheduledSuite } from '#shared/suites.ts'

export interface SuiteTables {
  suites: {
    id: string
    tenant_id: string
    name: string
    revision: number
    cases: number
    updated_at: string
    suite_json: string
  }
  /** A run's totals and verdicts are kept whole, so that showing a grid reads no reply. */
  suite_runs: {
    number: Generated<number>
    id: string
    suite_id: string
    /** The model whose scheduled retest it was. */
    scheduled_for: string | null
    saved_at: number
    summary_json: string
    verdicts_json: string
  }
  /** What does not change during a run. */
  suite_run_cases: { run: number; keys_json: string; labels_json: string; before_json: string; cases_json: string }
  suite_results: {
    id: Generated<number>
    run: number
    grid_column: number
    grid_row: number
    attempt: number
    result_json: string
  }
  scheduled_suites: ScheduledSuite & { model_id: string }
}
