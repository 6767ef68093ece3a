// The contract's handlers. They hold no rules: each hands its input to the core.
import { implement, ORPCError, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { exportConversation } from '#main/playground/export.ts'
import { gatewayRequest } from '#main/playground/gateway-request.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { asModelbayError, type ErrorInfo, ModelbayError } from '#shared/errors.ts'
import { inspectDemo } from '#main/inspection/inspect-demo.ts'
import { readVariable } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import { describeProtocols } from '#main/protocols/table.ts'
import { contract } from '#shared/contract.ts'
import { eventFeed } from './event-feed.ts'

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
    network: {
      get: on.network.get.handler(() => app.networkSettings.get()),
      update: on.network.update.handler(({ input }) => app.networkSettings.update(input)),
    },
    capture: {
      state: on.capture.state.handler(async ({ input }) => (await app.capture()).state(input.workspace)),
      turnOn: on.capture.turnOn.handler(async ({ input }) => (await app.capture()).turnOn(input.workspace, input)),
      turnOff: on.capture.turnOff.handler(async ({ input }) => (await app.capture()).turnOff(input.workspace)),
      clear: on.capture.clear.handler(async ({ input }) => (await app.capture()).clear(input.workspace)),
      read: on.capture.read.handler(async ({ input }) => (await app.capture()).read(input.workspace, input.call_id)),
      replay: on.capture.replay.handler(async ({ input }) =>
        (await app.capture()).replay(input.workspace, input.call_id, input.model),
      ),
    },
    connections: {
      list: on.connections.list.handler(async () => (await app.connections()).list()),
      connect: on.connections.connect.handler(async ({ input }) => (await app.connections()).connect(input)),
      disconnect: on.connections.disconnect.handler(async ({ input }) => (await app.connections()).disconnect(input)),
      startsAtLogin: on.connections.startsAtLogin.handler(() => app.platform.loginItem?.isOn() ?? null),
      startAtLogin: on.connections.startAtLogin.handler(async ({ input }) => {
        await app.platform.loginItem?.turn(input.on)
        return app.platform.loginItem?.isOn() ?? null
      }),
    },
    mends: {
      list: on.mends.list.handler(({ input }) => app.mends.list(input.workspace, { id: input.id })),
      clear: on.mends.clear.handler(({ input }) => app.mends.clear(input.workspace, { id: input.id }, input.mend_id)),
    },
    backups: {
      list: on.backups.list.handler(() => app.backups.list()),
      create: on.backups.create.handler(({ input, signal }) => app.backups.create(input, signal)),
      inspect: on.backups.inspect.handler(({ input, signal }) => app.backups.inspect(input, signal)),
      restore: on.backups.restore.handler(({ input, signal }) => app.backups.restore(input, signal)),
      progress: on.backups.progress.handler(() => app.backups.progress),
      resetMasterKey: on.backups.resetMasterKey.handler(() => app.backups.resetMasterKey()),
    },
    files: {
      choosePath: on.files.choosePath.handler(
        ({ input }) => app.platform.choosePath?.(input.purpose, input.name) ?? null,
      ),
    },
    playground: {
      search: on.playground.search.handler(({ input, signal }) => app.playground.search(input, signal)),
      resend: on.playground.resend.handler(({ input }) => app.playground.resend(input)),
      removeTurn: on.playground.removeTurn.handler(({ input }) => app.playground.removeTurn(input, input.turn_id)),
      chooseVersion: on.playground.chooseVersion.handler(({ input }) =>
        app.playground.chooseVersion(input, input.answer_id, input.version),
      ),
      typeResult: on.playground.typeResult.handler(({ input }) =>
        app.playground.typeResult(input, input.answer_id, input.call_id, input.text),
      ),
      rename: on.playground.rename.handler(({ input }) => app.playground.rename(input, input.title)),
      export: on.playground.export.handler(async ({ input }) =>
        exportConversation(await app.playground.read(input), input, app.platform.home),
      ),
      draft: on.playground.draft.handler(({ input }) => app.playground.draft(input)),
      saveDraft: on.playground.saveDraft.handler(({ input }) => app.playground.saveDraft(input, input.change)),
      modelRenames: on.playground.modelRenames.handler(({ input }) => app.playground.modelRenames(input.workspace)),
      watch: on.playground.watch.handler(({ input, signal }) => app.playground.watch(input, signal)),
      send: on.playground.send.handler(({ input }) => app.playground.send(input)),
      gatewayRequest: on.playground.gatewayRequest.handler(async ({ input }) => {
        const { workspace, id, column } = input
        const turns = id === undefined ? [] : (await app.playground.read({ workspace, id })).turns
        return gatewayRequest(turns, input, column)
      }),
      retry: on.playground.retry.handler(({ input }) => app.playground.retry(input, input.answer_id)),
      stop: on.playground.stop.handler(({ input }) => app.playground.stop(input, input.answer_id)),
      decide: on.playground.decide.handler(({ input }) =>
        app.playground.decide(input, input.answer_id, input.decisions),
      ),
      remove: on.playground.remove.handler(({ input }) => app.playground.remove(input)),
      fetchImage: on.playground.fetchImage.handler(({ input, signal }) => app.playground.fetchImage(input.url, signal)),
    },
    providers: {
      list: on.providers.list.handler(({ input }) => app.providers.listAccounts(input.workspace, input)),
      create: on.providers.create.handler(({ input }) =>
        app.providers.create(input.workspace, input.provider, input.models),
      ),
      edit: on.providers.edit.handler(({ input: { workspace, id, patch } }) =>
        app.providers.edit(workspace, { id }, patch),
      ),
      replace: on.providers.replace.handler(
        async ({ input: { workspace, id, patch } }) =>
          (await app.bulkTests.replace(await app.providers.draft(workspace, { id }, patch))).view,
      ),
      acceptPartial: on.providers.acceptPartial.handler(({ input }) =>
        app.bulkTests.acceptPartial(input.workspace, input.id),
      ),
      removeKey: on.providers.removeKey.handler(({ input: { workspace, id, position } }) =>
        app.providers.removeKey(workspace, { id }, position),
      ),
      remove: on.providers.remove.handler(({ input: { workspace, id, force } }) =>
        app.providers.remove(workspace, { id }, { force }),
      ),
      discover: on.providers.discover.handler(
        async ({ input: { workspace, id = '', provider, api_protocol }, signal }) =>
          app.client.listModels(await app.providers.draftForListing(workspace, provider ?? { id }, api_protocol), {
            signal,
          }),
      ),
      addModels: on.providers.addModels.handler(({ input: { workspace, id, models } }) =>
        app.providers.addModels(workspace, { id }, ...models),
      ),
    },
    balances: {
      read: on.balances.read.handler(({ input: { workspace, id }, signal }) =>
        app.balances.read(workspace, { id }, signal),
      ),
    },
    inspections: {
      plan: on.inspections.plan.handler(({ input: { workspace, ids, ...settings } }) =>
        app.inspections.plan(
          workspace,
          ids.map((id) => ({ id })),
          settings,
        ),
      ),
      start: on.inspections.start.handler(async ({ input: { workspace, ids, ...settings } }) => {
        const { view } = await app.inspections.start(
          workspace,
          ids.map((id) => ({ id })),
          settings,
        )
        return { id: view.id }
      }),
      list: on.inspections.list.handler(({ input: { workspace, id } }) => app.inspections.list(workspace, { id })),
      startDemo: on.inspections.startDemo.handler(({ input }) => inspectDemo(app, input.workspace)),
      inspected: on.inspections.inspected.handler(({ input }) => app.inspections.inspectedIds(input.workspace)),
      savePage: on.inspections.savePage.handler(async ({ input }) => {
        const { savePage } = await import('#main/inspection/save-page.ts')
        await savePage(app, input)
        return { path: input.path }
      }),
    },
    suites: {
      list: on.suites.list.handler(async ({ input }) => (await app.suites()).stored.list(input.workspace)),
      get: on.suites.get.handler(async ({ input: { workspace, id } }) =>
        (await app.suites()).stored.get(workspace, { id }),
      ),
      create: on.suites.create.handler(async ({ input }) =>
        (await app.suites()).stored.create(input.workspace, input.name, input.suite),
      ),
      importFile: on.suites.importFile.handler(async ({ input }) =>
        (await app.suites()).stored.importFile(input.workspace, input.path, { file_name: input.file_name }),
      ),
      exportFile: on.suites.exportFile.handler(async ({ input: { workspace, id, ...target } }) =>
        (await app.suites()).stored.exportFile(workspace, { id }, target),
      ),
      edit: on.suites.edit.handler(async ({ input: { workspace, id, revision, suite } }) =>
        (await app.suites()).stored.edit(workspace, { id }, revision, suite),
      ),
      createExample: on.suites.createExample.handler(async ({ input }) => {
        const { createExample } = await import('#main/suites/example.ts')
        return createExample(app, input.workspace)
      }),
      rename: on.suites.rename.handler(async ({ input: { workspace, id, name } }) =>
        (await app.suites()).stored.rename(workspace, { id }, name),
      ),
      addCase: on.suites.addCase.handler(async ({ input }) =>
        (await app.suites()).stored.addCase(input.workspace, { id: input.id }, input.case),
      ),
      remove: on.suites.remove.handler(async ({ input: { workspace, id } }) =>
        (await app.suites()).stored.remove(workspace, { id }),
      ),
      run: on.suites.run.handler(async ({ input: { workspace, id, model_ids, judge_id, ...settings } }) => {
        const request = { models: model_ids.map((model_id) => ({ id: model_id })), judge: refOf(judge_id), ...settings }
        return (await (await app.suites()).runs.start(workspace, { id }, request)).summary
      }),
      history: on.suites.history.handler(async ({ input: { workspace, id } }) =>
        (await app.suites()).runs.history(workspace, { id }),
      ),
      grid: on.suites.grid.handler(async ({ input }) => (await app.suites()).runs.grid(input.workspace, input.id)),
      cell: on.suites.cell.handler(async ({ input }) =>
        (await app.suites()).runs.cell(input.workspace, input.id, input.row, input.column),
      ),
      exportRun: on.suites.exportRun.handler(async ({ input: { workspace, id, ...target } }) =>
        (await app.suites()).exportRun(workspace, id, target),
      ),
      scheduled: on.suites.scheduled.handler(async ({ input }) => (await app.suites()).schedules.list(input.workspace)),
      schedule: on.suites.schedule.handler(async ({ input: { workspace, id, suite_id, judge_id } }) =>
        (await app.suites()).schedules.set(workspace, { id }, refOf(suite_id), refOf(judge_id)),
      ),
    },
    jobs: {
      list: on.jobs.list.handler(({ input }) => app.jobs.list(input.workspace)),
      stop: on.jobs.stop.handler(({ input }) => app.jobs.stop(input.workspace, input.id)),
      dismiss: on.jobs.dismiss.handler(({ input }) => app.jobs.dismiss(input.workspace, input.id)),
    },
    fleet: {
      applyToMany: on.fleet.applyToMany.handler(({ input: { workspace, ids, action } }) => {
        const refs = ids.map((id) => ({ id }))
        return app.fleet.applyToMany(workspace, refs, action)
      }),
      history: on.fleet.history.handler(({ input: { workspace, id } }) => app.fleet.history(workspace, { id })),
    },
    routes: {
      list: on.routes.list.handler(({ input }) => app.routes.list(input.workspace)),
      save: on.routes.save.handler(({ input }) => app.routes.save(input.workspace, input.route, input.id)),
      makeDefault: on.routes.makeDefault.handler(({ input: { workspace, id } }) =>
        app.routes.makeDefault(workspace, { id }),
      ),
      remove: on.routes.remove.handler(({ input: { workspace, id } }) => app.routes.remove(workspace, { id })),
    },
    roles: {
      list: on.roles.list.handler(({ input }) => app.roles.list(input.workspace)),
      set: on.roles.set.handler(({ input }) => app.roles.set(input.workspace, input.role, input.name)),
    },
    workspaces: {
      list: on.workspaces.list.handler(() => app.workspaces.list()),
      create: on.workspaces.create.handler(({ input }) => app.workspaces.create(input.name)),
      contents: on.workspaces.contents.handler(({ input }) => app.workspaces.contents(input.name)),
      expiringCalls: on.workspaces.expiringCalls.handler(({ input }) =>
        app.workspaces.expiringCalls(input.retention_days),
      ),
      remove: on.workspaces.remove.handler(({ input: { name, force } }) => app.workspaces.remove(name, { force })),
    },
    transfer: {
      importFile: on.transfer.importFile.handler(({ input }) => app.transfer.importForWindow(input)),
      importProgress: on.transfer.importProgress.handler(({ input }) => app.transfer.importProgress(input.workspace)),
      stopImport: on.transfer.stopImport.handler(({ input }) => app.transfer.stopImport(input.workspace)),
      exportFile: on.transfer.exportFile.handler(({ input, signal }) => app.transfer.exportForWindow(input, signal)),
    },
    finder: {
      find: on.finder.find.handler(async ({ input, signal }) => (await app.finder()).find(input.workspace, signal)),
      import: on.finder.import.handler(async ({ input: { workspace, ids } }) => {
        const { added, skipped, job } = await (await app.finder()).import(workspace, ids, { may_send: true })
        return { added, skipped, job }
      }),
    },
    activity: {
      overview: on.activity.overview.handler(({ input }) => app.activity.overview(input)),
      calls: on.activity.calls.handler(({ input }) => app.activity.calls(input)),
      call: on.activity.call.handler(({ input }) => app.activity.call(input)),
      choices: on.activity.choices.handler(({ input }) => app.activity.choices(input)),
      health: on.activity.health.handler(({ input }) => app.activity.health(input)),
      exportCsv: on.activity.exportCsv.handler(({ input, signal }) => app.activity.exportCsv(input, signal)),
    },
    health: {
      rollouts: on.health.rollouts.handler(({ input }) => app.health.guard.rollouts(input.workspace)),
      resume: on.health.resume.handler(({ input: { workspace, api_protocol, endpoint_host } }) =>
        app.health.guard.resume({ tenant_id: workspace, api_protocol, endpoint_host }),
      ),
      report: on.health.report.handler(({ input }) => app.health.report(input.workspace)),
      dismiss: on.health.dismiss.handler(({ input }) => app.health.dismiss(input.workspace, input.ids)),
      audit: on.health.audit.handler(({ input }) => app.health.audit(input.workspace, input.before)),
      schedules: on.health.schedules.handler(({ input }) => app.health.retests.schedules(input.workspace)),
      schedule: on.health.schedule.handler(({ input: { workspace, id, hours } }) =>
        app.health.retests.schedule(workspace, { id }, hours),
      ),
    },
    gateway: {
      state: on.gateway.state.handler(() => app.gateway.state()),
      configure: on.gateway.configure.handler(({ input }) => app.gateway.configure(input)),
      tokens: on.gateway.tokens.handler(({ input }) => app.tokens.list(input.workspace)),
      createToken: on.gateway.createToken.handler(({ input }) => app.tokens.create(input.workspace, input)),
      editToken: on.gateway.editToken.handler(({ input }) => app.tokens.edit(input.workspace, input.name, input)),
      revokeToken: on.gateway.revokeToken.handler(({ input }) => app.tokens.revoke(input.workspace, input.name)),
    },
    settings: {
      get: on.settings.get.handler(() => settings.get()),
      update: on.settings.update.handler(({ input }) => settings.update(input)),
    },
    models: {
      list: on.models.list.handler(({ input }) => models.list(input.workspace, input)),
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

function refOf(id: string | null | undefined): { id: string } | undefined {
  return id ? { id } : undefined
}

/** What the window is told of anything thrown. oRPC's own validation errors quote the input, so they are replaced. */
function toFailure(thrown: unknown, log: App['log']): ORPCError<string, ErrorInfo> {
  const badInput = thrown instanceof ORPCError && thrown.code === 'BAD_REQUEST'
  const error = badInput ? new ModelbayError('INPUT_INVALID') : asModelbayError(thrown)
  if (error.code === 'INTERNAL_ERROR') log.error({ err: error.cause }, 'A request from the window failed')
  return new ORPCError(error.code, {
    status: traitsOf(error.code).status,
    message: error.message,
    data: error.toJSON(),
  })
}
