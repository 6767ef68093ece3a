import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readListedFacts } from './listed-facts.ts'

const yes = { supported: true }

test.each([
  [
    'OpenRouter',
    {
      context_length: 200_000,
      top_provider: { max_completion_tokens: 64_000 },
      architecture: { input_modalities: ['text', 'image'] },
      supported_parameters: ['tools'],
      pricing: {
        prompt: '0.0000008',
        completion: '0.000015',
        input_cache_read: '0.0000003',
        internal_reasoning: '0',
        web_search: '0.01',
      },
    },
    {
      context_window: 200_000,
      max_output: 64_000,
      price: { input: 0.8, output: 15, cache_read: 0.3, per_search: 0.01 },
      image: true,
      audio: false,
      tools: true,
    },
  ],
  ['a free model', { pricing: { prompt: '0', completion: '0' } }, { price: { input: 0, output: 0 } }],
  ["OpenRouter's own router", { pricing: { prompt: '-1', completion: '-1' } }, {}],
  [
    'Vercel',
    { context_window: 9000, max_tokens: 900, pricing: { input: '0.0000006', output: '0.0000025' } },
    { context_window: 9000, max_output: 900, price: { input: 0.6, output: 2.5 } },
  ],
  ['Together', { pricing: { hourly: 0, input: 0.88, output: 0.9 } }, { price: { input: 0.88, output: 0.9 } }],
  ['Together, by the hour', { pricing: { hourly: 0, input: 0, output: 0 } }, {}],
  [
    'xAI',
    {
      prompt_text_token_price: 12_500,
      cached_prompt_text_token_price: 2000,
      completion_text_token_price: 25_000,
      long_context_threshold: 200_000,
      prompt_text_token_price_long_context: 25_000,
      completion_text_token_price_long_context: 50_000,
    },
    { price: { input: 1.25, output: 2.5, cache_read: 0.2, tiers: [{ above: 199_999, input: 2.5, output: 5 }] } },
  ],
  [
    'Anthropic',
    {
      max_input_tokens: 200_000,
      max_tokens: 64_000,
      capabilities: { image_input: yes, pdf_input: yes, server_tools: { web_search: { supported: false } } },
    },
    { context_window: 200_000, max_output: 64_000, image: true, pdf: true, search: false },
  ],
  [
    'Gemini',
    { inputTokenLimit: 1_048_576, outputTokenLimit: 65_536 },
    { context_window: 1_048_576, max_output: 65_536 },
  ],
  ['vLLM', { max_model_len: 4096 }, { context_window: 4096 }],
  ['Groq', { context_window: 131_072, max_completion_tokens: 32_768 }, { context_window: 131_072, max_output: 32_768 }],
  [
    'Mistral',
    { max_context_length: 32_000, capabilities: { vision: false, function_calling: true } },
    { context_window: 32_000, image: false, tools: true },
  ],
  ['Moonshot', { context_length: 262_144, supports_image_in: true }, { context_window: 262_144, image: true }],
  ['llama.cpp', { meta: { n_ctx: 8192, n_ctx_train: 131_072 } }, { context_window: 8192 }],
  ['an older llama.cpp', { meta: { n_ctx_train: 131_072 } }, {}],
  ['LM Studio', { state: 'loaded', loaded_context_length: 2048, max_context_length: 8192 }, { context_window: 2048 }],
  ['LM Studio, not loaded', { state: 'not-loaded', max_context_length: 8192, type: 'vlm' }, { image: true }],
  ['a list in another unit', { pricing: { prompt: 0.1, completion: 0.4 } }, {}],
  ['a list in another currency', { pricing: { prompt: '0.000002', completion: '0.000008', currency: 'CNY' } }, {}],
  [
    'nonsense',
    { context_length: 1e30, max_model_len: '8k', context_window: -1, pricing: { prompt: '', completion: ' ' } },
    {},
  ],
])('the entry of %s', (_, entry, facts) => {
  expect(readListedFacts(entry)).toStrictEqual(facts)
})

test('whatever the fields hold, every number that is kept is sane', async () => {
  const any = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.double(), fc.double().map(String))
  const recordOf = (names: string) => fc.dictionary(fc.constantFrom(...names.split(' ')), any)
  const entries = fc.tuple(
    recordOf(
      'context_length top_provider meta capabilities architecture max_tokens prompt_text_token_price completion_text_token_price',
    ),
    recordOf('prompt completion input output hourly request input_cache_read'),
  )
  await fc.assert(
    fc.property(entries, ([entry, pricing]) => {
      const { price, context_window = 1, max_output = 1 } = readListedFacts({ ...entry, pricing })
      for (const tokens of [context_window, max_output]) expect(Number.isInteger(tokens) && tokens > 0).toBe(true)
      for (const rate of Object.values(price ?? {})) expect(rate >= 0 && rate <= 2000).toBe(true)
    }),
    { seed: 1, numRuns: 500 },
  )
})
