import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest'
import { z } from 'zod'
import {
  type Answer,
  type ContractServer,
  GREETING,
  PROTOCOL_IDS,
  RESPONSE_ID,
  type Scripted,
  startContractServer,
  TEST_KEY,
} from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import { foldEvent } from '#shared/fold.ts'
import { type AssistantBlock, type ModelRequest, type StreamEvent, textOf, userMessage } from '#shared/neutral.ts'
import { CONVERSATION, EXPECTED } from './expected-requests.ts'

const workspace = 'default'
const HI: ModelRequest = { messages: [userMessage('Hi')] }
const BUSY: Scripted = { error: { status: 500 }, headers: { 'retry-after': '0' } }
const RICH: Answer = {
  reasoning: 'They want the time.',
  text: 'One moment, 请稍等 🕰️',
  tool_calls: [
    { id: 'call_a', name: 'clock', input: { zone: 'Asia/Shanghai' } },
    { id: 'call_b', name: 'clock', input: {} },
  ],
  usage: { input: 100, output: 30, cache_read: 60, reasoning: 12 },
}

const terminalsOf = (events: StreamEvent[]) =>
  events.map(({ type }) => type).filter((type) => ['completed', 'failed', 'cancelled'].includes(type))

describe.each(PROTOCOL_IDS)('%s', (protocol) => {
  const expected = EXPECTED[protocol]
  const target = { workspace }
  let server: ContractServer
  let core: TestApp
  let events: StreamEvent[]
  const onEvent = (event: StreamEvent) => void events.push(event)

  beforeAll(async () => {
    server = await startContractServer()
    core = await openTestApp()
    await core.addInService(modelAt(server, protocol))
  })
  beforeEach(() => {
    server.clear()
    events = []
  })
  afterAll(async () => {
    await core.close()
    await server.close()
  })

  describe('a request', () => {
    it('holds nothing that was not set', async () => {
      await core.app.client.generateText(target, HI)
      expect(server.requests).toMatchObject([{ method: 'POST', path: expected.path }])
      expect(server.requests[0]?.body).toEqual(expected.bare)
    })

    it('asks for a stream in its own way', async () => {
      await core.app.client.streamText(target, HI)
      expect(server.requests[0]?.path).toBe(expected.stream_path ?? expected.path)
      expect(server.requests[0]?.body).toEqual({ ...expected.bare, ...expected.stream })
    })

    it('carries the system prompt, the turns and the tuning', async () => {
      await core.app.client.generateText(target, CONVERSATION)
      expect(server.requests[0]?.body).toEqual(expected.conversation)
    })

    it('has the key in one header, an honest agent, and nothing about this computer', async () => {
      await core.app.client.generateText(target, HI)
      const transport = /^(host|connection|content-length|accept|accept-encoding|accept-language|sec-fetch-mode)$/
      const sent = Object.entries((await server.received(0)).headers).filter(([name]) => !transport.test(name))
      expect(Object.fromEntries(sent)).toEqual({
        'content-type': 'application/json',
        'user-agent': expect.stringMatching(/^modelbay\/0\.0\.0-test/i),
        ...expected.headers,
      })
    })

    it('is refused before sending when it has no messages', async () => {
      const call = core.app.client.generateText(target, { messages: [] })
      await expect(call).rejects.toMatchObject({ code: 'MODEL_INVALID_REQUEST' })
      expect(server.requests).toEqual([])
    })

    it('returns signed reasoning and tool results in a form that the vendor accepts', async () => {
      server.script({ answer: { ...RICH, signature: 'c2VhbA==' } })
      const tools = [{ name: 'clock', parameters: { type: 'object' } }]
      const { content } = await core.app.client.streamText(target, { ...HI, tools })
      const results = ['call_a', 'call_b'].map((tool_call_id) => ({
        type: 'tool_result' as const,
        tool_call_id,
        content: [{ type: 'text' as const, text: 'noon' }],
      }))
      const messages = [
        ...HI.messages,
        { role: 'assistant' as const, content },
        { role: 'user' as const, content: results },
      ]
      await core.app.client.generateText(target, { messages, tools })
      const echo = protocol === 'openai_chat_completions' ? 'They want the time.' : 'c2VhbA=='
      expect(JSON.stringify(server.requests[1]?.body)).toContain(echo)
    })
  })

  describe.each(['generateText', 'streamText'] as const)('%s', (method) => {
    const call = (options = {}) => core.app.client[method](target, HI, options)

    it('gives the text, its ids and who answered', async () => {
      const reply = await call()
      expect(textOf(reply.content)).toBe(GREETING)
      expect(reply).toMatchObject({
        model_name: protocol,
        stop_reason: 'stop',
        response_id: RESPONSE_ID,
        request_id: protocol === 'gemini_generate_content' ? null : 'req_1',
      })
    })

    it('keeps reasoning, text and tool calls apart, and counts tokens alike on every protocol', async () => {
      server.script({ answer: RICH })
      const { content, stop_reason, usage } = await call()
      expect(content).toMatchObject([
        { type: 'reasoning', text: RICH.reasoning },
        { type: 'text', text: RICH.text },
        ...RICH.tool_calls!.map((made) => ({ type: 'tool_call', ...made })),
      ])
      expect(stop_reason).toBe('tool_use')
      expect(usage).toEqual({
        input_tokens: 100,
        output_tokens: 30,
        total_tokens: 130,
        cache_read_tokens: 60,
        cache_write_tokens: null,
        reasoning_tokens: 12,
      })
    })

    it('leaves unreported usage null', async () => {
      server.script({ answer: { text: 'Hi', usage: null } })
      expect(new Set(Object.values((await call()).usage))).toEqual(new Set([null]))
    })

    it.each([
      ['max_tokens', 'max_tokens'],
      ['content_filter', protocol === 'anthropic_messages' ? 'refusal' : 'content_filter'],
    ] as const)('reports a stop for %s', async (stop, stop_reason) => {
      server.script({ answer: { text: 'Half a', stop } })
      expect(await call()).toMatchObject({ stop_reason })
    })

    it.each<[string, Scripted]>([
      ['MODEL_AUTHENTICATION_FAILED', { error: { status: 401, message: `Bad key ${TEST_KEY}` } }],
      ['MODEL_PERMISSION_DENIED', { error: { status: 403 } }],
      ['MODEL_ENDPOINT_NOT_FOUND', { error: { status: 404 } }],
      ['MODEL_ENDPOINT_NOT_FOUND', { chunks: ['<!doctype html><p>Welcome'], headers: { 'content-type': 'text/html' } }],
      ['MODEL_ENDPOINT_NOT_FOUND', { chunks: [], status: 307, headers: { location: '/elsewhere' } }],
      ['MODEL_INVALID_REQUEST', { error: { status: 400 } }],
      ['MODEL_CONTEXT_TOO_LONG', { error: expected.too_long }],
      ['MODEL_QUOTA_EXHAUSTED', { error: { status: 402, message: 'Insufficient Balance' } }],
      ['MODEL_OUTPUT_TRUNCATED', { answer: { reasoning: 'Let me see', stop: 'max_tokens' } }],
      ['MODEL_CONTENT_BLOCKED', { answer: { stop: 'content_filter' } }],
      ['MODEL_INVALID_RESPONSE', { chunks: ['{"hello":"world"}'], stream: false }],
    ])('fails once with %s (case %#)', async (code, reply) => {
      server.script(reply)
      const error = await call().catch((thrown: unknown) => thrown)
      expect(JSON.parse(JSON.stringify(error))).toMatchObject({ code, retryable: false, api_protocol: protocol })
      expect(JSON.stringify(error)).not.toContain(TEST_KEY)
      expect(server.requests).toHaveLength(1)
    })

    it('hands a long wait to the caller instead of sitting through it', async () => {
      server.script({ error: { status: 429 }, headers: { 'retry-after': '45' } })
      await expect(call()).rejects.toMatchObject({ code: 'MODEL_RATE_LIMITED', details: { retry_after_ms: 45_000 } })
      expect(server.requests).toHaveLength(1)
    })

    it('recovers within three requests', async () => {
      server.script(BUSY, { answer: {} })
      expect(textOf((await call()).content)).toBe(GREETING)
      expect(server.requests).toHaveLength(3)
    })

    it('never makes a fourth request', async () => {
      server.respond(() => BUSY)
      await expect(call()).rejects.toMatchObject({ code: 'MODEL_UPSTREAM_ERROR' })
      expect(server.requests).toHaveLength(3)
    })

    it('closes the socket when cancelled before any byte', async () => {
      server.script({ end: 'hang' })
      const stop = new AbortController()
      const pending = call({ signal: stop.signal })
      const request = await server.received(0)
      stop.abort()
      await expect(pending).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
      await request.closed
      expect(server.requests).toHaveLength(1)
    })
  })

  describe('a stream', () => {
    it('opens and closes each block in order, and folds to the plain reply', async () => {
      server.respond(() => ({ answer: RICH }))
      const streamed = await core.app.client.streamText(target, HI, { onEvent })
      const plain = await core.app.client.generateText(target, HI)

      expect(events.map(({ type }) => type).join(' ')).toMatch(/^start (block_\w+ )+usage completed$/)
      for (const index of plain.content.keys()) {
        const ofBlock = events.filter((event) => 'index' in event && event.index === index)
        expect(ofBlock.map(({ type }) => type).join(' ')).toMatch(/^block_start (block_delta )*block_end$/)
      }
      const folded: AssistantBlock[] = []
      for (const event of events) foldEvent(folded, event)
      expect(folded).toEqual(plain.content)
      expect({ ...streamed, request_id: null }).toEqual({ ...plain, request_id: null })
      expect(events.at(-1)).toEqual({ type: 'completed', reply: streamed })
    })

    it('starts once and ends once across a retry', async () => {
      server.script(BUSY)
      await core.app.client.streamText(target, HI, { onEvent })
      expect(events.filter(({ type }) => type === 'start')).toHaveLength(1)
      expect(terminalsOf(events)).toEqual(['completed'])
    })

    it.each([
      ['cut', 'MODEL_STREAM_INTERRUPTED'],
      ['reset', 'MODEL_STREAM_INTERRUPTED'],
      ['hang', 'MODEL_TIMEOUT'],
    ] as const)('is not retried when a %s follows output, and keeps what arrived', async (end, code) => {
      const delivered = Promise.withResolvers<void>()
      server.script({ after: 'Hello', wait: delivered.promise, end })
      const pending = core.app.client.streamText(target, HI, {
        timeout_ms: end === 'hang' ? 1000 : undefined,
        onEvent(event) {
          onEvent(event)
          if (event.type === 'block_delta') delivered.resolve()
        },
      })
      await expect(pending).rejects.toMatchObject({ code, partial: { content: [{ type: 'text', text: 'Hello' }] } })
      expect(terminalsOf(events)).toEqual(['failed'])
      expect(server.requests).toHaveLength(1)
    })

    it('closes the socket when cancelled midway, and keeps what arrived', async () => {
      server.script({ after: 'Hello', end: 'hang' })
      const stop = new AbortController()
      const pending = core.app.client.streamText(target, HI, {
        signal: stop.signal,
        onEvent(event) {
          onEvent(event)
          if (event.type === 'block_delta') stop.abort()
        },
      })
      await expect(pending).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
      await (
        await server.received(0)
      ).closed
      expect(terminalsOf(events)).toEqual(['cancelled'])
      expect(events.at(-1)).toMatchObject({ reply: { content: [{ text: 'Hello' }] } })
    })
  })

  describe('generateJson', () => {
    const task = { messages: [userMessage('Name a city.')] }
    const validator = z.object({ city: z.string() })

    it('asks natively where the protocol can, even when the prompt lacks the word', async () => {
      expect((await core.app.client.generateJson(target, task)).object).toEqual({ ok: true })
      expect(server.requests).toMatchObject([{ refusal: undefined, body: expected.json }])
    })

    it.each(['```json\n{"city": "Oslo"}\n```', 'Sure! {"city": "Oslo"} Anything else?'])('reads %j', async (text) => {
      server.script({ answer: { text } })
      expect((await core.app.client.generateJson(target, task, { validator })).object).toEqual({ city: 'Oslo' })
      expect(server.requests).toHaveLength(1)
    })

    it('asks again with the task and the bad reply', async () => {
      server.script({ answer: { text: '{"town": "Bergen"}' } }, { answer: { text: '{"city": "Oslo"}' } })
      expect((await core.app.client.generateJson(target, task, { validator })).object).toEqual({ city: 'Oslo' })
      expect(JSON.stringify(server.requests[1]?.body)).toMatch(/Name a city\..*Bergen.*city/s)
    })

    it('spends one budget on retries and repair together', async () => {
      server.script(BUSY)
      server.respond(() => ({ answer: { text: 'No.' } }))
      await expect(core.app.client.generateJson(target, task)).rejects.toMatchObject({ code: 'MODEL_INVALID_JSON' })
      expect(server.requests).toHaveLength(3)
    })
  })
})
