import { expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { aCall } from '#main/activity/testing/calls.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'

test('removing a workspace says what goes with it, and needs --force only for models', async () => {
  await using server = await startContractServer()
  await using bay = await openTestApp()
  const { workspaces, models, routes, tokens, callLog } = bay.app
  for (const name of ['team', 'spare']) {
    await workspaces.create(name)
    await tokens.create(name, { name: `${name}-editor` })
  }
  await models.create('team', modelAt(server, 'openai_responses', { name: 'theirs' }))
  await routes.save('team', { name: 'fast', members: ['theirs'] })
  const request = { started_at: Date.now() - 1000 }
  for (const tenant_id of ['team', 'team', 'default']) callLog.record(aCall([request, request], { tenant_id }))
  await callLog.flush()
  const remove = (...args: string[]) => runBuiltCli(['workspace', 'remove', ...args], bay.env)

  const refused = await remove('team')
  expect(refused.stderr).toContain('routes (1), access tokens (1), conversations (0) and logged calls (2)')
  const contents = { models: 1, routes: ['fast'], tokens: ['team-editor'], suites: [], conversations: 0, calls: 2 }
  expect((await remove('team', '--force', '--json')).json()).toEqual({ name: 'team', ...contents })
  expect(await remove('spare')).toMatchObject({
    status: 0,
    stdout: 'The workspace spare is deleted.\nDeleted with it:\n  Access tokens, which no longer work: spare-editor\n',
  })
})
