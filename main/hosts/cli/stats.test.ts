import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { aCall, RATE_LIMITED } from '#main/activity/testing/calls.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'

test('stats prints and exports what another process logged, and refuses bad flags', async () => {
  await using bay = await openTestApp()
  bay.app.callLog.record(aCall([RATE_LIMITED, { input_tokens: 7 }]))
  bay.app.callLog.record(aCall([{ ...RATE_LIMITED, model_name: 'b' }], { purpose: 'command' }))
  await bay.app.callLog.flush()
  const stats = (...flags: string[]) => runBuiltCli(['stats', ...flags], bay.env)
  const json = async (...flags: string[]) => (await stats('--json', ...flags)).json()

  const figures = { calls: 1, failed: 0, requests: 2, input_tokens: 7, output_tokens: null }
  expect(await json('--since', '1h', '-m', 'a')).toMatchObject({ ...figures, rolling: { '5m': figures } })
  expect((await stats()).stdout).toMatch(/^Success rate +50% /m)
  const path = join(scratchFolder(), 'calls.csv')
  await writeFile(path, 'started_at,my notes')
  expect(await json('--csv', path)).toMatchObject({ error: { reason: 'file_not_an_export' } })
  expect(await json('--csv', path, '--force')).toEqual({ path, rows: 3 })
  expect(await json('--purpose', 'command', '--csv', path)).toEqual({ path, rows: 1 })
  expect(await stats('--since', '1')).toMatchObject({ status: 2 })
  expect(await stats('--purpose', 'fun')).toMatchObject({ status: 2, stderr: expect.stringContaining('gateway') })
})

test('stats gives cost in dollars to programs and in the display currency to people', async () => {
  await using bay = await openTestApp()
  await bay.app.settings.update({ currency: 'EUR', currency_rate: 0.5 })
  bay.app.callLog.record(
    aCall(
      [
        { provider: 'p', cost_usd: 1 },
        { provider: 'q', cost_usd: 4, estimated: true },
      ],
      { token: 'agent' },
    ),
  )
  bay.app.callLog.record(aCall([{ provider: 'q' }], { purpose: 'command' }))
  await bay.app.callLog.flush()
  const stats = (...flags: string[]) => runBuiltCli(['stats', ...flags], bay.env)

  expect((await stats('--json', '--by', 'token', '--provider', 'q')).json()).toMatchObject([
    { key: 'agent', cost_usd: 4, calls: 1 },
    { key: null, cost_usd: null, unpriced_requests: 1 },
  ])
  expect((await stats('--by', 'token')).stdout).toMatch(/^agent +~€2.50 +2 +0 .*\n\(no token\) +unknown +1 +1 /m)
  expect((await stats()).stdout).toMatch(/^Cost +€2.50 /m)
  expect(await stats('--by', 'colour')).toMatchObject({ status: 2, stderr: expect.stringContaining('provider') })
  expect(await stats('--by', 'day', '--csv', 'calls.csv')).toMatchObject({ status: 2 })
})
