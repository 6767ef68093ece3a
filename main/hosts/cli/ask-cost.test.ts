import { expect, test } from 'vitest'
import { MODEL_ID, PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { userMessage } from '#shared/neutral.ts'

const user_facts = { price: { input: 1, output: 1000 } }

test('ask and embed say what they cost', async ({ onTestFinished }) => {
  const server = await startContractServer()
  onTestFinished(() => server.close())
  await using bay = await openTestApp()
  const json = async (...args: string[]) => (await runBuiltCli([...args, '--json'], bay.env)).json()
  for (const protocol of PROTOCOL_IDS) {
    const { id } = await bay.addInService(modelAt(server, protocol, { user_facts }))
    const reply = await bay.app.client.streamText(
      { workspace: 'default', model: { id } },
      { messages: [userMessage('Hi')] },
    )
    expect(reply.reported_model).toBe(MODEL_ID)
  }
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'e', kind: 'embedding', user_facts }))

  server.script({ answer: { text: 'No JSON' } }, { answer: { text: '{}' } })
  const repaired = { cost_usd: 0.014022, cost_estimated: false, latency_ms: expect.any(Number), ttft_ms: null }
  expect(await json('ask', '--object', 'Hi')).toMatchObject({ ...repaired, reported_model: MODEL_ID })
  server.script({ answer: { text: 'Hi', usage: null } })
  expect(await json('ask', '--stream', 'Hi')).toMatchObject({
    cost_usd: 0.001005,
    cost_estimated: true,
    usage: { input_tokens: null, output_tokens: null },
    ttft_ms: expect.any(Number),
  })
  expect(await json('embed', '-m', 'e', 'a', 'b')).toMatchObject({ cost_usd: 0.000002 })
})

test("--price-multiplier scales a listed price, and not the user's own", async ({ onTestFinished }) => {
  const server = await startContractServer()
  onTestFinished(() => server.close())
  await using bay = await openTestApp()
  const { provider } = await bay.addInService(
    modelAt(server, 'openai_chat_completions', { name: 'listed', model: 'gpt-4o' }),
  )
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'own', user_facts }))
  const costOf = async (name: string) =>
    (await runBuiltCli(['ask', '-m', name, 'Hi', '--json'], bay.env)).json().cost_usd
  const [listed, own] = [await costOf('listed'), await costOf('own')]
  expect(listed).toBeGreaterThan(0)

  await runBuiltCli(['provider', 'edit', provider, '--price-multiplier', '4'], bay.env)
  expect([await costOf('listed'), await costOf('own')]).toEqual([expect.closeTo(listed * 4, 9), own])
})
