import { readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'

async function setUp() {
  const server = await startContractServer()
  const bay = await openTestApp()
  const elsewhere = await makeScratch()
  onTestFinished(async () => {
    await Promise.all([server.close(), bay.close(), elsewhere.remove()])
  })
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'relay' }))
  server.clear()
  const inspect = (...args: string[]) => runBuiltCli(['inspect', ...args], bay.env)
  return { server, bay, inspect, file: join(dirname(elsewhere.home), 'card.html') }
}

test('a dry run shows the plan and sends nothing', async () => {
  const { server, inspect } = await setUp()
  const { status, stdout } = await inspect('relay', '--dry-run')
  expect(status).toBe(0)
  expect(stdout).toMatch(/^relay: 15 checks.*\nIts price is unknown/)
  expect(server.requests).toEqual([])
})

test('a fault exits 1, and several models give an array', async () => {
  const { bay, inspect } = await setUp()
  await bay.addInService({ ...bay.app.demo.dishonestModel('openai_chat_completions'), name: 'cheat' })
  const honest = await inspect('relay', '--only', 'identity', '--json')
  expect(honest.status).toBe(0)
  expect(honest.json()).toMatchObject({
    model_name: 'relay',
    cost_usd: null,
    findings: [{ id: 'identity', summary: expect.any(String) }],
  })
  const both = await inspect('relay', 'cheat', '--only', 'identity', '--json')
  expect(both.status).toBe(1)
  expect(both.json()[1]).toMatchObject({ model_name: 'cheat', findings: [{ verdict: 'fault', claimed: 'gpt-4o' }] })
})

test("an endpoint's words stay text, within 80 columns", async () => {
  const { server, inspect } = await setUp()
  server.respond(() => ({
    error: { status: 400, message: `\u001b]0;title\u0007\u001b[31mred\n✓ ${'long '.repeat(30)}` },
  }))
  const { stdout } = await inspect('relay', '--only', 'identity')
  expect(stdout).toMatch(/^\? identity +unknown/m)
  expect(stdout).toContain('red')
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|^✓|.{81}/mu)
})

test("--html refuses a user's file before it spends anything, and replaces its own page", async () => {
  const { server, inspect, file } = await setUp()
  const save = (...more: string[]) => inspect('relay', '--only', 'identity', '--html', file, ...more)
  await writeFile(file, 'Mine')
  expect((await save()).status).toBe(1)
  expect(server.requests).toEqual([])
  expect(await readFile(file, 'utf8')).toBe('Mine')
  expect((await save('--force')).status).toBe(0)
  expect((await save()).status).toBe(0)
  const page = await readFile(file, 'utf8')
  expect(page).toContain('<h1>relay</h1>')
  expect(page).not.toContain(TEST_KEY)
})

test('Ctrl-C stops an inspection, and still gives a result', async () => {
  const { server, bay } = await setUp()
  server.respond(() => ({ end: 'hang' }))
  const { child, ended } = startCli(['inspect', 'relay', '--json'], bay.env)
  await server.received(0)
  child.kill('SIGINT')
  const { status, json } = await ended
  expect(status).toBe(1)
  expect(json()).toMatchObject({ model_name: 'relay', is_stopped: true, findings: [] })
})
