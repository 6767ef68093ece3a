import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PROTOCOL_IDS, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { loggedRequests } from '#main/activity/testing/logged-requests.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { userMessage } from '#shared/neutral.ts'

const [CHAT, , MESSAGES] = PROTOCOL_IDS
const BUSY = { error: { status: 503 }, headers: { 'retry-after': '0' } }

test("several processes' totals match the server's count, with retries, failures and cancellations told apart", async () => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  await core.addInService(modelAt(server, CHAT, { base_url: `${server.baseUrl(CHAT)}?zone=private-zone` }))
  server.clear()
  const asked = (word) => server.requests.filter(({ body }) => JSON.stringify(body).includes(word)).length
  server.respond(({ body }) => {
    const prompt = body.messages[0].content
    if (prompt === 'private-broken' || (prompt === 'private-flaky' && asked(prompt) === 1)) return BUSY
    if (prompt === 'private-slow') return { end: 'hang' }
    return prompt === 'private-unmetered' ? { answer: { text: 'Hi', usage: null } } : undefined
  })

  const stop = new AbortController()
  const ask = (text, options?) =>
    core.app.client.generateText({ workspace: 'default' }, { messages: [userMessage(text)] }, options).catch(() => {})
  const slow = ask('private-slow', { signal: stop.signal })
  await server.received(0)
  const prompts = ['private-fine', 'private-flaky', 'private-broken', 'private-unmetered']
  await Promise.all([...prompts.map((prompt) => runBuiltCli(['ask', prompt], core.env)), ask('private-fine'), ask(' ')])
  stop.abort()
  await slow
  await core.app.callLog.flush()

  const totals = JSON.parse((await runBuiltCli(['stats', '--purpose', 'command', '--json'], core.env)).stdout)
  expect(server.requests).toHaveLength(9)
  expect(totals).toMatchObject({
    calls: 7,
    requests: 9,
    failed: 2,
    cancelled: 1,
    input_tokens: 33,
    output_tokens: 21,
    cache_write_tokens: null,
  })
  const logFiles = readdirSync(core.home).filter((name) => name.startsWith('modelbay.'))
  const stored = logFiles.map((name) => readFileSync(join(core.home, name), 'latin1')).join('')
  for (const secret of [...prompts, TEST_KEY, '/chat/completions']) expect(stored).not.toContain(secret)
})

test('probes and each member of a route are logged under their own model', async () => {
  await using server = await startContractServer()
  await using core = await openTestApp()
  for (const protocol of [CHAT, MESSAGES]) await core.addInService(modelAt(server, protocol))
  await core.app.routes.set('default', { name: 'main', members: [CHAT, MESSAGES] })
  server.script(BUSY)
  await core.app.client.streamText(
    { workspace: 'default', model: { name: 'main' }, purpose: 'playground' },
    { messages: [userMessage('Hi')] },
  )
  const log = (purpose) => loggedRequests(core.app, { workspace: 'default', period_ms: 3_600_000, purpose })
  expect(await log('verification')).toHaveLength(6)
  expect(await log('playground')).toMatchObject([
    {
      attempt: 2,
      request_kind: 'anthropic.messages',
      outcome: 'ok',
      stop_reason: 'stop',
      ttft_ms: expect.any(Number),
      input_tokens: 11,
    },
    {
      attempt: 1,
      request_kind: 'chat.completions',
      outcome: 'failed',
      status: 503,
      ttft_ms: null,
      input_tokens: null,
      endpoint_host: new URL(server.origin).host,
    },
  ])
})
