// Worked examples: a vendor's reply, read by its protocol, and priced by the catalogue.
import { expect, test } from 'vitest'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { traceReply } from '#main/protocols/driver/trace-reply.ts'
import { ReplyBuilder } from '#main/protocols/reading/reply-builder.ts'
import { ReplyReader } from '#main/protocols/reading/reply-reader.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Facts } from '#shared/facts.ts'
import { lookUpModel } from './catalogue.ts'
import { requestCost } from './request-cost.ts'

const NOON = Date.parse('2026-12-01T12:00Z')

function traceOf(protocol: string, reply: object | string): Trace {
  const builder = new ReplyBuilder({ issuer: '' })
  const reader = new ReplyReader(protocolOf(protocol).reply, builder)
  reader.feed(typeof reply === 'string' ? reply : JSON.stringify(reply))
  reader.end(false)
  const trace: Trace = { stop_reason: builder.finish(), estimateInput: () => 1000 }
  traceReply(trace, builder, false)
  return trace
}

const CHOICES = [{ message: { content: 'Hi' }, finish_reason: 'stop' }]
const chat = (usage?: object, fields = {}) => traceOf('openai_chat_completions', { choices: CHOICES, usage, ...fields })
const responses = (usage: object, fields = {}) => traceOf('openai_responses', { output: [], usage, ...fields })
const messages = (usage: object) => traceOf('anthropic_messages', { content: [], stop_reason: 'end_turn', usage })
const gemini = (usageMetadata: object, groundingMetadata?: object) =>
  traceOf('gemini_generate_content', { candidates: [{ finishReason: 'STOP', groundingMetadata }], usageMetadata })

const searchCall = (type: string, status = 'completed') => ({ type: 'web_search_call', status, action: { type } })
const grounded = { promptTokenCount: 1000, toolUsePromptTokenCount: 9000, candidatesTokenCount: 100 }
const queries = { webSearchQueries: ['', 'tides', 'moon'] }
const answered = { type: 'message', input_tokens: 200, output_tokens: 10 }

async function priceOf(model: string): Promise<Facts['price']> {
  return { value: (await lookUpModel('https://relay.example', model, NOON))!.price!, source: 'catalogue' }
}

