// One token's budget, spent through real processes.
import { expect, onTestFinished, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'

const CALL_USD = 7

async function setUp(calls: number) {
  const [bay, server] = await Promise.all([openTestApp(), startContractServer()])
  onTestFinished(() => bay.close().then(() => server.close()))
  await bay.addInService(
    modelAt(server, 'openai_chat_completions', { user_facts: { price: { input: 0, output: 1_000_000 } } }),
  )
  const { token } = await bay.app.tokens.create(workspace, { name: 'agent', budget: calls * CALL_USD, per: 'total' })
  server.clear()
  async function serve(env = {}) {
    const { child, firstLine, ended } = startCli(['serve', '--json', '--port', '0', '--gateway-port', '0'], {
      ...bay.env,
      ...env,
    })
    const { gateway_url } = JSON.parse(await firstLine)
    return {
      kill: () => child.kill('SIGKILL') && ended,
      async call(this: void) {
        const response = await fetch(`${gateway_url}/v1/chat/completions`, {
          method: 'POST',
          headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
          body: JSON.stringify({ model: 'default', messages: [{ role: 'user', content: 'Hi' }] }),
        })
        await response.text()
        return response.status
      },
    }
  }
  return { ...bay, server, serve }
}

test('three processes overshoot by no more than their calls in flight', { timeout: 60_000 }, async () => {
  const { app, server, serve } = await setUp(60)
  const gateways = await Promise.all([serve(), serve(), serve()])
  const callers = [...gateways, ...gateways]
  await Promise.all(
    callers.map(async ({ call }) => {
      while ((await call()) === 200);
    }),
  )
  const made = server.requests.length
  expect(made).toBeGreaterThanOrEqual(60)
  expect(made).toBeLessThan(60 + callers.length)
  expect((await app.tokens.list(workspace))[0]?.spend?.total.cost_usd).toBe(made * CALL_USD)
  await expect.poll(() => app.health.alerts(workspace)).toHaveLength(1)

  // With one call at a time there is no overshoot at all, and an edit holds everywhere at once.
  for (const [turn, { call }] of callers.entries()) {
    await app.tokens.edit(workspace, 'agent', { budget: (made + turn + 1) * CALL_USD })
    expect([await call(), await gateways[(turn + 1) % 3]!.call()]).toEqual([200, 402])
  }
})

test('neither a SIGKILL, an earlier date nor a restore refills a budget', { timeout: 60_000 }, async () => {
  const { app, env, serve } = await setUp(1)
  await app.tokens.edit(workspace, 'agent', { per: 'day' })
  const { path } = await app.backups.create()
  // These zones are 25 hours apart, so the second is always at an earlier date.
  const first = await serve({ TZ: 'Pacific/Kiritimati' })
  expect(await first.call()).toBe(200)
  await first.kill()
  const second = await serve({ TZ: 'Pacific/Pago_Pago' })
  expect(await second.call()).toBe(402)
  expect((await runBuiltCli(['restore', path], env)).status).toBe(0)
  expect(await second.call()).toBe(402)
})
