import { expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'

test('ask says that a route failed over, and leads from a failure to its call', async () => {
  await using server = await startContractServer()
  await using bay = await openTestApp()
  const members = ['first', 'second']
  for (const name of members) await bay.addInService(modelAt(server, 'openai_chat_completions', { name }))
  await bay.app.routes.set('default', { name: 'sturdy', members })
  const ask = (...flags: string[]) => runBuiltCli(['ask', '-m', 'sturdy', 'Hi', ...flags], bay.env)

  server.script({ error: { status: 500 } })
  expect((await ask('--json')).json()).toMatchObject({
    model_name: 'second',
    failed_over: [{ model_name: 'first', error_code: 'MODEL_UPSTREAM_ERROR' }],
  })

  server.script({ error: { status: 500 } }, { error: { status: 400, message: 'The quay is closed' } })
  const { stderr } = await ask()
  expect(stderr).toContain('The route failed over from first to second.')
  const call_id = /modelbay calls show (\S+)/.exec(stderr)![1]!
  const { requests } = await bay.app.activity.call({ workspace: 'default', call_id })
  expect(requests.at(-1)?.endpoint_said).toContain('The quay is closed')
})