test.each<[string, string, Trace, number]>([
  [
    'cache reads, and writes for five minutes and an hour',
    'claude-sonnet-4-5',
    messages({
      input_tokens: 1000,
      cache_read_input_tokens: 20_000,
      cache_creation_input_tokens: 4000,
      cache_creation: { ephemeral_5m_input_tokens: 3000, ephemeral_1h_input_tokens: 1000 },
      output_tokens: 500,
    }),
    1000 * 3 + 20_000 * 0.3 + 3000 * 3.75 + 1000 * 6 + 500 * 15,
  ],
  [
    'a prompt at its tier’s edge',
    'claude-sonnet-4-5',
    messages({ input_tokens: 200_000, output_tokens: 10 }),
    200_000 * 3 + 10 * 15,
  ],
  [
    'a prompt that its cache takes past the tier',
    'claude-sonnet-4-5',
    messages({ input_tokens: 1, cache_read_input_tokens: 200_000, output_tokens: 10 }),
    6 + 200_000 * 0.6 + 10 * 22.5,
  ],
  [
    'searches',
    'claude-sonnet-4-5',
    messages({ ...answered, server_tool_use: { web_search_requests: 2 } }),
    750 + 2 * 10_000,
  ],
  [
    'a compaction',
    'claude-sonnet-4-6',
    messages({ ...answered, iterations: [{ type: 'compaction', input_tokens: 50_000, output_tokens: 100 }, answered] }),
    50_200 * 3 + 110 * 15,
  ],
  [
    'cached input, and reasoning as output',
    'gpt-5',
    responses({
      input_tokens: 10_000,
      input_tokens_details: { cached_tokens: 8000 },
      output_tokens: 1000,
      output_tokens_details: { reasoning_tokens: 900 },
    }),
    2000 * 1.25 + 8000 * 0.125 + 1000 * 10,
  ],
  ['a long prompt', 'gpt-5.4', responses({ input_tokens: 272_001, output_tokens: 100 }), 272_001 * 5 + 100 * 22.5],
  [
    'the flex tier',
    'gpt-5.4',
    responses({ input_tokens: 1000, output_tokens: 100 }, { service_tier: 'flex' }),
    1000 * 1.25 + 100 * 7.5,
  ],
  [
    'searches, but not pages opened or searches that failed',
    'gpt-4o',
    responses(
      { input_tokens: 1000, output_tokens: 100 },
      { output: [searchCall('search'), searchCall('open_page'), searchCall('search', 'failed')] },
    ),
    1000 * 2.5 + 100 * 10 + 10_000,
  ],
  [
    'audio',
    'gpt-audio',
    chat({
      prompt_tokens: 100,
      prompt_tokens_details: { audio_tokens: 80 },
      completion_tokens: 50,
      completion_tokens_details: { audio_tokens: 40 },
    }),
    20 * 2.5 + 80 * 32 + 10 * 10 + 40 * 64,
  ],
  [
    'thoughts, and a long prompt',
    'gemini-2.5-pro',
    gemini({
      promptTokenCount: 250_000,
      cachedContentTokenCount: 200_000,
      candidatesTokenCount: 100,
      thoughtsTokenCount: 900,
    }),
    50_000 * 2.5 + 200_000 * 0.25 + 1000 * 15,
  ],
  [
    'audio, partly cached',
    'gemini-2.5-flash',
    gemini({
      promptTokenCount: 1000,
      promptTokensDetails: [{ modality: 'AUDIO', tokenCount: 600 }],
      cachedContentTokenCount: 500,
      cacheTokensDetails: [{ modality: 'AUDIO', tokenCount: 400 }],
      candidatesTokenCount: 10,
    }),
    300 * 0.3 + 200 * 1 + 100 * 0.03 + 400 * 0.1 + 10 * 2.5,
  ],
  ['what a hosted tool returns', 'gemini-2.5-flash', gemini(grounded), 10_000 * 0.3 + 100 * 2.5],
  ['one fee for a grounded prompt', 'gemini-2.5-flash', gemini(grounded, queries), 1000 * 0.3 + 100 * 2.5 + 35_000],
  ['a fee for each query', 'gemini-3.5-flash', gemini(grounded, queries), 1000 * 1.5 + 100 * 9 + 2 * 14_000],
  [
    'cache hits',
    'deepseek-v4-flash',
    chat({ prompt_tokens: 10_000, prompt_cache_hit_tokens: 9000, completion_tokens: 100 }),
    1000 * 0.15 + 9000 * 0.003 + 100 * 0.6,
  ],
  [
    'reasoning that is counted apart',
    'grok-4.3',
    chat({
      prompt_tokens: 100,
      completion_tokens: 10,
      total_tokens: 510,
      completion_tokens_details: { reasoning_tokens: 400 },
    }),
    100 * 1.25 + 410 * 2.5,
  ],
  ['a fee for the request', 'sonar', chat({ prompt_tokens: 100, completion_tokens: 100 }), 200 + 12_000],
])('%s: %s', async (_, model, trace, millionths) => {
  expect(requestCost(await priceOf(model), trace, undefined, NOON)).toMatchObject({
    cost_usd: expect.closeTo(millionths / 1e6, 9),
    estimated: false,
  })
})

test('DeepSeek costs twice as much in its peak hours', async () => {
  const [price, trace] = [await priceOf('deepseek-v4-flash'), chat({ prompt_tokens: 1e6, completion_tokens: 1e6 })]
  const at = (time: string) => requestCost(price, trace, undefined, Date.parse(`2026-12-02T${time}Z`)).cost_usd
  expect([at('00:59'), at('01:00'), at('04:00')]).toEqual([0.75, 1.5, 0.75])
})

