import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'

async function setUp() {
  const [bay, server] = await Promise.all([openTestApp(), startContractServer()])
  onTestFinished(() => bay.close().then(() => server.close()))
  const user_facts = { price: { input: 0, output: 100_000 }, context_window: 131_072, max_output: 131_072 }
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'priced', user_facts }))
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'no, price' }))
  return bay
}

test('a token is given limits, edited and listed, and each change is audited', { timeout: 30_000 }, async () => {
  const { app, env } = await setUp()
  const token = (...args: string[]) => runBuiltCli(['token', ...args], env)
  const limits = [
    '--budget',
    '5',
    '--per',
    'month',
    '--models',
    'priced',
    '--models',
    'no, price',
    '--expires',
    '2999-01-31',
  ]
  await token('create', 'agent', ...limits)
  expect((await token('edit', 'agent', '--budget', '7.5', '--fallback', 'priced')).stdout).toMatch(
    /agent +\$0\.00 this month +\$7\.50 a month +priced, no, price +2999-01-31 23:59 +priced/,
  )
  const refused = await token('edit', 'agent', '--json', '--unset', 'models', '--budget', '-1')
  expect([refused.status, refused.json().error.field]).toEqual([1, 'budget'])
  const cleared = await token('edit', 'agent', '--json', '--unset', 'budget,expires')
  expect(cleared.json()).toMatchObject({
    budget: null,
    expires_at: null,
    fallback: 'priced',
    models: ['priced', 'no, price'],
  })
  const [second, first] = await app.health.audit('default')
  expect(first?.changes).toContainEqual({ field: 'budget_usd', from: 5, to: 7.5 })
  expect(second?.changes.map(({ field }) => field)).toEqual(['budget_usd', 'per', 'expires_at'])
  for (const [field, settings] of Object.entries({ per: { per: 'day' }, models: { models: ['priced', 'nobody'] } })) {
    await expect(app.tokens.edit('default', 'agent', settings)).rejects.toMatchObject({ details: { field } })
  }
})

describe.skipIf(process.platform === 'win32')('modelbay run', { timeout: 30_000 }, () => {
  /** The agent calls each model that follows `--`, and prints the statuses and the limits that it was given. */
  async function withAgent() {
    const { env, home } = await setUp()
    const PATH = join(home, 'bin')
    await mkdir(PATH)
    const script = `(async () => {
      const { env, argv } = process, statuses = []
      for (const model of argv.slice(4)) {
        const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] })
        const headers = { authorization: 'Bearer ' + env.MODELBAY_TOKEN, 'content-type': 'application/json' }
        statuses.push((await fetch(env.ANTHROPIC_BASE_URL + '/v1/chat/completions', { method: 'POST', headers, body })).status)
      }
      console.log(JSON.stringify({ statuses, limits: [env.CLAUDE_CODE_MAX_CONTEXT_TOKENS, env.CLAUDE_CODE_MAX_OUTPUT_TOKENS] }))
    })()`
    await writeFile(join(PATH, 'claude'), `#!${process.execPath}\n${script}`, { mode: 0o700 })
    return (args: string[], more = {}) => runBuiltCli(['run', 'claude', ...args], { ...env, PATH, ...more })
  }

  test('keeps a budget, gives the known limits, and says what the run cost', async () => {
    const run = await withAgent()
    const capped = await run(['--budget', '1', '--', 'helper', 'no, price', 'priced', 'priced'])
    expect(capped.json()).toEqual({ statuses: [200, 402, 200, 402], limits: ['131072', '43690'] })
    expect(capped.stderr).toBe(
      'Modelbay: this run cost $1.40 of its $1.00 budget, in 2 requests. The budget is spent.\n',
    )
    const mixed = await run(['--context-window', '9000', '--', 'priced', 'no, price'], {
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: '500',
    })
    expect(mixed.json().limits).toEqual(['9000', '500'])
    expect(mixed.stderr).toContain('cost $0.70, in 2 requests. That leaves out 1 request of unknown cost.')
  })

  test('never shows an unknown cost as zero, and starts no agent whose budget cannot be kept', async () => {
    const run = await withAgent()
    expect((await run([])).stderr).toBe('')
    expect((await run(['--', 'no, price'])).stderr).toContain('is unknown')
    const refused = await run(['-m', 'no, price', '--budget', '5'])
    expect(refused).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('--price input=') })
  })
})
