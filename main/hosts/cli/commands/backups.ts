import { type Command, Option } from 'commander'
import { Backups } from '#main/backups/backups.ts'
import { Changes } from '#main/events/changes.ts'
import type { StoreCounts } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { readLines } from '../read-input.ts'
import type { BareSession, Run, RunWithoutApp } from '../session.ts'
import { table } from '../table.ts'
import { counted } from '../words.ts'

function backupsFor({ platform, output }: BareSession): Backups {
  const changes = new Changes()
  const backups = new Backups(platform, changes)
  changes.subscribe(() => backups.progress && output.share('Copying', backups.progress))
  return backups
}

async function passphraseOf(
  { passphraseStdin }: { passphraseStdin?: true },
  signal: AbortSignal,
): Promise<string | undefined> {
  return passphraseStdin && (await readLines('Passphrase', signal))[0]
}

/** A terminal hides what is typed, and one slip would make the whole backup unreadable, so it is asked twice. */
async function newPassphraseOf(flags: { passphraseStdin?: true }, signal: AbortSignal): Promise<string | undefined> {
  const passphrase = await passphraseOf(flags, signal)
  if (passphrase && process.stdin.isTTY && (await readLines('Passphrase again', signal))[0] !== passphrase)
    throw new ModelbayError('INPUT_INVALID', { field: 'passphrase', reason: 'passphrases_differ' })
  return passphrase
}

function describeCounts({ workspaces, models, routes, tokens, conversations, calls }: StoreCounts): string {
  const counts = {
    workspace: workspaces,
    model: models,
    route: routes,
    token: tokens,
    conversation: conversations,
    call: calls,
  }
  return Object.entries(counts)
    .map(([noun, count]) => counted(count, noun))
    .join(', ')
}

const describeWaiting = (count: number): string => `${count} ${count === 1 ? 'model needs' : 'models need'} an API key.`

export function backupCommands(program: Command, _run: Run, run: RunWithoutApp): void {
  program
    .command('backup [file]')
    .description('back up your data to a file, or into the data folder')
    .option('--passphrase-stdin', 'encrypt the backup with a passphrase, so that its API keys work on another computer')
    .addOption(new Option('--list', "list the data folder's backups instead").conflicts('passphraseStdin'))
    .action((path: string | undefined, flags: { passphraseStdin?: true; list?: true }, command: Command) => {
      if (flags.list && path !== undefined) command.error('error: --list takes no file')
      return run(async (session) => {
        const { output, signal } = session
        if (flags.list) {
          const files = await backupsFor(session).list()
          return output.result(
            files,
            () => table(files.map((file) => [file.created_at, file.occasion, file.path])) || 'No backups yet.',
          )
        }
        const file = await backupsFor(session).create(
          { path, passphrase: await newPassphraseOf(flags, signal) },
          signal,
        )
        const note = flags.passphraseStdin
          ? ''
          : '\nOnly its API keys are encrypted, and only this installation’s master key can decrypt them. To encrypt the whole backup, or to use the keys on another computer, add --passphrase-stdin.'
        output.result(file, () => `Backed up to ${file.path}${note}`)
      })
    })

  program
    .command('restore <file>')
    .description('replace your data with a backup, keeping a copy of the current data')
    .option('--passphrase-stdin', "read the backup's passphrase from standard input")
    .option('--without-keys', 'if its API keys cannot be decrypted, restore the models without them')
    .action((path: string, flags: { passphraseStdin?: true; withoutKeys?: true }) =>
      run(async (session) => {
        const passphrase = await passphraseOf(flags, session.signal)
        const request = { path, passphrase, without_keys: flags.withoutKeys }
        const restored = await backupsFor(session).restore(request, session.signal)
        const { models, waiting_for_keys, replaced, replaced_counts } = restored
        const lines = [
          `Restored ${counted(models, 'model')}.`,
          `  Now:    ${describeCounts(restored)}`,
          replaced && `  Before: ${replaced_counts ? describeCounts(replaced_counts) : 'could not be read'}`,
          waiting_for_keys > 0 && describeWaiting(waiting_for_keys),
          replaced && `Your previous data is saved in ${replaced}`,
        ]
        session.output.result(restored, () => lines.filter(Boolean).join('\n'))
      }),
    )

  program
    .command('reset-master-key')
    .description('replace a lost master key; models are kept, but their API keys must be entered again')
    .requiredOption('--yes', 'confirm that the saved API keys are deleted, and that their models need a new test')
    .action(() =>
      run(async (session) => {
        const reset = await backupsFor(session).resetMasterKey()
        session.output.result(reset, () => `The master key is reset. ${describeWaiting(reset.waiting_for_keys)}`)
      }),
    )
}
