import { expect, test } from 'vitest'
import { modelAt } from '#e2e/support/index.ts'
import { aCall, CANCELLED } from '#main/activity/testing/calls.ts'
import { describeAlerts } from '#main/hosts/cli/describe-health.ts'
import { HealthWording } from '#shared/health-wording.ts'
import { DOLLARS } from '#shared/money.ts'
import { openHealthApp, pass, RESPONSES, workspace } from '#main/health/testing/health-app.ts'

const OK = {}
const REFUSED = { outcome: 'failed', error_code: 'MODEL_AUTHENTICATION_FAILED', status: 401 } as const
const DOWN = { outcome: 'failed', error_code: 'MODEL_UPSTREAM_ERROR', status: 500 } as const
const TOO_LONG = { outcome: 'failed', error_code: 'MODEL_CONTEXT_TOO_LONG', status: 400 } as const

async function withModels(...names: string[]) {
  const bay = await openHealthApp()
  const ids: Record<string, string> = {}
  for (const name of names) ids[name] = (await bay.addInService(modelAt(bay.server, RESPONSES, { name }))).id
  const at = (model_name: string, ending: object) => ({ model_name, model_id: ids[model_name], ...ending })
  const record = (requests: object[], fields = {}) => {
    pass(1)
    bay.app.callLog.record(aCall(requests, fields))
  }
  return {
    ...bay,
    at,
    record,
    call: (name: string, ending: object, times = 1) => {
      for (let n = 0; n < times; n++) record([at(name, ending)])
    },
    report: () => bay.app.health.report(workspace),
    alerts: () => bay.app.health.alerts(workspace),
    dismissAll: async () =>
      bay.app.health.dismiss(
        workspace,
        (await bay.app.health.alerts(workspace)).map(({ id }) => id),
      ),
  }
}

test('three failures in a row name the model at a healthy host, in every process, until a call succeeds', async () => {
  const { app, call, report, alerts, openAnother } = await withModels('work', 'fine')
  expect(await report()).toEqual({ models: [], providers: [], alerts: [], elsewhere: [] })
  call('work', OK)
  call('work', REFUSED, 2)
  call('fine', OK)
  expect(await report()).toMatchObject({ alerts: [], models: [{ state: 'unsteady' }, { state: 'healthy' }] })
  call('work', REFUSED)
  const [alert] = await alerts()
  call('work', REFUSED, 6)
  await app.models.edit(workspace, { name: 'work' }, { name: 'renamed' })
  const now = await report()
  expect(now).toMatchObject({
    alerts: [{ id: alert!.id }],
    providers: [{ state: 'unsteady', failing_models: ['renamed'] }],
  })
  expect(new HealthWording('en', DOLLARS, String).alert(now.alerts[0]!)).toEqual({
    message: expect.stringMatching(
      /^renamed has failed 9 of its last 10 calls since \d\d:\d\d: the API key was refused\.$/,
    ),
    remedy: 'Replace the API key.',
  })
  expect(await (await openAnother()).health.report(workspace)).toEqual(now)
  await app.workspaces.create('other')
  expect(await app.health.report('other')).toMatchObject({ alerts: [], elsewhere: [{ workspace, alerts: 1 }] })
  call('work', OK)
  expect(await alerts()).toEqual([])
})

test('mistakes of the caller, cancellations and probes neither count nor hide what does', async () => {
  const { call, record, at, report } = await withModels('quiet', 'work')
  call('work', DOWN, 3)
  for (const name of ['quiet', 'work']) {
    call(name, TOO_LONG, 40)
    call(name, CANCELLED, 3)
    for (const ending of [OK, DOWN, DOWN, DOWN]) record([at(name, ending)], { purpose: 'verification' })
  }
  expect((await report()).models).toMatchObject([{ name: 'work', state: 'failing', failures: { failed: 3, calls: 3 } }])
})

test('a member that is always passed over is failing, and so is a model whose replies are all empty', async () => {
  const { call, record, at, alerts } = await withModels('first', 'second', 'mute')
  call('mute', { outcome: 'empty' }, 3)
  for (let n = 0; n < 3; n++) record([at('first', DOWN), at('second', OK)])
  expect(await alerts()).toMatchObject([
    { model_name: 'first', error_code: 'MODEL_UPSTREAM_ERROR' },
    { model_name: 'mute', error_code: 'MODEL_EMPTY_OUTPUT' },
  ])
})

test('models of one provider that fail alike are one alert, which stays dismissed as they come and go', async () => {
  const { call, report, alerts, dismissAll } = await withModels('a', 'b', 'c', 'd')
  for (const name of ['a', 'b', 'c']) call(name, REFUSED)
  expect(await report()).toMatchObject({
    alerts: [{ kind: 'provider_failing', models: ['a', 'b', 'c'] }],
    providers: [{ state: 'failing' }],
  })
  await dismissAll()
  call('d', REFUSED, 3)
  expect(await alerts()).toEqual([])
  for (const name of ['a', 'b', 'c']) call(name, OK)
  expect(await alerts()).toEqual([])
})

test('a dismissed alert returns only for another cause or a new outage', async () => {
  const { call, alerts, dismissAll } = await withModels('work')
  call('work', REFUSED, 3)
  await dismissAll()
  call('work', REFUSED, 40)
  expect(await alerts()).toEqual([])
  call('work', OK)
  expect(await alerts()).toEqual([])
  call('work', REFUSED)
  expect(await alerts()).toEqual([])
  call('work', REFUSED, 2)
  expect(await alerts()).toHaveLength(1)
  await dismissAll()
  call('work', DOWN, 3)
  expect(await alerts()).toMatchObject([{ error_code: 'MODEL_UPSTREAM_ERROR' }])
})

test.each(['test', 'edit', 'disable', 'remove'] as const)('the alert ends at: %s', async (action) => {
  const { app, call, alerts } = await withModels('usual', 'work')
  const work = { name: 'work' }
  call('work', REFUSED, 3)
  expect(await alerts()).toHaveLength(1)
  pass(1)
  if (action === 'test') await app.verifier.verify(workspace, work)
  else if (action === 'edit') await app.models.edit(workspace, work, { max_output_tokens: 9000 })
  else await app.fleet.applyToMany(workspace, [work], action)
  expect(await alerts()).toEqual([])
})

test('a failed retest follows a rename, and ends when a retest passes, which the schedule signs', async () => {
  const { app, server, alerts } = await withModels('work')
  const retest = () => (pass(60), app.health.retests.runDue(new AbortController().signal))
  await app.health.retests.schedule(workspace, { name: 'work' }, 1)
  server.respond(() => ({ error: { status: 401, message: 'No.' } }))
  await retest()
  await app.models.edit(workspace, { name: 'work' }, { name: 'renamed' })
  expect(describeAlerts({ alerts: await alerts(), elsewhere: [] }, [], DOLLARS)).toContain(
    'renamed failed its scheduled retest: the API key was refused.',
  )
  server.clear()
  await retest()
  expect(await alerts()).toEqual([])
  expect((await app.health.audit(workspace)).slice(0, 2)).toMatchObject([
    { action: 'verified', source: 'schedule' },
    { action: 'edited', source: 'command_line' },
  ])
})
