import { type Command, Option } from 'commander'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportFormat, ExportReport, ImportReport, LeftOut, Variable } from '#shared/transfer.ts'
import type { FoundFlags } from '../import-found.ts'
import { readLines } from '../read-input.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'
import { asArgument, counted } from '../words.ts'

type ImportFlags = FoundFlags & { found?: boolean; tenant?: string }

const FORMATS: ExportFormat[] = ['modelbay', 'litellm']
const KEY_WORDS = { set: 'has a key', none: 'needs no key', missing: 'needs a key' }
const CHANGE_WORDS = { added: 'new', joined: 'already here', filled: 'gets its keys' }

const paragraphs = (...texts: (string | false | undefined)[]): string => texts.filter(Boolean).join('\n\n')

function total(providers: number, models: number, routes: number): string {
  return `${counted(providers, 'provider')}, ${counted(models, 'model')} and ${counted(routes, 'route')}`
}

function section(title: string, rows: string[][]): string | false {
  return rows.length > 0 && `${title}\n${table(rows.map((row) => ['', ...row]))}`
}

const leftOutRow = ({ name, error }: LeftOut): string[] => [name, error.field ?? '', error.hint]
const variableRow = ({ name, provider, host }: Variable): string[] => [
  name,
  `for ${provider === host ? host : `${provider}, at ${host}`}`,
]

function describeImport(report: ImportReport): string {
  const { dry_run, providers, models, routes, changed_routes, variables, skipped, notes } = report
  const providerRows = providers.map(({ name, host, change, key_status, key_count }) => [
    name,
    host,
    CHANGE_WORDS[change],
    key_count > 1 ? `has ${key_count} keys` : KEY_WORDS[key_status],
  ])
  const modelRows = models.map((model) => [
    model.name,
    model.provider,
    model.api_protocol,
    model.model,
    model.base_url,
    model.trust_status === 'legacy_trusted' ? 'in service, not yet tested' : 'untested',
    model.is_default ? 'default' : '',
  ])
  const routeRows = [
    ...routes.map(({ name, members }) => [name, members.join(' → '), name === report.default_route ? 'default' : '']),
    ...changed_routes.map(({ name, members, before }) => [name, members.join(' → '), `(was ${before.join(' → ')})`]),
  ]
  const waiting = providers.find(({ key_status }) => key_status === 'missing')
  return paragraphs(
    section('Providers:', providerRows),
    section('Models:', modelRows),
    section('Routes:', routeRows),
    section(
      'Roles:',
      report.roles.map(({ role, name, is_awaited }) => [role, name, is_awaited ? 'once it passes its test' : '']),
    ),
    section('Skipped:', skipped.map(leftOutRow)),
    // A LiteLLM model's notes repeat what the next two sections say.
    section(
      'Notes:',
      notes.filter(({ error }) => !/^variable_(not_)?copied$/.test(error.reason ?? '')).map(leftOutRow),
    ),
    section(
      dry_run ? 'Would copy from your environment:' : 'Copied from your environment:',
      variables.filter(({ is_set }) => is_set).map(variableRow),
    ),
    section('Not set in your environment:', variables.filter(({ is_set }) => !is_set).map(variableRow)),
    report.wants_secret && 'The database’s API keys cannot be decrypted without its APP_SECRET, which was not given.',
    summarise(report),
    !dry_run &&
      waiting &&
      `Next, enter each missing key: \`modelbay provider edit ${asArgument(waiting.name)} --key-stdin\`.`,
  )
}

function summarise({ dry_run, providers, models, routes, changed_routes, roles }: ImportReport): string {
  const count = (wanted: string): number => providers.filter(({ change }) => change === wanted).length
  const [add, change, give] = dry_run ? ['Would add', 'change', 'give'] : ['Added', 'changed', 'gave']
  const parts = [
    `${add} ${total(count('added'), models.length, routes.length)}`,
    changed_routes.length > 0 && `${change} ${counted(changed_routes.length, 'route')}`,
    roles.length > 0 && `${dry_run ? 'choose' : 'chose'} ${counted(roles.length, 'role')}`,
    count('filled') > 0 && `${give} keys to ${counted(count('filled'), 'provider')}`,
  ]
  return `${parts.filter(Boolean).join(', and ')}.${dry_run ? ' Nothing was changed.' : ''}`
}

function describeExport({ path, providers, models, routes, variables, skipped, notes }: ExportReport): string {
  return paragraphs(
    section('Skipped:', skipped.map(leftOutRow)),
    section('Notes:', notes.map(leftOutRow)),
    section('The file contains no API keys. Set these variables where it is used:', variables.map(variableRow)),
    `Wrote ${total(providers, models, routes)} to ${path}`,
  )
}

export function transferCommands(program: Command, run: Run): void {
  program
    .command('import [file]')
    .description(
      'add the providers, models and routes of a Modelbay export, or of Claude Code, Codex, OpenCode, Claude Code Router, CC Switch, LiteLLM or StaffDeck',
    )
    .option('--dry-run', 'show what would be added, and change nothing', false)
    .option('--tenant <id>', 'the tenant to import from a StaffDeck database; set APP_SECRET to decrypt its API keys')
    .addOption(
      new Option(
        '--found',
        'instead of reading a file, find your models in other tools, environment variables and local servers',
      ).conflicts('tenant'),
    )
    .option('--only <names...>', 'with --found: import only these, by the names in its list')
    .option('--yes', 'with --found: test the models without asking, which sends each API key to its listed host')
    .action((path: string | undefined, { found, tenant, ...flags }: ImportFlags, command: Command) => {
      if (found && path === undefined)
        return run(async (session) => (await import('../import-found.ts')).importFound(session, flags))
      if (found || path === undefined) return command.error('error: give either a file or --found')
      if (flags.only || flags.yes) return command.error('error: --only and --yes go with --found')
      return run(async ({ app, workspace, output, signal }) => {
        const request = { workspace, path, tenant }
        app.changes.subscribe(() => {
          const progress = app.transfer.importProgress(workspace)
          if (progress) output.share('Importing', progress)
        })
        const asks =
          process.stdin.isTTY && (await app.transfer.importFile({ ...request, dry_run: true }, signal)).wants_secret
        const [app_secret] = asks ? await readLines('StaffDeck’s APP_SECRET (blank for no keys)', signal) : []
        const report = await app.transfer.importFile({ ...request, app_secret, dry_run: flags.dryRun }, signal)
        if (tenant === undefined && report.tenants.length > 1) {
          const params = { known: report.tenants.join(', ') }
          throw new ModelbayError('INPUT_INVALID', { field: 'tenant', reason: 'tenant_needed', params })
        }
        // The digest means nothing to another process.
        const { digest: _digest, ...result } = report
        output.result(result, () => describeImport(report))
      })
    })

  program
    .command('export <file>')
    .description("write the workspace's providers, models and routes to a file, without API keys or test results")
    .addOption(new Option('--format <format>', 'the kind of file').choices(FORMATS).default('modelbay'))
    .option('--force', 'overwrite the file even if it is not an earlier export in this format')
    .action((path: string, { format, force }: { format: ExportFormat; force?: boolean }) =>
      run(async ({ app, workspace, output, signal }) => {
        const report = await app.transfer.exportFile(
          { workspace, path, format, force },
          { signal, onProgress: (progress) => output.share('Exporting', progress) },
        )
        output.result(report, () => describeExport(report))
      }),
    )
}
