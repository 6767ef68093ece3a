import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { fleetContract, routesContract, workspacesContract } from '#shared/fleet.ts'

type NoContext = Record<never, never>

export function fleetRouter({ fleet }: App): Router<typeof fleetContract, NoContext> {
  const on = implement(fleetContract)
  return {
    applyToMany: on.applyToMany.handler(({ input: { workspace, ids, action } }) => {
      const refs = ids.map((id) => ({ id }))
      return fleet.applyToMany(workspace, refs, action)
    }),
    history: on.history.handler(({ input: { workspace, id } }) => fleet.history(workspace, { id })),
  }
}

export function routesRouter({ routes }: App): Router<typeof routesContract, NoContext> {
  const on = implement(routesContract)
  return {
    list: on.list.handler(({ input }) => routes.list(input.workspace)),
    save: on.save.handler(({ input }) => routes.save(input.workspace, input.route, input.id)),
    makeDefault: on.makeDefault.handler(({ input: { workspace, id } }) => routes.makeDefault(workspace, { id })),
    remove: on.remove.handler(({ input: { workspace, id } }) => routes.remove(workspace, { id })),
  }
}

export function workspacesRouter({ workspaces }: App): Router<typeof workspacesContract, NoContext> {
  const on = implement(workspacesContract)
  return {
    list: on.list.handler(() => workspaces.list()),
    create: on.create.handler(({ input }) => workspaces.create(input.name)),
    contents: on.contents.handler(({ input }) => workspaces.contents(input.name)),
    expiringCalls: on.expiringCalls.handler(({ input }) => workspaces.expiringCalls(input.retention_days)),
    remove: on.remove.handler(({ input: { name, force } }) => workspaces.remove(name, { force })),
  }
}