test('an advisor’s tokens are counted, and marked, since their rates are another model’s', async () => {
  const advice = { type: 'advisor_message', model: 'claude-opus-4-8', input_tokens: 1000, output_tokens: 0 }
  const trace = messages({ ...answered, iterations: [answered, advice] })
  expect(requestCost(await priceOf('claude-sonnet-4-6'), trace, undefined, NOON)).toMatchObject({
    cost_usd: 0.00375,
    estimated: true,
  })
})

const KNOWN = { value: { input: 1, output: 2, cache_read: 0.1, cache_write: 0.5 }, source: 'endpoint' } as const
const COUNTS = { prompt_tokens: 1000, completion_tokens: 500 }
const priced = (trace: Trace, price: Facts['price'] = KNOWN, error?: ModelbayError) =>
  requestCost(price, trace, error, NOON)

test('tokens that OpenRouter counts as both written and read are charged as both', () => {
  const prompt_tokens_details = { cached_tokens: 900, cache_write_tokens: 900 }
  expect(priced(chat({ ...COUNTS, prompt_tokens_details })).cost_usd).toBe((100 + 90 + 450 + 1000) / 1e6)
})

test.each([
  [{ cost: 0.25, is_byok: false, cost_details: { upstream_inference_cost: 0.2 } }, 0.25],
  [{ cost: 0.01, is_byok: true, cost_details: { upstream_inference_cost: 0.2 } }, 0.21],
  [{ cost: 0 }, 0],
  [{ cost: { total_cost: 0.006 } }, 0.006],
  [{ cost_in_usd_ticks: 37_756_000 }, 0.0037756],
])('a stated cost is used, unless the user gave a price: %j', (stated, cost_usd) => {
  const trace = chat({ ...COUNTS, ...stated })
  for (const price of [KNOWN, null]) expect(priced(trace, price)).toMatchObject({ cost_usd, cost_source: 'reply' })
  expect(priced(trace, { ...KNOWN, source: 'user' })).toMatchObject({ cost_usd: 0.002, cost_source: 'user' })
})

test('a stated cost may have more digits than a double', () => {
  const reply = `{"choices": ${JSON.stringify(CHOICES)}, "usage": {"cost": 0.000497013333333333333333}}`
  expect(priced(traceOf('openai_chat_completions', reply)).cost_usd).toBe(0.000497013)
})

test.each([{ cost: -1 }, { cost: 1e9 }, { cost: 'free' }, { cost: null }, { cost: {} }, { cost: 0, is_byok: true }])(
  'the stated cost %j is ignored',
  (stated) => {
    const trace = chat({ ...COUNTS, ...stated })
    expect([priced(trace).cost_usd, priced(trace, null).cost_usd]).toEqual([0.002, null])
  },
)

test.each([undefined, { prompt_tokens: 0, completion_tokens: 0 }, { prompt_tokens: 1e15, completion_tokens: 1e15 }])(
  'the usage %j is estimated',
  (usage) => {
    expect(priced(chat(usage))).toMatchObject({ cost_usd: 0.001002, estimated: true })
    expect(priced(chat(usage), null)).toMatchObject({ cost_usd: null, estimated: false })
    expect(priced(chat(usage), { value: { input: 0, output: 0 }, source: 'local' })).toMatchObject({
      cost_usd: 0,
      estimated: false,
    })
  },
)

test.each([
  [new ModelbayError('MODEL_CONNECTION_FAILED'), 0],
  [new ModelbayError('MODEL_TIMEOUT', { reason: 'connect' }), 0],
  [new ModelbayError('MODEL_TIMEOUT'), 0.001],
  [new ModelbayError('MODEL_CANCELLED'), 0.001],
])('with nothing received, %s costs %d', (error, cost_usd) => {
  expect(priced({ estimateInput: () => 1000 }, KNOWN, error)).toMatchObject({ cost_usd, estimated: cost_usd > 0 })
})
