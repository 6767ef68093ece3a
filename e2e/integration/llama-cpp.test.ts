import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { faultsIn, findingsOf } from '#e2e/support/findings.ts'
import { LLAMA_SERVER, type LlamaServer, startLlamaServer } from '#e2e/support/llama-server.ts'
import { textOf, userMessage } from '#shared/neutral.ts'

const workspace = 'default'
/** What llama.cpp really accepts and ignores. A later version may have mended it. */
const IGNORED = { openai_chat_completions: [], openai_responses: ['schema'], anthropic_messages: ['schema', 'pdf'] }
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

    it('is found to refuse at its window, with no false fault', async () => {
      await using core = await openTestApp()
      const findings = await findingsOf(core, await core.addInService(modelWith(llama.key)))
      expect(findings.context).toMatchObject({ verdict: 'ok', measured: 4096, sentence: { key: 'refuses' } })
      expect(IGNORED[api_protocol]).toEqual(expect.arrayContaining(faultsIn(findings)))
    }, 120_000)

    it('fails verification with a wrong key', async () => {
      await using core = await openTestApp()
      const { id } = await core.app.models.create(workspace, modelWith('wrong-key'))
      const { trust_status, capabilities } = await core.app.verifier.verify(workspace, { id }, { activate: true })
      expect(trust_status).toBe('unverified')
      expect(capabilities.map(({ error_code }) => error_code)).toEqual(Array(3).fill('MODEL_AUTHENTICATION_FAILED'))
    })
  })
})

describe.skipIf(!LLAMA_SERVER)("llama.cpp's real embedding server", () => {
  let llama: LlamaServer
  beforeAll(async () => {
    vi.stubEnv('LLAMA_ARG_EMBEDDINGS', '1').stubEnv('LLAMA_ARG_POOLING', 'mean')
    llama = await startLlamaServer(LLAMA_SERVER!).finally(() => vi.unstubAllEnvs())
  }, 60_000)
  afterAll(() => llama.close())

  it.each(['openai_chat_completions', 'openai_responses'])('is verified and embeds on %s', async (api_protocol) => {
    await using core = await openTestApp()
    const address = { api_protocol, base_url: `${llama.origin}/v1`, model: llama.model, keys: [llama.key] }
    const { id } = await core.addInService({ name: 'llama', kind: 'embedding', ...address })
    const { embeddings, usage } = await core.app.client.embed({ workspace, model: { id } }, ['apple', '火车', 'apple'])
    const [same, other, again] = embeddings.map((vector) =>
      vector.reduce((sum, x, at) => sum + x * embeddings[0]![at]!, 0),
    )
    expect(embeddings.map(({ length }) => length)).toEqual([64, 64, 64])
    expect(again).toBeCloseTo(same!, 4)
    expect(other).toBeLessThan(same! - 0.001)
    expect(usage.input_tokens).toBeGreaterThan(3)
  })
})
