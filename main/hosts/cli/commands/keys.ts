import type { Command } from 'commander'
import type { ProviderEdit } from '#main/providers/provider-edit.ts'
import type { Replacement } from '#main/verification/bulk-tests.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelView } from '#shared/models.ts'
import { parseCount, parseNumber } from '../arguments.ts'
import { describeKey, describeModel, describeResult } from '../describe-model.ts'
import { readKeys } from '../read-input.ts'
import { EXIT, type Run, type Session } from '../session.ts'
import { table } from '../table.ts'
import { describeTally, outcomesOf, replaceProvider, testMany } from '../test-many.ts'

interface ListedKey {
  position: number
  hint: string
  last_test: ModelView['capabilities'][number] | null
  /** The workspace's other models that hold this key, and where in their pools. */
  shared_with: { id: string; name: string; position: number }[]
}

async function listKey({ app, workspace }: Session, model: ModelView, position: number): Promise<ListedKey> {
  const probe = model.kind === 'chat' ? 'text' : 'embedding'
  const holders = await app.providers.holdersOfKey(workspace, { id: model.provider_id }, position)
  return {
    position,
    hint: model.key_hints[position - 1] ?? '',
    last_test: model.capabilities.find(({ id, key_position = 1 }) => id === probe && key_position === position) ?? null,
    shared_with: holders
      .flatMap((holder) => holder.provider.models.map(({ id, name }) => ({ id, name, position: holder.position })))
      .filter(({ id }) => id !== model.id)
      .toSorted((a, b) => (a.name < b.name ? -1 : 1)),
  }
}

function describeKeys(keys: readonly ListedKey[]): string {
  if (keys.length === 0) return 'This model has no API keys.'
  return table([
    ['POSITION', 'KEY', 'LAST TEST', 'SHARED WITH'],
    ...keys.map(({ position, hint, last_test, shared_with }) => [
      `${position}`,
      describeKey(hint),
      last_test ? describeResult(last_test) : 'untested',
      shared_with.map(({ name }) => name).join(', '),
    ]),
  ])
}

async function replaceKey(session: Session, name: string, position: number, everywhere: boolean): Promise<number> {
  const { app, workspace, output, signal } = session
  const model = await app.models.get(workspace, { name })
  const [key = '', ...more] = await readKeys('New API key', signal)
  if (more.length > 0) throw new ModelbayError('INPUT_INVALID', { field: 'keys', reason: 'one_key_expected' })
  if (everywhere) return replaceEverywhere(session, model, position, key)
  const others = (await listKey(session, model, position)).shared_with.map((other) => other.name)
  if (others.length > 0) output.remark(`Add --shared to replace it in these too: ${others.join(', ')}`)
  return testMany(session, [model], {}, { replace_key: { position, key } })
}

async function replaceEverywhere(session: Session, model: ModelView, position: number, key: string): Promise<number> {
  const { app, workspace, output } = session
  const edits: ProviderEdit[] = []
  for (const holder of await app.providers.holdersOfKey(workspace, { id: model.provider_id }, position))
    edits.push(
      await app.providers.draft(
        workspace,
        { id: holder.provider.id },
        { replace_key: { position: holder.position, key } },
      ),
    )
  const jobs: Replacement[] = []
  for (const edit of edits) jobs.push(await replaceProvider(session, edit, { with_disabled: true }))
  const lines = jobs.map(
    ({ view }, at) =>
      `${edits[at]?.after.name}: ${describeTally(view)} ${view.summary.saved ? 'The key is replaced.' : 'Nothing was changed.'}`,
  )
  output.result(
    jobs.flatMap(({ view, results }) => outcomesOf(view, results)),
    () => lines.join('\n'),
  )
  return jobs.every(({ view }) => view.summary.saved) ? EXIT.ok : EXIT.failed
}

export function keyCommands(program: Command, run: Run): void {
  const key = program.command('key').description("manage a model's API keys")

  key
    .command('list <name>')
    .description("list a model's API keys, with each key's last test and the models that share it")
    .action((name: string) =>
      run(async (session) => {
        const { app, workspace, output } = session
        const model = await app.models.get(workspace, { name })
        const keys = await Promise.all(model.key_hints.map((_, at) => listKey(session, model, at + 1)))
        output.result(keys, () => describeKeys(keys))
      }),
    )

  key
    .command('remove')
    .description('remove one API key; the model stays in service and needs no new test')
    .argument('<name>')
    .argument('<position>', 'counting from 1, as `key list` shows it', parseNumber)
    .action((name: string, position: number) =>
      run(async ({ app, workspace, output }) => {
        const model = await app.fleet.removeKey(workspace, { name }, position)
        output.result(model, () => describeModel(model))
      }),
    )

  key
    .command('replace')
    .description('read a new API key from standard input, test it, and switch to it with no downtime')
    .argument('<name>')
    .argument('<position>', 'counting from 1, as `key list` shows it', parseCount)
    .option('--shared', 'replace it in every provider that has the old key, for all of their models', false)
    .action((name: string, position: number, { shared }: { shared: boolean }) =>
      run((session) => replaceKey(session, name, position, shared)),
    )
}
