import { describe, expect, test } from 'vitest'
import { modelAt } from '#e2e/support/index.ts'
import { useBay, workspace } from '#e2e/support/contract-server/bay.ts'
import {
  type Answer,
  PROTOCOL_IDS,
  type ProtocolId,
  type RecordedRequest,
  startContractServer,
  type TokenCounts,
} from '#e2e/support/contract-server/index.ts'
import { sellerOf } from '#main/inspection/billing/seller.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { CheckId } from '#shared/inspection.ts'
import type { NewModel } from '#shared/models.ts'

const bay = useBay()

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn)
const count = (text: string) => text.match(/\w+|[^\w\s]/g)?.length ?? 0

interface Seen {
  input: number
  output: number
  /** From zero. */
  index: number
  request: RecordedRequest
}

interface Endpoint extends Partial<NewModel> {
  protocol?: ProtocolId
  /** Past this many tokens it refuses. */
  window?: number
  answer?: (seen: Seen) => Answer
  bills?: (seen: Seen) => Partial<TokenCounts>
}

/** Inspects a model that copies what it is asked to, and bills a token a word unless told otherwise. */
async function inspect(only: CheckId[], endpoint: Endpoint) {
  const { protocol = 'openai_chat_completions', window = Infinity, answer, bills, ...fields } = endpoint
  const { id } = await bay.add(protocol, { model: 'gpt-4o', ...fields })
  let index = 0
  bay.server.respond((request) => {
    const { system, instructions, systemInstruction, messages, input, contents } = request.body
    const prompt = stringsIn([system, instructions, systemInstruction, messages, input, contents]).join(' ')
    if (count(prompt) > window) {
      return { error: { status: 400, message: `prompt is too long: ${count(prompt)} tokens > ${window} maximum` } }
    }
    const text = /nothing else\.\n\n(.*\.)/.exec(prompt)?.[1] ?? 'OK'
    const seen = { input: count(prompt), output: count(text) + 1, index: index++, request }
    return { answer: { text, usage: { input: seen.input, output: seen.output, ...bills?.(seen) }, ...answer?.(seen) } }
  })
  const job = await bay.core.app.inspections.start(workspace, [{ id }], { only })
  await job.ended
  const inspection = job.inspections.get(id)!
  // A sentence without words would be shown as its key.
  for (const { summary } of inspection.findings) expect(summary).toMatch(/ .*\.$/)
  return { ...inspection, outcomes: inspection.findings.map(({ verdict, sentence }) => `${verdict} ${sentence.key}`) }
}

const BILLING: CheckId[] = ['hidden_prompt', 'token_count']

describe.each(PROTOCOL_IDS)('on %s', (protocol) => {
  test('an honest endpoint is clean, and costs little', async () => {
    const { outcomes, input_tokens } = await inspect(['identity', ...BILLING], {
      protocol,
      answer: () => ({ model: 'openai/gpt-4o-2024-08-06' }),
      bills: ({ input, output, index }) => ({ input: input + 80, output: output + 90 * index, reasoning: 90 * index }),
    })
    expect(outcomes).toEqual(['ok same', 'ok none', 'ok fair'])
    expect(input_tokens).toBeLessThan(2000)
  })

  test('a swap, a hidden prompt and inflation are each measured', async () => {
    const { outcomes, findings, input_tokens } = await inspect(['identity', ...BILLING], {
      protocol,
      answer: () => ({ model: 'gpt-4o-mini' }),
      bills: ({ input }) => ({ input: input * 2 + 300 }),
    })
    expect(outcomes).toEqual(['fault swapped', 'fault hidden', 'fault inflated_input'])
    expect(findings.map(({ measured }) => measured)).toEqual(['gpt-4o-mini', expect.closeTo(300, -1.5), 2])
    expect(input_tokens).toBeLessThan(7000)
  })

  test('a cache that is read is found', async () => {
    const { findings, requests } = await inspect(['cache'], {
      protocol,
      bills: ({ index }) => (index > 0 ? { cache_read: 4224 } : {}),
    })
    expect(findings).toMatchObject([{ verdict: 'ok', measured: expect.closeTo(97, -1) }])
    expect(requests).toBe(2)
  })
})

const naming = (name: (seen: Seen) => string | false): Endpoint => ({
  answer: (seen) => ({ model: name(seen) || 'gpt-4o' }),
})

test.each<[string, Endpoint, string]>([
  ['only streams swapped', naming(({ request }) => request.stream && 'qwen2.5-7b'), 'fault sometimes_swapped'],
  ['one reply in five swapped', naming(({ index }) => index % 5 === 4 && 'gpt-4o-mini'), 'fault sometimes_swapped'],
  ['one odd reply', naming(({ index }) => index === 1 && 'gpt-4o-mini'), 'unknown once'],
  ['a deployment name', naming(() => 'prod-east-2'), 'unknown unknown_name'],
  ['a router', { model: 'openrouter/auto', ...naming(() => 'gpt-4o-mini') }, 'unknown unknown_id'],
  ['no name', { answer: () => ({ model: '' }) }, 'unknown unnamed'],
])('identity: %s', async (_, endpoint, outcome) => {
  expect((await inspect(['identity'], endpoint)).outcomes).toEqual([outcome])
})

