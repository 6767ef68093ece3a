// `modelbay import --found`.
import { ModelbayError } from '#shared/errors.ts'
import type { Found, FoundAccount } from '#shared/finder.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { describeKey } from './describe-model.ts'
import { confirm } from './read-input.ts'
import { EXIT, type Session } from './session.ts'
import { table } from './table.ts'
import { describeProgress, describeTally, describeTask } from './test-many.ts'
import { counted } from './words.ts'

export interface FoundFlags {
  dryRun: boolean
  only?: string[]
  yes?: boolean
}

const STATES = { new: '', untested: 'added, not yet verified', here: 'already here' }
const MOST_MODELS_SHOWN = 3

function describeKeys({ key_status, key_hints, variables }: FoundAccount): string {
  if (key_status !== 'set') return key_status === 'none' ? 'no key' : 'not found'
  return key_hints.map(describeKey).join(', ') + (variables.length > 0 ? ` (${variables.join(', ')})` : '')
}

function describeModels({ models }: FoundAccount): string {
  const more = models.length - MOST_MODELS_SHOWN
  return models.slice(0, MOST_MODELS_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '') || 'a few from its list'
}

function describeLeftOut(title: string, items: LeftOut[]): string[] {
  return items.length > 0 ? [`${title}\n${table(items.map(({ name, error }) => ['', name, error.hint]))}`] : []
}

function describeFound({ accounts, skipped, notes }: Found, chosen: FoundAccount[]): string {
  const rows = accounts.map((account) => [
    chosen.includes(account) ? '[x]' : '[ ]',
    account.name,
    account.sources.map(({ title }) => title).join(', '),
    describeKeys(account),
    account.host,
    describeModels(account),
    STATES[account.state],
  ])
  return [
    rows.length > 0
      ? table([['', 'NAME', 'FOUND IN', 'KEY', 'GOES TO', 'MODELS', ''], ...rows])
      : 'Nothing was found in other tools’ settings, in environment variables or on the usual local ports.',
    ...describeLeftOut('Skipped:', skipped),
    ...describeLeftOut('Notes:', notes),
  ].join('\n\n')
}

function named(accounts: FoundAccount[], names: string[]): FoundAccount[] {
  const known = accounts.map(({ name }) => name)
  if (names.every((name) => known.includes(name))) return accounts.filter(({ name }) => names.includes(name))
  const reason = known.length > 0 ? 'not_one_of' : 'found_nothing'
  throw new ModelbayError('INPUT_INVALID', { field: 'only', reason, params: { known: known.join(', ') } })
}

/** Keys are sent only after a yes, at the terminal or with `--yes`. Without one it imports, as from a file, and tests nothing. */
export async function importFound(session: Session, { dryRun, only, yes = false }: FoundFlags): Promise<number> {
  const { app, workspace, output, signal } = session
  const finder = await app.finder()
  const found = await finder.find(workspace, signal)
  const chosen = only ? named(found.accounts, only) : found.accounts.filter(({ suggested }) => suggested)
  // An id means nothing to another process.
  const accounts = found.accounts.map(({ id, ...account }) => ({
    ...account,
    chosen: chosen.some((one) => one.id === id),
  }))
  const nothing = { ...found, accounts, dry_run: dryRun, added: [], tests: [], roles: {} }

  const asks = !dryRun && !yes && chosen.length > 0 && process.stdin.isTTY && output.isForPeople
  // The hosts go where the question goes, so that nobody agrees to send keys without seeing them.
  if (asks) output.remark(`${describeFound(found, chosen)}\n`)
  else output.text(`${describeFound(found, chosen)}\n\n`)
  const question = 'Import those that are ticked, and test them with their keys? Choose others with --only.'
  if (dryRun || chosen.length === 0 || (asks && !(await confirm(question, signal)))) {
    output.result(nothing, () => 'Nothing was changed, and no key was sent.')
    return EXIT.ok
  }

  const may_send = yes || asks
  const ids = chosen.map(({ id }) => id)
  const { added, skipped, job, ended } = await finder.import(workspace, ids, {
    may_send,
    signal,
    onTaskEnd(task, view) {
      output.text(describeTask(task))
      output.progress(describeProgress(view))
    },
  })
  if (job) output.progress(describeProgress(job))
  await ended
  const roles = (await app.roles.list(workspace)).flatMap(({ role, name }) => (name ? [[role, name] as const] : []))
  const tests = job?.tasks ?? []
  const result = { ...nothing, skipped: [...found.skipped, ...skipped], added, tests, roles: Object.fromEntries(roles) }
  const lines = [
    ...describeLeftOut('Not added:', skipped),
    `Added ${counted(added.length, 'model')}.`,
    job && describeTally(job),
    tests.some(({ status }) => status === 'passed') && 'Those that passed are in service.',
    job && roles.length > 0 && `Roles: ${roles.map(([role, name]) => `${role} is ${name}`).join(', ')}.`,
    !may_send && 'No key was sent. If the hosts above are right, run this again with --yes to test the models.',
  ]
  output.result(result, () => lines.filter(Boolean).join('\n'))
  const hasFailed = tests.some(({ status }) => status !== 'passed') || (may_send && skipped.length > 0)
  return hasFailed ? EXIT.failed : EXIT.ok
}
