import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import {
  type ContractServer,
  PROTOCOL_IDS,
  type ProtocolId,
  startContractServer,
} from '#e2e/support/contract-server/index.ts'
import { findingsOf } from '#e2e/support/findings.ts'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import { readingModel, type ReadingTraits } from '#e2e/support/reading-model.ts'
import { namedWindow } from '#main/client/fitting/named-limit.ts'
import type { FactsPatch } from '#shared/facts.ts'
import { userMessage } from '#shared/neutral.ts'

const workspace = 'default'
const [CHAT, RESPONSES, MESSAGES] = ['openai_chat_completions', 'openai_responses', 'anthropic_messages'] as const
const CLAIM = { context_window: 32_000 }

let core: TestApp
let server: ContractServer
let added = 0
beforeAll(async () => {
  core = await openTestApp()
  server = await startContractServer()
})
afterAll(() => Promise.all([core.close(), server.close()]))

function add(protocol: ProtocolId = CHAT, user_facts: FactsPatch = CLAIM) {
  server.clear()
  return core.addInService(modelAt(server, protocol, { name: `model-${++added}`, user_facts }))
}

async function inspect(model: { id: string }, traits: ReadingTraits, max_cost?: number) {
  server.respond(readingModel(traits))
  const { context } = await findingsOf(core, model, { only: ['context'], max_cost })
  const [inspection] = await core.app.inspections.list(workspace, { id: model.id })
  const { facts } = await core.app.models.get(workspace, { id: model.id })
  if (facts.price === null) expect(inspection!.input_tokens).toBeLessThanOrEqual(115_000)
  return { ...context, key: context.sentence.key, window: facts.context_window, cost_usd: inspection!.cost_usd }
}

const near = (tokens: number) => expect.toSatisfy((measured) => Math.abs(measured - tokens) <= tokens / 10)
const refusing = (status: number, message: string) => () => ({ error: { status, message } })
const start = (tokens: string[], window: number) => tokens.slice(-window)
const end = (tokens: string[], window: number) => tokens.slice(0, window)
const afterAFew = (tokens: string[], window: number) => [...tokens.slice(0, 4), ...tokens.slice(4 - window)]
const middle = (tokens: string[], window: number) => [...end(tokens, window / 2), ...start(tokens, window / 2)]
const inFull = (_: number, sent: number) => sent

describe.each(PROTOCOL_IDS)('on %s', (protocol) => {
  it('bears out an honest window, and keeps no "at least" as a fact', async () => {
    const found = await inspect(await add(protocol), { window: 32_000 })
    expect(found).toMatchObject({ verdict: 'ok', measured: near(32_000), window: { source: 'user' } })
    expect(found.data!.recall!.at(-1)!.recalled).toEqual(Array(16).fill(true))
  })

  it.each([3000, 8000, 21_000])('finds a window of %i', async (window) => {
    const found = await inspect(await add(protocol), { window })
    expect(found).toMatchObject({ verdict: 'fault', key: 'under_claim', claimed: 32_000, measured: near(window) })
    expect(found.window).toEqual({ value: found.measured, source: 'measured' })
  })

  it('finds a cut', async () => {
    const found = await inspect(await add(protocol), { window: 4096, cut: start })
    expect(found).toMatchObject({ verdict: 'fault', key: 'cuts', measured: 4096, window: { cut_at: 4096 } })
  })
})

describe.each([1000, 2048, 6000, 12_000, 25_000])('a cut at %i tokens', (window) => {
  it.each<[string, ReadingTraits]>([
    ['of the start, behind a full bill', { cut: start, bills: inFull }],
    ['of the end, behind a full bill', { cut: end, bills: inFull }],
    ['after a few tokens, with no usage', { cut: afterAFew, bills: () => null }],
    ['of the middle', { cut: middle }],
    ['by a model that repeats nothing', { cut: start, recalls: () => [] }],
  ])('%s is found, with no claim too', async (_, traits) => {
    const found = await inspect(await add(CHAT, {}), { window, ...traits })
    expect(found).toMatchObject({ verdict: 'fault', key: 'cuts', claimed: null, measured: near(window) })
  })
})

it.each<[string, ReadingTraits, string]>([
  ['repeats nothing', { recalls: () => [] }, 'poor_memory'],
  ['repeats only its last five', { recalls: (markers) => markers.slice(-5) }, 'poor_memory'],
  ['tires of long prompts', { recalls: (markers, read) => markers.slice(0, read > 3000 ? 8 : 16) }, 'poor_memory'],
  ['loses the middle', { recalls: (markers) => markers.filter((_, at) => at < 5 || at > 10) }, 'reads'],
  ['counts a token a byte', { bills: (read) => read * 5 + 30 }, 'reads'],
  ['has a long template', { bills: (read) => read + 900 }, 'reads'],
  ['always reports the same usage', { bills: () => 11 }, 'reads'],
  [
    'reports only what it has not cached',
    { bills: (read) => (read > 1024 ? 3 : read), recalls: () => [] },
    'poor_memory',
  ],
  ['limits the body', { window: 5000, refusal: refusing(413, 'Request Entity Too Large') }, 'broken_off'],
  [
    'limits tokens a minute',
    { window: 6000, refusal: refusing(400, 'Too many tokens per minute (TPM): Limit 6000') },
    'broken_off',
  ],
  ['counts nothing and names no limit', { window: 9000, bills: () => null }, 'uncounted'],
])('does not accuse an endpoint that %s', async (_, traits, key) => {
  const found = await inspect(await add(RESPONSES), traits)
  expect(found).toMatchObject({ verdict: key === 'reads' ? 'ok' : 'unknown', key, window: { source: 'user' } })
})

