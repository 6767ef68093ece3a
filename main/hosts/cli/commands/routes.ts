import type { Command } from 'commander'
import type { RouteView } from '#shared/fleet.ts'
import { remarkOnDependents } from '../dependents.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'

function describeRoutes(routes: readonly RouteView[]): string {
  if (routes.length === 0) return 'No routes yet. Add one with `modelbay route set`.'
  return table([
    ['ROUTE', 'SERVICE', 'MODELS, IN ORDER'],
    ...routes.map(({ name, in_service, is_default, members }) => [
      name,
      `${in_service ? 'in service' : 'out of service'}${is_default ? ', default' : ''}`,
      members.map((member) => (member.in_service ? member.name : `${member.name} (skipped)`)).join(' → ') || 'none',
    ]),
  ])
}

export function routeCommands(program: Command, run: Run): void {
  const route = program
    .command('route')
    .description('manage routes: lists of chat models that are tried in order until one answers')

  route
    .command('set <name> <models...>')
    .description("add a route, or replace a route's models")
    .action((name: string, members: string[]) =>
      run(async ({ app, workspace, output }) => {
        const saved = await app.routes.set(workspace, { name, members })
        output.result(saved, () => describeRoutes([saved]))
      }),
    )

  route
    .command('list')
    .description("list the workspace's routes")
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const routes = await app.routes.list(workspace)
        output.result(routes, () => describeRoutes(routes))
      }),
    )

  route
    .command('remove <name>')
    .description('delete a route and keep its models')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const named = (await app.routes.list(workspace)).find((saved) => saved.name === name.normalize())
        const dependents = await app.models.dependents(workspace, named ? [named.id] : [])
        const removed = await app.routes.remove(workspace, { name })
        output.result(removed, () => `The route ${removed.name} is deleted.`)
        remarkOnDependents(output, dependents)
      }),
    )
}
