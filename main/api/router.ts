// The contract's handlers. They hold no rules: each hands its input to the core.
import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { readVariable } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import { describeProtocols } from '#main/protocols/table.ts'
import { contract } from '#shared/contract.ts'
import { activityRouter } from './activity.ts'
import { backupsRouter } from './backups.ts'
import { eventFeed } from './event-feed.ts'
import { toFailure } from './failure.ts'
import { filesRouter } from './files.ts'
import { fleetRouter, routesRouter, workspacesRouter } from './fleet.ts'
import { gatewayRouter } from './gateway.ts'
import { healthRouter } from './health.ts'
import { networkRouter } from './network.ts'
import { playgroundRouter } from './playground.ts'
import { jobsRouter, providersRouter } from './providers.ts'
import { transferRouter } from './transfer.ts'

export function createRouter(app: App): Router<typeof contract, Record<never, never>> {
  const { models, settings, runs, replies } = app
  const on = implement(contract)
  const guarded = on.use(async ({ next }) => {
    try {
      return await next()
    } catch (thrown) {
      throw toFailure(thrown, app.log)
    }
  })
  return guarded.router({
    about: on.about.handler(async () => ({
      version: app.platform.version,
      data_folder: app.platform.home,
      key_storage: await app.vault.describe(),
      has_file_dialog: app.platform.choosePath !== undefined,
    })),
    events: on.events.handler(({ signal }) => eventFeed(app.changes, signal)),
    protocols: on.protocols.handler(describeProtocols),
    presets: on.presets.handler(() =>
      PRESETS.map((preset) => ({
        ...preset,
        key_variable_is_set: readVariable(app.platform.env, preset.key_variable ?? '') !== undefined,
      })),
    ),
    network: networkRouter(app),
    backups: backupsRouter(app),
    files: filesRouter(app),
    playground: playgroundRouter(app),
    providers: providersRouter(app),
    jobs: jobsRouter(app),
    fleet: fleetRouter(app),
    routes: routesRouter(app),
    workspaces: workspacesRouter(app),
    transfer: transferRouter(app),
    activity: activityRouter(app),
    health: healthRouter(app),
    gateway: gatewayRouter(app),
    settings: {
      get: on.settings.get.handler(() => settings.get()),
      update: on.settings.update.handler(({ input }) => settings.update(input)),
    },
    models: {
      list: on.models.list.handler(({ input }) => models.list(input.workspace)),
      create: on.models.create.handler(({ input }) => models.create(input.workspace, input.model)),
      createCopy: on.models.createCopy.handler(({ input: { workspace, id, patch } }) =>
        models.createCopy(workspace, { id }, patch),
      ),
      edit: on.models.edit.handler(({ input: { workspace, id, patch } }) => models.edit(workspace, { id }, patch)),
      preview: on.models.preview.handler(({ input: { workspace, id, draft } }) =>
        models.preview(workspace, id ? { id } : undefined, draft),
      ),
      discover: on.models.discover.handler(async ({ input: { workspace, id, draft }, signal }) =>
        app.client.listModels(await models.draftForListing(workspace, id ? { id } : undefined, draft), { signal }),
      ),
      dependents: on.models.dependents.handler(({ input }) => models.dependents(input.workspace, input.ids)),
      enable: on.models.enable.handler(({ input: { workspace, id } }) => models.enable(workspace, { id })),
      disable: on.models.disable.handler(({ input: { workspace, id } }) => models.disable(workspace, { id })),
      makeDefault: on.models.makeDefault.handler(({ input: { workspace, id } }) =>
        models.makeDefault(workspace, { id }),
      ),
      remove: on.models.remove.handler(({ input: { workspace, id } }) => models.remove(workspace, { id })),
    },
    verification: {
      start: on.verification.start.handler(({ input }) => runs.start(input.workspace, input.id, input)),
      replace: on.verification.replace.handler(({ input }) => runs.replace(input.workspace, input.id, input.patch)),
      startMany: on.verification.startMany.handler(async ({ input: { workspace, ids, enable } }) => {
        const wanted = new Set(ids)
        const chosen = (await models.list(workspace)).filter(({ id }) => wanted.has(id))
        return app.bulkTests.testMany(workspace, chosen, { enable }).view
      }),
      stop: on.verification.stop.handler(({ input }) => runs.stop(input.workspace, input.id)),
      debug: on.verification.debug.handler(({ input }) => runs.debug(input.workspace, input.id)),
      runs: on.verification.runs.handler(({ input }) => runs.list(input.workspace)),
    },
    replies: {
      start: on.replies.start.handler(({ input }) => replies.start(input.workspace, input.id, input.prompt)),
      stop: on.replies.stop.handler(({ input }) => replies.stop(input.workspace, input.id)),
      get: on.replies.get.handler(({ input }) => replies.get(input.workspace, input.id)),
    },
    demo: {
      model: on.demo.model.handler(({ input }) => app.demo.model(input.api_protocol)),
    },
  })
}
