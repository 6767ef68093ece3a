import type { Command } from 'commander'
import type { BulkAction } from '#main/models/fleet.ts'
import { remarkOnDependents } from '../dependents.ts'
import { describeError } from '../output.ts'
import { EXIT, type Run, type Session } from '../session.ts'

const DESCRIPTIONS = {
  enable: 'put tested models in service',
  disable: 'take models out of service',
  remove: 'delete models and their keys',
}
const OUTCOMES = { enable: 'in service', disable: 'out of service', remove: 'deleted', makeDefault: 'the default' }

async function changeOne(
  { app, workspace, output }: Session,
  name: string,
  action: keyof typeof OUTCOMES,
): Promise<void> {
  const model = await app.models[action](workspace, { name })
  output.result(model, () => `${model.name} is ${OUTCOMES[action]}.`)
}

async function changeMany({ app, workspace, output }: Session, names: string[], action: BulkAction): Promise<number> {
  const refs = names.map((name) => ({ name }))
  const { done, refused } = await app.fleet.applyToMany(workspace, refs, action)
  if (output.isForPeople) for (const { name, error } of refused) output.remark(`${name}: ${describeError(error)}`)
  output.result({ done, refused }, () => `${done} ${done === 1 ? 'model is' : 'models are'} ${OUTCOMES[action]}.`)
  return refused.length === 0 ? EXIT.ok : EXIT.failed
}

async function change(session: Session, names: [string, ...string[]], action: BulkAction): Promise<number | void> {
  const { app, workspace, output } = session
  const named = new Set(names.map((name) => name.normalize()))
  const leaving = (await app.models.list(workspace))
    .filter(({ name, in_service }) => named.has(name) && (action === 'remove' || (action === 'disable' && in_service)))
    .map(({ id }) => id)
  const dependents = await app.models.dependents(workspace, leaving)
  const status = await (names.length === 1 ? changeOne(session, names[0], action) : changeMany(session, names, action))
  remarkOnDependents(output, dependents)
  return status
}

export function serviceCommands(program: Command, run: Run): void {
  for (const action of ['enable', 'disable', 'remove'] as const) {
    program
      .command(`${action} <names...>`)
      .description(DESCRIPTIONS[action])
      .action((names: [string, ...string[]]) => run((session) => change(session, names, action)))
  }

  program
    .command('default <name>')
    .description('make a model the default')
    .action((name: string) => run((session) => changeOne(session, name, 'makeDefault')))
}
