import { sql } from 'kysely'
import { invalidInput } from '#shared/errors.ts'
import type { Outcome, PromptMessage, RenderedCase } from '#shared/suite-file.ts'
import type { CaseResult, CellDetail, PlacedResult, RunGrid, RunSummary } from '#shared/suites.ts'
import type { Db } from '../schema.ts'

/** For each suite, this many of the user's runs are kept, and as many of each model's scheduled runs. */
const KEPT_RUNS = 20
/** A run that has saved nothing for this long counts as stopped, since its process must have died. */
export const RUN_ABANDONED_MS = 30_000
/** Results are read and deleted this many at a time, so that no query holds the thread. */
const BATCH = 500

type Verdicts = RunGrid['verdicts']

/** Newest first, with the present names of models and routes. */
export async function listRuns(
  db: Db,
  suite_id: string,
  only: { id?: string; limit?: number } = {},
): Promise<RunSummary[]> {
  const rows = await db
    .selectFrom('suite_runs')
    .select(['saved_at', 'summary_json'])
    .where((where) => where.and({ suite_id, ...(only.id && { id: only.id }) }))
    .orderBy('number', 'desc')
    .limit(only.limit ?? -1)
    .execute()
  const runs = rows.map(({ saved_at, summary_json }) => {
    const run = JSON.parse(summary_json) as RunSummary
    if (run.status === 'running' && Math.abs(Date.now() - saved_at) > RUN_ABANDONED_MS) run.status = 'stopped'
    return run
  })
  const named = runs.flatMap(({ models, judge }) => [...models, ...(judge ? [judge] : [])])
  const ids = sql`(SELECT value FROM json_each(${JSON.stringify(named.map(({ model_id }) => model_id))}))`
  const present = await sql<{ id: string; name: string }>`
    SELECT id, name FROM model_configs WHERE id IN ${ids} UNION ALL SELECT id, name FROM routes WHERE id IN ${ids}`.execute(
    db,
  )
  const names = new Map(present.rows.map(({ id, name }) => [id, name]))
  for (const model of named) model.model_name = names.get(model.model_id) ?? model.model_name
  return runs
}

async function requireRun(db: Db, workspace: string, id: string): Promise<{ number: number; suite_id: string }> {
  const run = await db
    .selectFrom('suite_runs')
    .innerJoin('suites', 'suites.id', 'suite_id')
    .select(['number', 'suite_id'])
    .where('suite_runs.id', '=', id)
    .where('tenant_id', '=', workspace)
    .executeTakeFirst()
  if (!run) throw invalidInput('run', 'suite_run_unknown')
  return run
}

export async function readGrid(db: Db, workspace: string, id: string): Promise<RunGrid> {
  const { number, suite_id } = await requireRun(db, workspace, id)
  const [summary] = await listRuns(db, suite_id, { id })
  const row = await db
    .selectFrom('suite_runs')
    .innerJoin('suite_run_cases', 'run', 'number')
    .select(['labels_json', 'verdicts_json', 'before_json'])
    .where('number', '=', number)
    .executeTakeFirst()
  if (!summary || !row) throw invalidInput('run', 'suite_run_unknown')
  return {
    ...summary,
    labels: JSON.parse(row.labels_json) as string[],
    verdicts: JSON.parse(row.verdicts_json) as Verdicts,
    before: JSON.parse(row.before_json) as Verdicts,
  }
}

export async function readCell(
  db: Db,
  workspace: string,
  id: string,
  row: number,
  column: number,
): Promise<CellDetail> {
  const { number: run } = await requireRun(db, workspace, id)
  const { messages } = await db
    .selectFrom('suite_run_cases')
    .select(sql<string | null>`cases_json -> ${`$[${Math.abs(row)}]`}`.as('messages'))
    .where('run', '=', run)
    .executeTakeFirstOrThrow()
  const results = await db
    .selectFrom('suite_results')
    .select('result_json')
    .where((where) => where.and({ run, grid_column: column, grid_row: row }))
    .orderBy('attempt')
    .execute()
  return {
    messages: JSON.parse(messages ?? '[]') as PromptMessage[],
    results: results.map(({ result_json }) => JSON.parse(result_json) as CaseResult),
  }
}

/** The messages of each row. */
export async function readSentMessages(db: Db, workspace: string, id: string): Promise<PromptMessage[][]> {
  const { number } = await requireRun(db, workspace, id)
  const row = await db
    .selectFrom('suite_run_cases')
    .select('cases_json')
    .where('run', '=', number)
    .executeTakeFirstOrThrow()
  return JSON.parse(row.cases_json) as PromptMessage[][]
}

