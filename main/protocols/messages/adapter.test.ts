import { Anthropic } from '@anthropic-ai/sdk/client'
import { describe, expect, it } from 'vitest'
import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type BlockEvent, type Reply, unknownUsage, userMessage } from '#shared/neutral.ts'
import { noteInSignature, ownSignature } from '../serving/own-signature.ts'
import { forwardTarget } from '../serving/testing/forward-target.ts'
import { adapter } from './adapter.ts'
import { messages as protocol } from './protocol.ts'

const HI = { role: 'user', content: 'Hi' }
const TOOL = { name: 'look', input_schema: { type: 'object' } }
const USE = { type: 'tool_use', id: 'a', name: 'look', input: {} }
const RESULT = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'seen' }] }
const text = (words: string) => ({ type: 'text', text: words }) as const
const thinking = (signature: string) => ({ type: 'thinking', thinking: 'Hm', signature })
const asking = (...content: unknown[]) => ({ messages: [{ role: 'user', content }] })
const read = (fields: JsonObject) => adapter.read({ messages: [HI], ...fields })

describe('reading a request', () => {
  it('carries what Claude Code sends, and names what it leaves out', () => {
    const { request, dropped } = read({
      system: [text('x-anthropic-billing-header: cch=1;'), { ...text('One'), cache_control: {} }, text('Two')],
      messages: [
        HI,
        { role: 'assistant', content: [thinking('theirs'), USE] },
        {
          role: 'user',
          content: [
            {
              type: 'tool_result',
              tool_use_id: 'a',
              is_error: true,
              content: [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }],
            },
            { type: 'document', title: 'Notes', source: { type: 'text', data: 'Body' } },
          ],
        },
        { role: 'system', content: 'A reminder' },
      ],
      tools: [TOOL, { type: 'web_search_20250305', name: 'web_search' }],
      tool_choice: { type: 'any', disable_parallel_tool_use: true },
      max_tokens: 1,
      top_k: 5,
      metadata: { user_id: 'someone' },
    })
    expect(request).toEqual({
      system: 'One\n\nTwo',
      messages: [
        userMessage('Hi'),
        { role: 'assistant', content: [{ ...USE, type: 'tool_call' }] },
        {
          role: 'user',
          content: [
            {
              type: 'tool_result',
              tool_call_id: 'a',
              is_error: true,
              content: [{ type: 'image', source: { media_type: 'image/png', data: 'AAAA' } }],
            },
            ...['Notes', 'Body', 'A reminder'].map(text),
          ],
        },
      ],
      tools: [{ name: 'look', parameters: { type: 'object' } }],
      tool_choice: 'required',
      web_search: {},
      parallel_tool_calls: false,
      max_output_tokens: 1,
      top_k: 5,
    })
    expect(dropped).toEqual(['metadata', 'cache_control', 'x-anthropic-billing-header'])
  })

  it.each([
    [{ thinking: { type: 'adaptive' } }, 'high'],
    [{ thinking: { type: 'adaptive' }, output_config: { effort: 'low' } }, 'low'],
    [{ thinking: { type: 'disabled' }, output_config: { effort: 'low' } }, 'none'],
    [{ thinking: { type: 'enabled', budget_tokens: 4000 } }, 'medium'],
    [{ thinking: { type: 'enabled', budget_tokens: 31_999 } }, 'high'],
  ])('takes %j as the effort %s', (fields, effort) => expect(read(fields).request.reasoning_effort).toBe(effort))

  it.each([
    [asking({ type: 'document', source: { type: 'url', url: 'file:///tmp/a.pdf' } }), /source.url/],
    [asking({ type: 'image', source: { type: 'file', file_id: 'f' } }), /only its vendor holds/],
    [asking({ type: 'audio' }), /audio/],
    [asking(null), /list of objects/],
    [{ messages: [] }, /at least one turn/],
    [{ container: 'c' }, /stored state/],
    [{ max_tokens: '5' }, /max_tokens/],
    [{ tools: [{ type: 'web_fetch_1', name: 's' }], tool_choice: { type: 'tool', name: 's' } }, /tool_choice/],
  ])('refuses %j', (fields, problem) => {
    const details = expect.objectContaining({ params: { problem: expect.stringMatching(problem) } })
    expect(() => read(fields)).toThrow(expect.objectContaining({ code: 'MODEL_INVALID_REQUEST', details }))
  })
})

describe('forwarding a request', () => {
  const isForeign = (signature) => noteInSignature(signature) !== undefined
  const forward = (fields: JsonObject, model = {}) =>
    adapter.forward(
      Object.freeze({ model: 'asked', messages: [HI], ...fields }),
      forwardTarget({ isForeign, ...model }),
    )
  const budgeted = { max_tokens: 9000, thinking: { type: 'enabled', budget_tokens: 8000 } }
  const loop = (signature: string) => [HI, { role: 'assistant', content: [thinking(signature), USE] }, RESULT]

  it('adds the model’s tuning only where the client sent none', () => {
    expect(forward({ novel: 1, top_p: 0.1 }, { temperature: 0.5, options: { top_p: 0.9 } })).toEqual({
      model: 'm',
      messages: [HI],
      novel: 1,
      top_p: 0.1,
      temperature: 0.5,
      max_tokens: 32_000,
    })
    expect(forward({}, { options: { reasoning_effort: 'medium' } }).thinking).toEqual({
      type: 'enabled',
      budget_tokens: 4096,
    })
  })

  it('adds none of the model’s sampling beside the model’s thinking', () => {
    const { thinking, temperature, top_p } = forward(
      {},
      { temperature: 0.5, options: { top_p: 0.5, reasoning_effort: 'low' } },
    )
    expect([thinking, temperature, top_p]).toEqual([{ type: 'enabled', budget_tokens: 1024 }, undefined, undefined])
  })

  it('keeps an explicit stream: false, unless the model only streams', () => {
    expect(forward({ stream: false }).stream).toBe(false)
    expect(forward({ stream: false }, { stream: true }).stream).toBe(true)
  })

  it('leaves the vendor’s own thinking alone', () => {
    const body = { ...budgeted, messages: loop('theirs') }
    expect(forward(body, { temperature: 0.5 })).toEqual({ ...body, model: 'm' })
  })

  it('stops thinking for a tool loop whose thinking was foreign', () => {
    const context_management = { edits: [{ type: 'clear_thinking_20251015' }] }
    expect(forward({ ...budgeted, context_management, messages: loop(ownSignature()) })).toEqual({
      model: 'm',
      max_tokens: 9000,
      messages: [HI, { role: 'assistant', content: [USE] }, RESULT],
    })
  })

  it('keeps the budget below a lowered limit', () => {
    expect(forward(budgeted, { max_output_tokens: 4000 })).toMatchObject({
      max_tokens: 4000,
      thinking: { budget_tokens: 2000 },
    })
    expect(forward(budgeted, { max_output_tokens: 500 }).thinking).toBeUndefined()
  })
})

