import { expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { userMessage } from '#shared/neutral.ts'

test('health, alerts and audit tell what another process saw', async ({ onTestFinished }) => {
  const server = await startContractServer()
  onTestFinished(() => server.close())
  await using bay = await openTestApp()
  const run = (...args: string[]) => runBuiltCli(args, bay.env)
  for (const name of ['work', 'idle']) await bay.addInService(modelAt(server, 'openai_chat_completions', { name }))
  server.respond(() => ({ error: { status: 401, message: 'No.' } }))
  for (let n = 0; n < 3; n++) {
    const asking = bay.app.client.streamText(
      { workspace: 'default', model: { name: 'work' } },
      { messages: [userMessage('Hi')] },
    )
    await expect(asking).rejects.toMatchObject({ code: 'MODEL_AUTHENTICATION_FAILED' })
  }
  await bay.app.callLog.flush()

  const sentence = /work has failed 3 of its last 3 calls since .*: the API key was refused\.\s+Replace the API key\./
  expect((await run('alerts', '--dismiss')).stdout).toMatch(sentence)
  expect((await run('alerts', '--json')).json()).toEqual({ alerts: [], paused: [], elsewhere: [] })
  const { stdout } = await run('health')
  expect(stdout).toMatch(sentence)
  expect(stdout).toMatch(/idle +unknown/)
  await run('schedule', 'work', '24')
  expect((await run('audit')).stdout).toMatch(/Command line +Model +work +Edited +Hours between retests: not set → 24/)
})
