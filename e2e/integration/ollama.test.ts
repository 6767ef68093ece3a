import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { faultsIn, findingsOf } from '#e2e/support/findings.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { OLLAMA, OLLAMA_WINDOW, type Ollama, startOllama } from '#e2e/support/ollama.ts'
import { userMessage } from '#shared/neutral.ts'

/** What Ollama really accepts and ignores. It drops the system prompt of a model with no template, such as ours. */
const IGNORED = {
  openai_chat_completions: ['system'],
  openai_responses: ['system'],
  anthropic_messages: ['system', 'schema', 'pdf'],
}

if (!OLLAMA) process.stderr.write('Ollama is not tested: put ollama on PATH, or name it in OLLAMA.\n')

describe.skipIf(!OLLAMA)('the real Ollama', () => {
  let ollama: Ollama
  beforeAll(async () => {
    ollama = await startOllama(OLLAMA!)
  }, 60_000)
  afterAll(() => ollama.close())

  it.each([
    ['openai_chat_completions', '/v1'],
    ['openai_responses', '/v1'],
    ['anthropic_messages', ''],
  ])(
    'is found to cut prompts on %s, with no false fault',
    async (api_protocol, path) => {
      await using core = await openTestApp()
      const address = { api_protocol, base_url: ollama.origin + path, model: ollama.model, no_key: true }
      const { context, ...others } = await findingsOf(core, await core.addInService({ name: 'ollama', ...address }))
      expect(context).toMatchObject({ verdict: 'fault', measured: OLLAMA_WINDOW, sentence: { key: 'cuts' } })
      expect(IGNORED[api_protocol]).toEqual(expect.arrayContaining(faultsIn(others)))

      const messages = [userMessage('The ferry leaves at nine. '.repeat(1000))]
      await expect(core.app.client.generateText({ workspace: 'default' }, { messages })).rejects.toMatchObject({
        details: { reason: 'would_be_cut' },
      })
    },
    120_000,
  )
})
