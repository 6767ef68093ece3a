import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { LLAMA_SERVER, type LlamaServer, startLlamaServer } from '#e2e/support/llama-server.ts'
import { textOf, userMessage } from '#shared/neutral.ts'

const workspace = 'default'
const SKIPPED = 'llama.cpp is not tested: put llama-server on PATH, or name it in LLAMA_SERVER.'
if (!LLAMA_SERVER) process.stderr.write(`${SKIPPED}\n`)

describe.skipIf(!LLAMA_SERVER)("llama.cpp's real server", () => {
  let llama: LlamaServer
  beforeAll(async () => {
    llama = await startLlamaServer(LLAMA_SERVER!)
  }, 60_000)
  afterAll(() => llama.close())

  describe.each([
    ['openai_chat_completions', '/v1'],
    ['openai_responses', '/v1'],
    ['anthropic_messages', ''],
  ])('on %s', (api_protocol, path) => {
    const modelWith = (key: string) => ({
      name: 'llama',
      api_protocol,
      base_url: llama.origin + path,
      model: llama.model,
      keys: [key],
    })

    it('passes verification, then answers plainly and as a stream', async () => {
      await using core = await openTestApp()
      expect(await core.addInService(modelWith(llama.key))).toMatchObject({ trust_status: 'verified' })
      for (const method of ['streamText', 'generateText'] as const) {
        const reply = await core.app.client[method]({ workspace }, { messages: [userMessage('Hi')] })
        expect(textOf(reply.content)).toBe('{"ok":true}')
        expect(reply.stop_reason).toBe('stop')
        expect(reply.usage.output_tokens).toBeGreaterThanOrEqual(3)
      }
    })

    it('fails verification with a wrong key', async () => {
      await using core = await openTestApp()
      const { id } = await core.app.models.create(workspace, modelWith('wrong-key'))
      const { trust_status, capabilities } = await core.app.verifier.verify(workspace, { id }, { activate: true })
      expect(trust_status).toBe('unverified')
      expect(capabilities.map(({ error_code }) => error_code)).toEqual(Array(3).fill('MODEL_AUTHENTICATION_FAILED'))
    })
  })
})
