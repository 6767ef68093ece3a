import { type Command, Option } from 'commander'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportFormat, ExportReport, ImportReport, LeftOut } from '#shared/transfer.ts'
import { readLines } from '../read-input.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'
import { counted } from '../words.ts'

const FORMATS: ExportFormat[] = ['modelbay', 'litellm']
const KEY_WORDS = { set: 'has a key', none: 'needs no key', missing: 'waits for a key' }

const both = (models: number, routes: number): string => `${counted(models, 'model')} and ${counted(routes, 'route')}`
const paragraphs = (...texts: (string | false)[]): string => texts.filter(Boolean).join('\n\n')

function section(title: string, entries: LeftOut[]): string | false {
  const rows = entries.map(({ name, error }) => ['', name, error.field ?? '', error.hint])
  return rows.length > 0 && `${title}\n${table(rows)}`
}

function describeImport(report: ImportReport): string {
  const { dry_run, models, routes, changed_routes, skipped, notes, wants_secret } = report
  const rows = models.map((model) => [
    model.name,
    model.api_protocol,
    model.model,
    model.base_url,
    KEY_WORDS[model.key_status],
    model.trust_status === 'legacy_trusted' ? 'in service, not yet tested' : 'untested',
    model.is_default ? 'default' : '',
  ])
  const total = both(models.length, routes.length)
  const changed =
    changed_routes.length > 0
      ? `, and ${dry_run ? 'change' : 'changed'} ${counted(changed_routes.length, 'route')}`
      : ''
  return paragraphs(
    table(rows),
    table(routes.map(({ name, members }) => [name, members.join(' → ')])),
    table(
      changed_routes.map(({ name, members, before }) => [name, members.join(' → '), `(was ${before.join(' → ')})`]),
    ),
    section('Skipped:', skipped),
    section('Notes:', notes),
    wants_secret && 'The database’s keys open only with its APP_SECRET, which was not given.',
    dry_run ? `Would add ${total}${changed}. Nothing was changed.` : `Added ${total}${changed}.`,
  )
}

function describeExport({ path, models, routes, skipped, notes }: ExportReport): string {
  return paragraphs(section('Skipped:', skipped), section('Notes:', notes), `Wrote ${both(models, routes)} to ${path}`)
}

export function transferCommands(program: Command, run: Run): void {
  program
    .command('import <file>')
    .description('add the models and routes of a Modelbay export, a LiteLLM config.yaml or a StaffDeck database')
    .option('--dry-run', 'show what would be added, and change nothing', false)
    .option('--tenant <id>', 'which tenant of a StaffDeck database; APP_SECRET opens its keys')
    .action((path: string, { dryRun, tenant }: { dryRun: boolean; tenant?: string }) =>
      run(async ({ app, workspace, output, signal }) => {
        const request = { workspace, path, tenant }
        app.changes.subscribe(() => {
          const progress = app.transfer.importProgress(workspace)
          if (progress) output.share('Importing', progress)
        })
        const asks =
          process.stdin.isTTY && (await app.transfer.importFile({ ...request, dry_run: true }, signal)).wants_secret
        const [app_secret] = asks ? await readLines('StaffDeck’s APP_SECRET (blank for no keys)', signal) : []
        const report = await app.transfer.importFile({ ...request, app_secret, dry_run: dryRun }, signal)
        if (tenant === undefined && report.tenants.length > 1) {
          const params = { known: report.tenants.join(', ') }
          throw new ModelbayError('INPUT_INVALID', { field: 'tenant', reason: 'tenant_needed', params })
        }
        // The digest means nothing to another process.
        const { digest: _digest, ...result } = report
        output.result(result, () => describeImport(report))
      }),
    )

  program
    .command('export <file>')
    .description("write the workspace's models and routes to a file, without keys or trust")
    .addOption(new Option('--format <format>', 'the kind of file').choices(FORMATS).default('modelbay'))
    .option('--force', 'replace a file that is not an earlier export in this format')
    .action((path: string, { format, force }: { format: ExportFormat; force?: boolean }) =>
      run(async ({ app, workspace, output, signal }) => {
        const report = await app.transfer.exportFile({ workspace, path, format, force }, signal)
        output.result(report, () => describeExport(report))
      }),
    )
}
