import { basename, resolve } from 'node:path'
import { checkExport, writeExport } from '#main/files/write-export.ts'
import { readSuiteFile } from '#main/suites/format/read-suite.ts'
import { RESULTS_CSV, RESULTS_JUNIT, resultsCsv, resultsJunit } from '#main/suites/format/write-results.ts'
import { reportOf, rowOf, rowsOf, type RunReport } from '#main/suites/report.ts'
import { asModelbayError, invalidInput } from '#shared/errors.ts'
import type { Score } from '#shared/suites.ts'
import { costFieldsOf } from './cost-fields.ts'
import { describeReport } from './describe-suites.ts'
import { describeError } from './output.ts'
import { EXIT, type Session } from './session.ts'

export interface ReportFlags {
  junit?: string
  csv?: string
  force?: true
}

export interface RunFlags extends ReportFlags {
  models: string[]
  repeat?: number
  judge?: string
  maxCost?: number
  parallel?: number
  timeout?: number
}

/**
 * Checks the paths before any work is done. The function that it gives saves the files, and returns false on failure.
 */
async function fileSaver(
  { app, output }: Session,
  { junit, csv, force }: ReportFlags,
  source?: string,
): Promise<(name: string, report: RunReport) => Promise<boolean>> {
  const files = [
    { path: junit, kind: RESULTS_JUNIT },
    { path: csv, kind: RESULTS_CSV },
  ].flatMap(({ path, kind }) => (path === undefined ? [] : { target: { path, force }, kind }))
  const paths = [...files.map(({ target }) => target.path), ...(source ? [source] : [])].map((path) => resolve(path))
  if (new Set(paths).size < paths.length) throw invalidInput('path', 'suite_files_alike')
  for (const { target, kind } of files) await checkExport(target, kind, app.platform.home)
  return async (name, report) => {
    let isSaved = true
    for (const { target, kind } of files) {
      const text = kind === RESULTS_CSV ? resultsCsv(rowsOf(report)) : resultsJunit(name, rowsOf(report))
      await writeExport(target, kind, text, app.platform.home).catch((thrown: unknown) => {
        // Not thrown, so that the results are still printed.
        output.remark(`Error: ${target.path}: ${describeError(asModelbayError(thrown).toJSON())}`)
        isSaved = false
      })
    }
    return isSaved
  }
}

async function print({ app, output }: Session, report: RunReport): Promise<void> {
  const { status, cases, repeat, judge, models, before } = report
  const currency = await app.settings.get()
  const withCost = ({ cost, ...rest }: Pick<Score, 'cost'>): object => ({ ...rest, ...costFieldsOf(cost) })
  const results = report.results.map((placed) => {
    const { assertions, error, call_id, reply } = placed.result
    return {
      ...rowOf(report, placed),
      reply,
      before: before[placed.column]?.[placed.row] ?? null,
      assertions,
      error,
      call_id,
    }
  })
  const value = { status, cases, repeat, judge: judge && withCost(judge), models: models.map(withCost), results }
  output.result(value, () => describeReport(report, currency))
}

export async function runSuite(
  session: Session,
  source: { path: string } | { name: string },
  flags: RunFlags,
): Promise<number> {
  const { app, workspace, output, signal } = session
  const { runs } = await app.suites()
  const save = await fileSaver(session, flags, 'path' in source ? source.path : undefined)
  let [done, total] = [0, 0]
  const request = {
    models: flags.models.map((name) => ({ name })),
    judge: flags.judge === undefined ? undefined : { name: flags.judge },
    repeat: flags.repeat,
    max_cost: flags.maxCost,
    parallel: flags.parallel,
    timeout_ms: flags.timeout,
    signal,
    onResult: () => output.progress(`Running… ${++done} of ${total} replies`),
  }
  const started = await ('path' in source
    ? runs.startUnstored(workspace, await readSuiteFile(source.path), request)
    : runs.start(workspace, source, request))
  const { cases, models, repeat } = started.evaluation.plan
  total = cases.length * models.length * repeat
  output.progress(`Running… 0 of ${total} replies`)
  const isKept = await started.ended.then(
    () => true,
    (thrown: unknown) => {
      output.remark(`Error: ${describeError(asModelbayError(thrown).toJSON())}`)
      return false
    },
  )
  const report = reportOf(started.evaluation, started.before)
  const isSaved = await save('path' in source ? basename(source.path) : source.name, report)
  await print(session, report)
  const allPassed = report.models.every(({ passed }) => passed === cases.length * repeat)
  return allPassed && isKept && isSaved ? EXIT.ok : EXIT.failed
}

/** `id` may be the start of a run's id. */
export async function showRun(session: Session, name: string, id = '', flags: ReportFlags): Promise<number> {
  const { app, workspace } = session
  const { runs } = await app.suites()
  const save = await fileSaver(session, flags)
  const run = (await runs.history(workspace, { name })).find((each) => each.id.startsWith(id))
  if (!run) throw invalidInput('run', id ? 'suite_run_unknown' : 'suite_never_run')
  const report = await runs.report(workspace, run.id)
  const isSaved = await save(name, report)
  await print(session, report)
  return isSaved ? EXIT.ok : EXIT.failed
}
