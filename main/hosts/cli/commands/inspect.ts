import { type Command, Option } from 'commander'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import { CHECK_IDS, type CheckId, type InspectionSummary } from '#shared/inspection.ts'
import { listOf, parseNumber, parseTimeout, parseTokenCount } from '../arguments.ts'
import { describeError } from '../output.ts'
import { EXIT, type Run, type Session } from '../session.ts'

interface InspectFlags {
  only?: CheckId[]
  context?: number
  maxCost?: number
  timeout?: number
  dryRun?: true
  html?: string
  force?: true
}

const parseChecks = listOf(CHECK_IDS, `The checks are ${CHECK_IDS.join(', ')}.`)

function describeProgress({ progress }: InspectionSummary): string {
  const all = Object.values(progress)
  const count = (field: 'findings' | 'checks'): number => all.reduce((sum, one) => sum + one[field].length, 0)
  return `Inspecting… ${count('findings')} of ${count('checks')} checks done`
}

/** Checks the path before any work is done. The function that it gives saves the page, and returns false on failure. */
async function pageSaver(
  { app, workspace, output }: Session,
  target: ExportTarget,
): Promise<(ids: string[]) => Promise<boolean>> {
  const { checkPagePath, savePage } = await import('#main/inspection/save-page.ts')
  await checkPagePath(app, target)
  return async (ids) => {
    try {
      await savePage(app, { workspace, ids, language: 'en', ...target })
      output.text(`\nSaved the page as ${target.path}\n`)
      return true
    } catch (thrown) {
      // Not thrown, since the findings have already been printed as the command's result.
      output.remark(`Error: ${describeError(asModelbayError(thrown).toJSON())}`)
      return false
    }
  }
}

async function inspect(session: Session, names: string[], flags: InspectFlags): Promise<number> {
  const { app, workspace, output, signal } = session
  const { describeInspections, describePlan } = await import('../describe-inspection.ts')
  const currency = await app.settings.get()
  const refs = names.map((name) => ({ name }))
  const settings = { only: flags.only, context: flags.context, max_cost: flags.maxCost }
  const oneOrAll = (values: unknown[]): unknown => (names.length === 1 ? values[0] : values)
  const plans = await app.inspections.plan(workspace, refs, settings)
  const planned = plans.map((plan) => describePlan(plan, currency, flags.dryRun ?? false)).join('\n\n')
  if (flags.dryRun) {
    output.result(oneOrAll(plans), () => planned)
    return EXIT.ok
  }

  const save = flags.html === undefined ? null : await pageSaver(session, { path: flags.html, force: flags.force })
  const models = await Promise.all(plans.map(({ model_id: id }) => app.models.get(workspace, { id })))
  output.text(`${planned}\n\n`)
  const { view, ended, inspections } = await app.inspections.start(workspace, refs, {
    ...settings,
    signal,
    timeout_ms: flags.timeout,
    onProgress: (summary) => output.progress(describeProgress(summary)),
  })
  await ended
  const results = view.tasks.map(({ model_id, name, error }) => {
    return (
      inspections.get(model_id) ?? { model_name: name, error: error ?? new ModelbayError('MODEL_CANCELLED').toJSON() }
    )
  })
  for (const { name, error } of view.tasks) if (error) output.remark(`${name}: ${describeError(error)}`)
  const runs = models.flatMap((model) => {
    const inspection = inspections.get(model.id)
    return inspection ? { model, inspection } : []
  })
  output.result(oneOrAll(results), () => describeInspections(runs, currency))
  const hasFindings = runs.some(({ inspection }) => inspection.findings.length > 0)
  if (save && hasFindings && !(await save(models.map(({ id }) => id)))) return EXIT.failed
  const hasFault = [...inspections.values()].some(({ findings }) => findings.some(({ verdict }) => verdict === 'fault'))
  return hasFault || view.tasks.some(({ status }) => status !== 'passed') ? EXIT.failed : EXIT.ok
}

export function inspectCommand(program: Command, run: Run): void {
  program
    .command('inspect <names...>')
    .description('check that an endpoint is what it claims: its model, billing, context window and more')
    .option('--only <checks>', `run only these checks, separated by commas: ${CHECK_IDS.join(', ')}`, parseChecks)
    .option('--context <tokens>', "the context window to test for, instead of the model's", parseTokenCount)
    .option('--max-cost <usd>', 'the most to spend on each model (default: 0.50)', parseNumber)
    .option('--timeout <seconds>', 'give up when the endpoint sends nothing for this long', parseTimeout)
    .option('--dry-run', 'show the plan and its cost, and send nothing')
    .addOption(new Option('--html <file>', 'also save the report cards as one page').conflicts('dryRun'))
    .option('--force', 'with --html, overwrite the file even if it is not an earlier report card')
    .action((names: string[], flags: InspectFlags) => run((session) => inspect(session, names, flags)))
}
