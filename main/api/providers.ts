import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { jobsContract } from '#shared/jobs.ts'
import { providersContract } from '#shared/providers.ts'

type NoContext = Record<never, never>

export function providersRouter({ providers, bulkTests, client }: App): Router<typeof providersContract, NoContext> {
  const on = implement(providersContract)
  return {
    list: on.list.handler(({ input }) => providers.list(input.workspace)),
    create: on.create.handler(({ input }) => providers.create(input.workspace, input.provider, input.models)),
    edit: on.edit.handler(({ input: { workspace, id, patch } }) => providers.edit(workspace, { id }, patch)),
    replace: on.replace.handler(
      async ({ input: { workspace, id, patch } }) =>
        (await bulkTests.replace(await providers.draft(workspace, { id }, patch))).view,
    ),
    acceptPartial: on.acceptPartial.handler(({ input }) => bulkTests.acceptPartial(input.workspace, input.id)),
    removeKey: on.removeKey.handler(({ input: { workspace, id, position } }) =>
      providers.removeKey(workspace, { id }, position),
    ),
    remove: on.remove.handler(({ input: { workspace, id, force } }) => providers.remove(workspace, { id }, { force })),
    discover: on.discover.handler(async ({ input: { workspace, id = '', provider, api_protocol }, signal }) =>
      client.listModels(await providers.draftForListing(workspace, provider ?? { id }, api_protocol), { signal }),
    ),
    addModels: on.addModels.handler(({ input: { workspace, id, models } }) =>
      providers.addModels(workspace, { id }, ...models),
    ),
  }
}

export function jobsRouter({ jobs }: App): Router<typeof jobsContract, NoContext> {
  const on = implement(jobsContract)
  return {
    list: on.list.handler(({ input }) => jobs.list(input.workspace)),
    stop: on.stop.handler(({ input }) => jobs.stop(input.workspace, input.id)),
    dismiss: on.dismiss.handler(({ input }) => jobs.dismiss(input.workspace, input.id)),
  }
}