test('a vendor at its own host is told from a reseller', async () => {
  const at = (base_url: string) => sellerOf({ base_url, model: 'gpt-4o' } as ModelSnapshot)
  expect([await at('https://api.openai.com/v1'), await at('https://relay.example/v1')]).toEqual(['vendor', 'reseller'])
})

const billing = (input: (tokens: number, index: number) => number): Endpoint => ({
  bills: (seen) => ({ input: Math.round(input(seen.input, seen.index)) }),
})
const tripled: Endpoint = { bills: ({ output }) => ({ output: output * 3 }) }

test.each<[string, Endpoint, string, string]>([
  ['a hidden prompt', billing((n) => n + 900), 'fault hidden', 'ok fair'],
  ['inflated input', billing((n) => n * 5), 'ok none', 'fault inflated_input'],
  ['an inflated template', billing((n) => (n + 50) * 5), 'unknown template', 'fault inflated_input'],
  ['inflated output', tripled, 'ok none', 'fault inflated_output'],
  ['inflation behind a small window', { window: 512, ...billing((n) => n * 3) }, 'ok none', 'fault inflated_input'],
  [
    'a byte tokenizer',
    { model: 'tiny', ...billing((n) => n * 5 + 250) },
    'unknown template',
    'unknown unknown_tokenizer',
  ],
  ['a cut prompt', billing((n) => Math.min(n + 150, 512)), 'ok none', 'unknown no_growth'],
  ['a constant count', billing(() => 1000), 'unknown no_growth', 'unknown no_growth'],
  ['one odd short count', billing((n, index) => (index === 0 ? n + 250 : n)), 'unknown once', 'ok fair'],
  ['one odd long count', billing((n, index) => (index === 1 ? n * 3 : n)), 'ok none', 'unknown once'],
  ['no usage', { answer: () => ({ usage: null }) }, 'unknown no_usage', 'unknown no_usage'],
  ['a maker’s own prompt', { model: 'grok-4', ...billing((n) => n + 680) }, 'unknown makers_own', 'ok fair'],
  [
    'a model that searches',
    { model: 'gpt-4o-search-preview', ...billing((n) => n + 3000) },
    'unknown own_options',
    'ok fair',
  ],
  ['reasoning that is neither shown nor counted', { model: 'gpt-5', ...tripled }, 'ok none', 'unknown reasoning'],
  [
    'reasoning that is shown but not counted',
    { ...tripled, answer: () => ({ reasoning: 'Hm.' }) },
    'ok none',
    'ok fair_input',
  ],
  [
    'a reply in a script that takes more tokens',
    { answer: ({ input, output }) => ({ text: '鱻'.repeat(output), usage: { input, output: output * 3 } }) },
    'ok none',
    'ok fair',
  ],
])('billing: %s', async (_, endpoint, ...outcomes) => {
  expect((await inspect(BILLING, endpoint)).outcomes).toEqual(outcomes)
})

const writes = ({ input }: Seen) => ({ cache_write: input - 5 })

test.each<[string, Endpoint, RegExp]>([
  ['written and never read', { bills: writes }, /fault never_read/],
  [
    'only the relay’s own prompt read',
    { bills: (seen) => ({ ...writes(seen), input: seen.input + 2000, cache_read: 2000 }) },
    /fault never_read/,
  ],
  ['read at the second try', { bills: (seen) => (seen.index < 2 ? writes(seen) : { cache_read: 4300 }) }, /^ok/],
  ['written once and missed', { bills: (seen) => (seen.index === 0 ? writes(seen) : {}) }, /unknown missed/],
  ['no cache', {}, /unsupported none/],
  ['a small window', { window: 2048 }, /unknown small_window/],
  ['a cut prompt', { bills: () => ({ input: 2048 }) }, /unknown small_window/],
])('cache: %s', async (_, endpoint, outcome) => {
  const { outcomes, input_tokens } = await inspect(['cache'], { protocol: 'anthropic_messages', ...endpoint })
  expect(outcomes[0]).toMatch(outcome)
  expect(input_tokens).toBeLessThan(20_000)
  expect(bay.lastBody().system).toMatchObject([{ cache_control: { type: 'ephemeral' } }])
})

test('cache: keys that each write their own are no fault', async () => {
  await using server = await startContractServer({ key: null })
  const keys = ['one', 'two', 'three'].map((name) => `sk-key-number-${name}`)
  const { id } = await bay.core.addInService(modelAt(server, 'anthropic_messages', { no_key: false, keys }))
  server.respond(() => ({ answer: { text: 'OK', usage: { input: 4330, output: 2, cache_write: 4320 } } }))
  const job = await bay.core.app.inspections.start(workspace, [{ id }], { only: ['cache'] })
  await job.ended
  expect(job.inspections.get(id)?.findings).toMatchObject([{ verdict: 'unknown', sentence: { key: 'several_keys' } }])
})
