import { expect, test } from 'vitest'
import { aCall } from '#main/activity/testing/calls.ts'
import type { App } from '#main/app.ts'
import { openHealthApp, pass, workspace } from './testing/health-app.ts'

async function fail(
  { callLog }: App,
  place: { tenant_id: string; api_protocol: string; endpoint_host: string },
  error_code = 'MODEL_TIMEOUT',
) {
  const { tenant_id, ...endpoint } = place
  const request = { ...endpoint, outcome: 'failed', error_code } as const
  for (let n = 0; n < 100; n++) callLog.record(aCall([request], { tenant_id }))
  await callLog.flush()
  pass(1)
}

test('two processes share the rounds, so that a pause takes five minutes and is told once', async () => {
  const { app, place, startRivals } = await openHealthApp()
  const compete = await startRivals()
  const kindsAfter = async (minutes: number) => {
    pass(minutes)
    await compete()
    return (await app.health.alerts(workspace)).map(({ kind }) => kind)
  }
  await fail(app, { ...place, tenant_id: 'deleted' })
  await fail(app, place)
  expect(await kindsAfter(0)).toEqual(['warning'])
  pass(1)
  await fail(app, place)
  expect(await kindsAfter(2.99)).toEqual(['warning'])
  expect(await kindsAfter(0.01)).toEqual(['paused', 'warning'])
  const resumable_at = new Date(Date.now() + 3_600_000).toISOString()
  expect(await app.health.guard.rollouts(workspace)).toMatchObject([{ samples: 200, resumable_at }])

  pass(59)
  await expect(app.health.guard.resume(place)).rejects.toMatchObject({ details: { params: { minutes: 1 } } })
  pass(1)
  expect(await app.health.guard.resume(place)).toMatchObject({ paused_at: null })
  await expect(app.health.guard.resume(place)).rejects.toMatchObject({ details: { reason: 'rollout_not_paused' } })
  expect(await app.health.audit(workspace)).toMatchObject([
    { action: 'resumed', source: 'command_line' },
    { action: 'paused', source: 'guard' },
  ])
  expect(await app.health.alerts(workspace)).toEqual([])
})

test('resuming first judges the calls that no process was up to see', async () => {
  const { app, place, pause } = await openHealthApp()
  await pause()
  pass(120)
  await fail(app, place)
  await expect(app.health.guard.resume(place)).rejects.toMatchObject({ details: { params: { minutes: 60 } } })
})

test('failures that one round has judged do not pause in the next', async () => {
  const { app, place } = await openHealthApp()
  await fail(app, place)
  for (const round of [1, 2, 3]) {
    await app.health.guard.judgeIfDue()
    expect(await app.health.guard.rollouts(workspace), `round ${round}`).toMatchObject([
      { samples: 100, paused_at: null },
    ])
    pass(5)
  }
})

test.each(['MODEL_CONTEXT_TOO_LONG', 'MODEL_INVALID_REQUEST', 'MODEL_CONTENT_BLOCKED', 'MODEL_OUTPUT_TRUNCATED'])(
  "%s is the caller's error, and does not count against a host",
  async (code) => {
    const { app, place } = await openHealthApp()
    for (let round = 0; round < 2; round++) {
      await fail(app, place, code)
      await app.health.guard.judgeIfDue()
      pass(5)
    }
    expect(await app.health.alerts(workspace)).toEqual([])
  },
)