/** The next batch of a run's results, by model, row and repeat. */
export async function readResults(
  db: Db,
  workspace: string,
  id: string,
  after?: PlacedResult,
): Promise<PlacedResult[]> {
  const { number } = await requireRun(db, workspace, id)
  const { column = -1, row = 0, attempt = 0 } = after ?? {}
  const { rows } = await sql<Omit<PlacedResult, 'result'> & { result_json: string }>`
    SELECT grid_column AS "column", grid_row AS "row", attempt, result_json FROM suite_results
    WHERE run = ${number} AND (grid_column, grid_row, attempt) > (${column}, ${row}, ${attempt})
    ORDER BY grid_column, grid_row, attempt LIMIT ${BATCH}`.execute(db)
  return rows.map(({ result_json, ...place }) => ({ ...place, result: JSON.parse(result_json) as CaseResult }))
}

/** The passes and failures of a run, by model id and case key. */
export async function readVerdicts(db: Db, id: string): Promise<Map<string, Map<string, Outcome>>> {
  const run = await db
    .selectFrom('suite_runs')
    .innerJoin('suite_run_cases', 'run', 'number')
    .select(['summary_json', 'verdicts_json', 'keys_json'])
    .where('id', '=', id)
    .executeTakeFirst()
  if (!run) return new Map()
  const verdicts = JSON.parse(run.verdicts_json) as Verdicts
  const keys = JSON.parse(run.keys_json) as string[]
  return new Map(
    (JSON.parse(run.summary_json) as RunSummary).models.map(({ model_id }, column) => {
      const decided = new Map<string, Outcome>()
      for (const [row, key] of keys.entries()) {
        const verdict = verdicts[column]?.[row]
        if (verdict && verdict !== 'error') decided.set(key, verdict)
      }
      return [model_id, decided]
    }),
  )
}

export async function insertRun(
  db: Db,
  { labels, verdicts, before, ...summary }: RunGrid,
  cases: RenderedCase[],
): Promise<void> {
  const { number } = await db
    .insertInto('suite_runs')
    .values({
      id: summary.id,
      suite_id: summary.suite_id,
      scheduled_for: summary.is_scheduled ? summary.models[0]?.model_id : null,
      saved_at: Date.now(),
      summary_json: JSON.stringify(summary),
      verdicts_json: JSON.stringify(verdicts),
    })
    .returning('number')
    .executeTakeFirstOrThrow()
  await db
    .insertInto('suite_run_cases')
    .values({
      run: number,
      keys_json: JSON.stringify(cases.map(({ key }) => key)),
      labels_json: JSON.stringify(labels),
      before_json: JSON.stringify(before),
      cases_json: JSON.stringify(cases.map(({ messages }) => messages)),
    })
    .execute()
}

/** Says whether the run still exists. */
export async function updateRun(
  db: Db,
  summary: RunSummary,
  verdicts: Verdicts,
  results: PlacedResult[],
): Promise<boolean> {
  const run = await db
    .updateTable('suite_runs')
    .set({ saved_at: Date.now(), summary_json: JSON.stringify(summary), verdicts_json: JSON.stringify(verdicts) })
    .where('id', '=', summary.id)
    .returning('number')
    .executeTakeFirst()
  if (!run) return false
  await sql`
    INSERT INTO suite_results (run, grid_column, grid_row, attempt, result_json)
    SELECT ${run.number}, value ->> 'column', value ->> 'row', value ->> 'attempt', value -> 'result'
    FROM json_each(${JSON.stringify(results)})`.execute(db)
  return true
}

/** Deletes one batch of a suite's oldest runs, and says whether there may be more. */
export async function pruneRuns(db: Db, suite_id: string, kept = KEPT_RUNS): Promise<boolean> {
  const { rows } = await sql<{ number: number }>`
    SELECT number FROM (
      SELECT number, row_number() OVER (PARTITION BY scheduled_for ORDER BY number DESC) AS age
      FROM suite_runs WHERE suite_id = ${suite_id}
    ) WHERE age > ${kept} ORDER BY number LIMIT 1`.execute(db)
  const [oldest] = rows
  if (!oldest) return false
  const batch = db.selectFrom('suite_results').select('id').where('run', '=', oldest.number).limit(BATCH)
  const { numDeletedRows } = await db.deleteFrom('suite_results').where('id', 'in', batch).executeTakeFirstOrThrow()
  if (numDeletedRows < BATCH) await db.deleteFrom('suite_runs').where('number', '=', oldest.number).execute()
  return true
}
