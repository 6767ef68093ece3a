import { type Command, Option } from 'commander'
import type { BulkAction } from '#main/models/fleet.ts'
import { type Role, ROLES, type RoleView } from '#shared/roles.ts'
import { remarkOnDependents } from '../dependents.ts'
import { describeError } from '../output.ts'
import { EXIT, type Run, type Session } from '../session.ts'

const DESCRIPTIONS = {
  enable: 'put tested models in service',
  disable: 'take models out of service',
  remove: 'delete models',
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

async function enableAll(session: Session): Promise<number> {
  const models = await session.app.models.list(session.workspace)
  const ready = models.filter(
    ({ trust_status, enabled, supported }) => trust_status === 'verified' && supported && !enabled,
  )
  return changeMany(
    session,
    ready.map(({ name }) => name),
    'enable',
  )
}

async function makeDefault(session: Session, name: string): Promise<void> {
  const { app, workspace, output } = session
  const isRoute = (await app.routes.list(workspace)).some((route) => route.name === name.normalize())
  if (!isRoute) return changeOne(session, name, 'makeDefault')
  const route = await app.routes.makeDefault(workspace, { name })
  output.result(route, () => `The route ${route.name} is the default.`)
}

async function setRole({ app, workspace, output }: Session, role: Role, name: string | null): Promise<void> {
  const view = await app.roles.set(workspace, role, name)
  const unset = `There is no ${role} model.${role === 'fast' ? ' The default model answers its calls.' : ''}`
  output.result(view, () => (view.name === null ? unset : `${view.name} is the ${role} model.`))
}

async function showRoles({ app, workspace, output }: Session): Promise<void> {
  const roles = (await app.roles.list(workspace)).map(({ eligible: _eligible, ...view }) => view)
  output.result(roles, () => roles.map(describeRole).join('\n'))
}

function describeRole({ role, name, in_service, awaited }: RoleView): string {
  const holder = name === null ? 'not set' : in_service ? name : `${name} (out of service)`
  return `${role}: ${holder}${awaited === null ? '' : `, until ${awaited} passes its test`}`
}

export function serviceCommands(program: Command, run: Run): void {
  program
    .command('enable [names...]')
    .description(DESCRIPTIONS.enable)
    .option('--all', 'every model that has passed its test')
    .action(([first, ...others]: string[], { all = false }: { all?: boolean }, command: Command) => {
      if (all !== (first === undefined)) command.error('error: give either model names or --all')
      return run((session) =>
        first === undefined ? enableAll(session) : change(session, [first, ...others], 'enable'),
      )
    })
  for (const action of ['disable', 'remove'] as const) {
    program
      .command(`${action} <names...>`)
      .description(DESCRIPTIONS[action])
      .action((names: [string, ...string[]]) => run((session) => change(session, names, action)))
  }
  program
    .command('default [name]')
    .description('choose the default, fast or search model (or route); with no name, show the current choices')
    .addOption(
      new Option('--role <role>', 'the role to give it; main is the default model').choices(ROLES).default('main'),
    )
    .option('--unset', 'leave the role without a model')
    .action((name: string | undefined, { role, unset }: { role: Role; unset?: true }, command: Command) => {
      if (unset && (name !== undefined || role === 'main'))
        command.error('error: --unset takes no name, and a --role other than main')
      if (name === undefined && !unset) return run(showRoles)
      if (role !== 'main') return run((session) => setRole(session, role, name ?? null))
      return run((session) => makeDefault(session, name ?? ''))
    })
}
