import type { Command } from 'commander'
import type { SharedKey } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import { parseNumber } from '../arguments.ts'
import { describeKey, describeModel, describeResult } from '../describe-model.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'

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
}
