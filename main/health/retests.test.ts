import { expect, test, vi } from 'vitest'
import { modelAt } from '#e2e/support/index.ts'
import { openHealthApp, pass, RESPONSES, workspace } from './testing/health-app.ts'

const REFUSAL = { error: { status: 401, message: 'No.' } }
const { signal } = new AbortController()

async function withSchedule() {
  const bay = await openHealthApp()
  const { id } = await bay.addInService(modelAt(bay.server, RESPONSES))
  await bay.app.health.retests.schedule(workspace, { id }, 2)
  const testsAfter = async (minutes: number) => {
    pass(minutes)
    await bay.app.health.retests.runDue(signal)
    return (await bay.app.fleet.history(workspace, { id })).length - 1
  }
  return { ...bay, id, testsAfter }
}

test('runs when due, only in service, and never once turned off', async () => {
  const { app, id, testsAfter } = await withSchedule()
  expect(await app.health.retests.schedules(workspace)).toEqual({ [id]: 2 })
  expect([await testsAfter(119), await testsAfter(1), await testsAfter(1)]).toEqual([0, 1, 1])
  await app.models.disable(workspace, { id })
  expect(await testsAfter(500)).toBe(1)
  await app.models.enable(workspace, { id })
  expect(await testsAfter(0)).toBe(2)
  await app.health.retests.schedule(workspace, { id }, null)
  expect(await testsAfter(500)).toBe(2)
  expect(await app.health.alerts(workspace)).toEqual([])
  for (const hours of [0, 1.5, -1, 8761, NaN]) {
    await expect(app.health.retests.schedule(workspace, { id }, hours)).rejects.toMatchObject({ code: 'INPUT_INVALID' })
  }
})

test('a failure alerts once until a test passes, and leaves the model in service', async () => {
  const { app, server, id, testsAfter } = await withSchedule()
  server.respond(() => REFUSAL)
  await testsAfter(120)
  expect(await testsAfter(120)).toBe(2)
  const alerts = await app.health.alerts(workspace)
  expect(alerts).toMatchObject([
    { kind: 'retest_failed', model_name: RESPONSES, error_code: 'MODEL_AUTHENTICATION_FAILED' },
  ])
  expect(await app.models.get(workspace, { id })).toMatchObject({
    trust_status: 'verified',
    in_service: true,
    is_default: true,
  })
  await app.health.dismiss(workspace, [alerts[0]!.id])
  server.clear()
  await app.verifier.verify(workspace, { id })
  server.respond(() => REFUSAL)
  await testsAfter(120)
  expect(await app.health.alerts(workspace)).toHaveLength(1)
})

test('of two processes one runs it, and the one with a desktop notifies', async () => {
  const { app, server, id, openAnother, startRivals } = await withSchedule()
  await app.settings.update({ language: 'zh-CN' })
  const notify = vi.fn()
  const desktop = await openAnother({ notify })
  desktop.watchStore()
  const compete = await startRivals()
  server.respond(() => REFUSAL)
  pass(120)
  await compete()
  expect(await app.fleet.history(workspace, { id })).toHaveLength(2)
  await expect.poll(() => notify.mock.calls).toMatchObject([[{ kind: 'retest_failed' }, { language: 'zh-CN' }]])
})

test('while one is under way no other begins, and closing stops it without an alert', async () => {
  const { app, server, openAnother, addInService } = await withSchedule()
  const second = await addInService(modelAt(server, RESPONSES, { name: 'second' }))
  await app.health.retests.schedule(workspace, { id: second.id }, 2)
  server.clear()
  server.respond(() => ({ end: 'hang' }))
  pass(120)
  const other = await openAnother()
  other.health.start()
  await server.received(0)
  await app.health.retests.runDue(signal)
  await other.health.close()
  expect(server.requests).toHaveLength(1)
  expect(await app.health.alerts(workspace)).toEqual([])
})