describe('writing a stream', () => {
  const call = (id: string, input: JsonObject = {}): AssistantBlock => ({ type: 'tool_call', id, name: 'look', input })
  const start = (index: number, block: AssistantBlock): BlockEvent => ({ type: 'block_start', index, block })
  const piece = (index: number, delta: string): BlockEvent => ({ type: 'block_delta', index, delta })
  const end = (index: number, block: AssistantBlock): BlockEvent => ({ type: 'block_end', index, block })
  const thought: AssistantBlock = { type: 'reasoning', text: 'Hm' }
  const reply: Reply = {
    model_name: 'm',
    content: [thought, call('a', { n: 1 }), call('b', { n: 2 }), text('So')],
    stop_reason: 'tool_use',
    usage: { ...unknownUsage(), input_tokens: 30, cache_read_tokens: 20, output_tokens: 5 },
    response_id: null,
    request_id: null,
  }
  const finalMessage = (body: string) =>
    new Anthropic({
      apiKey: 'k',
      authToken: null,
      baseURL: 'http://127.0.0.1',
      fetch: async () => new Response(body),
    }).messages
      .stream({ model: 'm', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }] })
      .finalMessage()

  it('closes each block before the next, where calls interleave or are encoded twice', async () => {
    const writer = read({}).stream('m')
    const events = [
      start(0, thought),
      piece(0, 'Hm'),
      end(0, thought),
      start(1, call('a')),
      piece(1, '{"n"'),
      start(2, call('b')),
      piece(2, JSON.stringify('{"n":2}')),
      piece(1, ':1}'),
      start(3, text('')),
      piece(3, 'So'),
      end(3, text('So')),
      end(1, call('a', { n: 1 })),
      end(2, call('b', { n: 2 })),
    ]
    const body = writer.keepAlive() + events.map((event) => writer.block(event)).join('') + writer.end(reply)
    const order = [...body.matchAll(/"content_block_(start|stop)","index":(\d)/g)].map(([, edge, at]) => `${edge}${at}`)
    expect(order.join(' ')).toBe('start0 stop0 start1 stop1 start2 stop2 start3 stop3')
    const content = [
      thinking(ownSignature()),
      { ...USE, input: { n: 1 } },
      { ...USE, id: 'b', input: { n: 2 } },
      text('So'),
    ]
    const usage = { input_tokens: 10, cache_read_input_tokens: 20, output_tokens: 5 }
    expect(await finalMessage(body)).toMatchObject({ content, usage, stop_reason: 'tool_use' })
    expect(read({}).reply(reply, 'm')).toMatchObject({ content, usage, stop_reason: 'tool_use' })
  })

  it('does not hold a call back behind one whose arguments are whole', () => {
    const writer = read({}).stream('m')
    for (const event of [start(0, call('a')), piece(0, '{}'), start(1, call('b')), piece(1, '{')]) writer.block(event)
    expect(writer.block(piece(1, '"n"'))).toBe(
      'event: content_block_delta\ndata: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"\\"n\\""}}\n\n',
    )
  })

  it('fails in words on which Claude Code compacts', async () => {
    const body = read({}).stream('m').fail({ status: 400, code: 'MODEL_CONTEXT_TOO_LONG', message: 'Too much.' })
    await expect(finalMessage(body)).rejects.toThrow(/prompt is too long/)
  })
})

it('lists models only to a client with Anthropic’s headers', () => {
  expect(adapter.route('GET', '/v1/models', { 'anthropic-version': '1' })).toEqual({ operation: 'models' })
  expect(adapter.route('GET', '/v1/models', { authorization: 'Bearer t' })).toBeUndefined()
})

it('asks an endpoint for caching and for one call at a time, and to count without tuning', () => {
  const tools = [{ name: 'look', parameters: {} }]
  const request = {
    system: 'Rules',
    messages: [userMessage('Hi')],
    tools,
    cache: true,
    parallel_tool_calls: false,
    top_k: 3,
  }
  const body = protocol.request.write({ request, model: 'm', options: {}, stream: true })
  const cache_control = { type: 'ephemeral' }
  const counted = {
    model: 'm',
    system: [{ ...text('Rules'), cache_control }],
    ...asking({ ...text('Hi'), cache_control }),
    tools: [TOOL],
    tool_choice: { type: 'auto', disable_parallel_tool_use: true },
  }
  expect(body).toEqual({ ...counted, top_k: 3, max_tokens: 4096, stream: true })
  expect(protocol.counting?.write(body, 'm')).toEqual(counted)
})
