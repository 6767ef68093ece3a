import type { Command } from 'commander'
import { ModelbayError } from '#shared/errors.ts'
import type { SharedKey } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import { parseCount, parseNumber } from '../arguments.ts'
import { describeKey, describeModel, describeResult } from '../describe-model.ts'
import { readKeys } from '../read-input.ts'
import type { Run, Session } from '../session.ts'
import { table } from '../table.ts'
import { testMany } from '../test-many.ts'

interface ListedKey {
  position: number
  hint: string
  last_test: ModelView['capabilities'][number] | null
  shared_with: SharedKey['models']
}

function listed(model: ModelView, { position, models }: SharedKey): ListedKey {
  const probe = model.kind === 'chat' ? 'text' : 'embedding'
  return {
    position,
    hint: model.key_hints[position - 1] ?? '',
    last_test: model.capabilities.find(({ id, key_position = 1 }) => id === probe && key_position === position) ?? null,
    shared_with: models,
  }
}

function describeKeys(keys: readonly ListedKey[]): string {
  if (keys.length === 0) return 'This model has no keys.'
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
  const { id } = await app.models.get(workspace, { name })
  const sharing =
    (await app.fleet.sharedKeys(workspace, { id })).find((held) => held.position === position)?.models ?? []
  const [key = '', ...more] = await readKeys('New API key', signal)
  if (more.length > 0) throw new ModelbayError('INPUT_INVALID', { field: 'keys', reason: 'one_key_expected' })
  if (!everywhere && sharing.length > 0)
    output.remark(`Add --shared to replace it in these too: ${sharing.map((other) => other.name).join(', ')}`)

  const tests = [{ id, position }, ...(everywhere ? sharing : [])].map(async (holder) => ({
    model: await app.models.get(workspace, { id: holder.id }),
    edit: { replace_key: { position: holder.position, key } },
  }))
  return testMany(session, await Promise.all(tests), {})
}

export function keyCommands(program: Command, run: Run): void {
  const key = program.command('key').description("manage a model's pool of keys")

  key
    .command('list <name>')
    .description("list a model's keys, with the last test of each and the models that share it")
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const model = await app.models.get(workspace, { name })
        const keys = (await app.fleet.sharedKeys(workspace, { id: model.id })).map((shared) => listed(model, shared))
        output.result(keys, () => describeKeys(keys))
      }),
    )

  key
    .command('remove')
    .description('take a key out of a pool; the model keeps its trust and service')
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
    .description('test a new key from standard input and, where it passes, put it in place without an outage')
    .argument('<name>')
    .argument('<position>', 'counting from 1, as `key list` shows it', parseCount)
    .option('--shared', 'also in every other model that holds the old key', false)
    .action((name: string, position: number, { shared }: { shared: boolean }) =>
      run((session) => replaceKey(session, name, position, shared)),
    )
}
