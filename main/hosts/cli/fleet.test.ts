import { afterEach, beforeEach, expect, test } from 'vitest'
import {
  type ContractServer,
  MODEL_ID,
  MODEL_IDS,
  startContractServer,
  TEST_KEY,
} from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'

let server: ContractServer
let core: TestApp

beforeEach(async () => {
  server = await startContractServer()
  core = await openTestApp()
  await core.addInService(modelAt(server, 'openai_chat_completions', { name: 'a' }))
})

afterEach(() => Promise.all([server.close(), core.close()]))

const modelbay = (line: string) => runBuiltCli(line.split(' '), core.env)
const printed = async (line: string) => (await modelbay(line)).stdout

test('copies models, finds them and changes several at once', async () => {
  const others = MODEL_IDS.filter((id) => id !== MODEL_ID)
  expect((await modelbay('add-from a --all --json')).json()).toHaveLength(others.length)
  expect((await modelbay('add-from a')).status).toBe(2)
  await modelbay('add-from a zed-10 zed-9')
  expect(await printed('list --search ZED --sort model')).toMatch(/^NAME.*\nzed-9 .*\nzed-10 .*\n$/)
  const enabled = await modelbay('enable a zed-9 --json')
  expect([enabled.status, enabled.json()]).toMatchObject([1, { done: 1, refused: [{ name: 'zed-9' }] }])
  expect(await printed('remove zed-9 zed-10')).toBe('2 models are deleted.\n')
})

test('shows each key of a pool with its result, and removes the bad one', async () => {
  await modelbay('duplicate a pool')
  await core.app.models.edit('default', { name: 'pool' }, { add_keys: [`${TEST_KEY}-typo`] })
  await core.app.verifier.verify('default', { name: 'pool' })
  expect(await printed('key list pool')).toMatch(/\n1 +••••6789 +✓ passed.* a\n2 +••••typo +✗ failed/)
  expect(await printed('show pool')).toMatch(/Test step text, key 2 +✗ failed/)
  expect(await printed('key remove pool 2')).not.toContain('✗')
  expect(await printed('history pool')).toMatch(/text, key 2 +✗ failed/)
})

test('manages routes and workspaces', async () => {
  await modelbay('duplicate a')
  expect(await printed('route set main a-2 a')).toMatch(/main +in service +a-2 \(skipped\) → a\n/)
  await modelbay('workspace create work')
  expect(await printed('route list --workspace work --json')).toBe('[]\n')
  expect(await printed('workspace list')).toMatch(/default +2\nwork +0\n/)
  expect(await printed('workspace remove work')).toContain('deleted')
  expect(await printed('route remove main')).toContain('deleted')
})

test('says on standard error what depended on a model or route that is gone or out of service', async () => {
  const { routes, tokens } = core.app
  for (const name of ['b', 'c']) await core.addInService(modelAt(server, 'openai_chat_completions', { name }))
  await routes.set('default', { name: 'solo', members: ['a'] })
  await routes.set('default', { name: 'trio', members: ['a', 'b', 'c'] })
  for (const fallback of ['a', 'solo', 'trio']) await tokens.create('default', { name: `to-${fallback}`, fallback })

  const removed = await modelbay('remove a --json')
  expect([removed.status, removed.json()]).toMatchObject([0, { name: 'a' }])
  expect(removed.stderr).toMatch(/^Without a .*\n.*fail: solo\.\n.*fail: to-a, to-solo\.\n.*members: trio\.\n$/)
  expect((await modelbay('list')).stderr).toContain('There is no default model.')
  expect((await modelbay('edit b --name d')).stderr).toBe('')
  expect((await modelbay('disable d c')).stderr).toMatch(/fail: trio\.\n.*fail: to-trio\.\n$/)
  expect((await modelbay('disable d c')).stderr).toBe('')
  await modelbay('enable c')
  expect((await modelbay('edit c --model other')).stderr).toContain('fail: trio.')
  expect((await modelbay('route remove trio')).stderr).toMatch(/^These access tokens.*: to-trio\.\n$/)
})

test('a test of several models says which one it made the default', async () => {
  await modelbay('add-from a b c')
  await modelbay('remove a')
  expect(await printed('verify --all --activate')).toMatch(/2 passed\.\nb is in service, as the default\.\n$/)
  expect(await printed('verify --all --activate')).not.toContain('default')
})
