import { expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { aCall, RATE_LIMITED } from '#main/activity/testing/calls.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'
import { describeCall } from './describe-calls.ts'

const HOSTILE = 'gpt\u001b]0;title\u0007\u009b2J\nOutcome  ok'
const refusal = () =>
  aCall([], {
    outcome: 'failed',
    error_code: 'MODEL_CONFIG_NOT_FOUND',
    token: 'editor',
    asked_for: HOSTILE,
    repeats: 40,
  })
const failover = () =>
  aCall([RATE_LIMITED, { model_name: 'b', key_position: 2, cost_usd: 0.5 }], { route: 'main', route_id: 'r' })

test('calls lists and explains what another process logged, and quoted text stays text', async () => {
  await using bay = await openTestApp()
  for (const call of [failover(), refusal()]) bay.app.callLog.record(call)
  await bay.app.callLog.flush()
  const calls = (...words) => runBuiltCli(['calls', ...words], bay.env)

  const { stdout } = await calls()
  expect(stdout).toMatch(/ 3 +failed +"gpt.*" +editor +- +- +MODEL_CONFIG_NOT_FOUND, 40 times\n/)
  expect(stdout).toMatch(/ 1 +ok +main → b .*\$0.50 +failed over from a \(MODEL_RATE_LIMITED\)\n/)
  expect((await calls('--failed', '--json')).json()).toMatchObject([{ asked_for: HOSTILE, requests: 0 }])
  expect((await calls('--limit', '1')).stderr).toContain('newest 1')
  expect((await calls('show', '1')).stdout).toMatch(/^1\. a: failed, HTTP 429.*^2\. b: ok\n.*key 2/ms)
  const shown = (await calls('show', '3')).stdout
  expect(shown).toContain('Nothing was sent')
  expect(stdout + shown).not.toMatch(/[^\P{Cc}\n]|^Outcome +ok/mu)
  expect((await calls('show', '9', '--json')).json()).toMatchObject({ error: { code: 'CALL_NOT_FOUND' } })

  const call = await bay.app.activity.call({ workspace: 'default', call_id: '1' })
  call.requests[0].endpoint_said = HOSTILE
  expect(describeCall(call, String)).toMatch(/said:\n {3}> gpt\n {3}> Outcome {2}ok\n/)
})

test.each(['--limit 0', '--code NOPE', '--outcome good', '--from 2026-02-30', '--from 2026-02-02 --to 2026-02-01'])(
  'calls refuses %s',
  async (flags) => {
    await using bay = await openTestApp()
    expect(await runBuiltCli(['calls', ...flags.split(' ')], bay.env)).toMatchObject({ status: 2 })
  },
)

test('calls --follow prints a line for each call of another process', async () => {
  await using bay = await openTestApp()
  const { child, printed, ended } = startCli(['calls', '--follow', '--failed', '--json'], bay.env)
  await expect.poll(() => printed.stderr, { timeout: 20_000 }).toContain('Waiting')
  for (const call of [failover(), refusal()]) bay.app.callLog.record(call)
  await bay.app.callLog.flush()
  await expect.poll(() => printed.stdout, { timeout: 20_000 }).toContain('\n')
  child.kill('SIGINT')
  expect((await ended).json()).toMatchObject({ token: 'editor' })
})