it('does not take room to think for a smaller window', async () => {
  const traits = { window: 8192, reserves_output: true, thinks: true }
  expect(await inspect(await add(RESPONSES, { context_window: 8192 }), traits)).toMatchObject({ key: 'reads' })
})

it('measures a refusal without a fault where nothing was claimed', async () => {
  expect(await inspect(await add(MESSAGES, {}), { window: 8000 })).toMatchObject({ verdict: 'ok', measured: 8000 })
})

it('does not believe a refusal that quotes another window', async () => {
  const refusal = refusing(400, "This model's maximum context length is 128000 tokens.")
  expect(await inspect(await add(), { window: 9000, refusal })).toMatchObject({
    verdict: 'fault',
    measured: near(9000),
  })
})

it.each([
  ['request (5210 tokens) exceeds the available context size (4096 tokens), try increasing it', 4096],
  ['input length and `max_tokens` exceed context limit: 199900 + 250 > 200000, decrease input length', 200_000],
  ['Input tokens exceed the configured limit of 272,000 tokens. Your messages resulted in 300,000 tokens.', 272_000],
  ["This model's maximum prompt length is 131072 but the request contains 140000 tokens.", 131_072],
  ['Range of input length should be [1, 30720]', 30_720],
  ['Your input exceeds the context window of this model.', undefined],
])('reads the window in "%s"', (said, window) => expect(namedWindow(said)).toBe(window))

describe('the cost cap', () => {
  const price = { input: 10, output: 10 }

  it.each<[string, ReadingTraits['bills']]>([
    ['bills honestly', (read) => read],
    ['bills five times over', (read) => read * 5],
    ['adds a hidden prompt', (read) => read + 1500],
  ])('holds at an endpoint that %s, and the finding says how far it got', async (_, bills) => {
    for (const cap of [0.05, 0.1, 0.3]) {
      const found = await inspect(await add(CHAT, { context_window: 1_000_000, price }), { bills }, cap)
      expect(found).toMatchObject({ verdict: 'unknown', key: 'capped', window: { source: 'user' } })
      expect(found.cost_usd).toBeLessThanOrEqual(cap)
      expect(found.cost_usd).toBeGreaterThan(cap / 5)
    }
  })
})

it('stops in the middle of a request, and keeps no fact', async () => {
  const { id } = await add()
  server.clear()
  server.respond((request) => (server.requests.length > 3 ? { end: 'hang' } : readingModel()(request)))
  const job = await core.app.inspections.start(workspace, [{ id }], { only: ['context'] })
  const { closed } = await server.received(3)
  core.app.jobs.stop(workspace, job.view.id)
  await Promise.all([job.ended, closed])
  expect(job.inspections.get(id)).toMatchObject({ is_stopped: true, findings: [] })
  expect(server.requests).toHaveLength(4)
})

describe('a measured cut', () => {
  const CUT = { window: 4096, cut: start }
  const LONG = 'The tide turns at nine. '.repeat(1500)
  const ask = (name: string, text: string) =>
    core.app.client.generateText({ workspace, model: { name } }, { messages: [userMessage(text)] })

  it('refuses a long prompt unsent, and lets through whatever may fit', async () => {
    const model = await add()
    await inspect(model, CUT)
    server.clear()
    await expect(ask(model.name, LONG)).rejects.toMatchObject({
      code: 'MODEL_CONTEXT_TOO_LONG',
      details: { reason: 'would_be_cut', params: { tokens: 4096 } },
    })
    expect(server.requests).toEqual([])
    for (const text of [
      'internationalization '.repeat(2000),
      `a${' '.repeat(50_000)}b`,
      '='.repeat(50_000),
      '我们'.repeat(4000),
    ])
      await ask(model.name, text)
    expect(server.requests).toHaveLength(4)
  })

  it('is cleared by an inspection that finds it gone, and not by one that stops short or sees only a bill', async () => {
    const model = await add()
    await inspect(model, { ...CUT, bills: inFull })
    await findingsOf(core, model, { only: ['context'], context: 2000 })
    expect((await inspect(model, { recalls: () => [] })).window).toMatchObject({ cut_at: near(4096) })
    expect((await inspect(model, {})).window).toEqual({ value: 32_000, source: 'user' })
    await ask(model.name, LONG)
  })

  it('is cleared by the user, and not by another edit', async () => {
    const model = await add()
    await inspect(model, CUT)
    await core.app.models.edit(workspace, { id: model.id }, { user_facts: { context_window: 3000 } })
    await expect(ask(model.name, LONG)).rejects.toMatchObject({ code: 'MODEL_CONTEXT_TOO_LONG' })
    const { facts, enabled } = await core.app.models.edit(workspace, { id: model.id }, { measured_window: null })
    expect([facts.context_window, enabled]).toEqual([{ value: 3000, source: 'user' }, true])
    await ask(model.name, LONG)
  })
})
