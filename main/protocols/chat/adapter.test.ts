import { describe, expect, test } from 'vitest'
import { unknownUsage } from '#shared/neutral.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { forwardTarget } from '../serving/testing/forward-target.ts'
import { adapter } from './adapter.ts'
import { chat } from './protocol.ts'

const HI = [{ role: 'user', content: 'Hi' }]
const text = (words) => ({ type: 'text', text: words })
const call = (id, args) => ({ id, type: 'function', function: { name: 'look', arguments: args } })
const reply = (content, stop_reason = 'stop') => ({
  content,
  stop_reason,
  usage: { ...unknownUsage(), input_tokens: 11, output_tokens: 7, cache_read_tokens: 3 },
})
const USAGE = { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18, prompt_tokens_details: { cached_tokens: 3 } }
const payloads = (frames) => [...frames.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data))

test("lists models unless the headers are another vendor's", () => {
  expect(adapter.route('GET', '/v1/models', {})).toEqual({ operation: 'models' })
  expect(adapter.route('GET', '/v1/models', { 'anthropic-version': '1' })).toBeUndefined()
  expect(adapter.route('GET', '/v1/models', { 'x-goog-api-key': 'k' })).toBeUndefined()
  expect(adapter.route('POST', '/v1/embeddings', {})).toEqual({ operation: 'embeddings' })
})

describe('reading', () => {
  test('keeps a conversation, and names what it drops', () => {
    const image = { type: 'image_url', image_url: { url: 'data:image/PNG;base64,AAAA', detail: 'low' } }
    const { request, dropped } = adapter.read({
      messages: [
        { role: 'system', content: 'One' },
        { role: 'developer', content: [text('Two')] },
        { role: 'user', content: 'Hi', name: 'ann' },
        { role: 'assistant', content: null, reasoning_content: 'Hm', tool_calls: [call('a', ''), call('b', '{"x')] },
        { role: 'tool', tool_call_id: 'a', content: [image] },
        { role: 'tool', tool_call_id: 'b', content: '' },
        { role: 'system', content: 'Later' },
      ],
      tools: [{ type: 'function', function: { name: 'look' } }],
      tool_choice: { type: 'function', function: { name: 'look' } },
      response_format: { type: 'json_schema', json_schema: { name: 'x', schema: { type: 'object' } } },
      max_completion_tokens: 9,
      reasoning_effort: 'high',
      stop: 'END',
      seed: 1,
      user: null,
    })
    const picture = { type: 'image', source: { media_type: 'image/png', data: 'AAAA' }, detail: 'low' }
    expect(request).toEqual({
      system: 'One\n\nTwo',
      messages: [
        { role: 'user', content: [text('Hi')] },
        {
          role: 'assistant',
          content: [
            { type: 'tool_call', id: 'a', name: 'look', input: {} },
            { type: 'tool_call', id: 'b', name: 'look', input: { arguments: '{"x' } },
          ],
        },
        {
          role: 'user',
          content: [
            { type: 'tool_result', tool_call_id: 'a', content: [picture] },
            { type: 'tool_result', tool_call_id: 'b', content: [] },
            text('Later'),
          ],
        },
      ],
      tools: [{ name: 'look', parameters: { type: 'object', properties: {} } }],
      tool_choice: { name: 'look' },
      json: { schema: { type: 'object' } },
      max_output_tokens: 9,
      reasoning_effort: 'high',
      stop: ['END'],
    })
    expect(dropped).toEqual(['seed', 'messages.name', 'messages.reasoning_content'])
  })

  const part = (fields) => ({ messages: [{ role: 'user', content: [fields] }] })
  test.each([
    [{ n: 2 }, /^n other/],
    [{ logprobs: true }, /^logprobs/],
    [{ modalities: ['text', 'audio'] }, /^audio/],
    [{ messages: [] }, /empty/],
    [{ messages: [{ role: 'robot' }] }, /role/],
    [{ temperature: 'hot' }, /^temperature/],
    [{ tool_choice: { type: 'function', function: { name: 'absent' } } }, /not in tools/],
    [part({ type: 'input_audio' }), /input_audio/],
    [part({ type: 'file' }), /file/],
    [part({ type: 'image_url', image_url: { url: 'file:///tmp/a.png' } }), /image_url/],
    [{ messages: [{ role: 'assistant', tool_calls: [call('a', '['.repeat(2000))] }] }, /too deeply/],
  ])('refuses bad request %#', (fields, problem) => {
    const details = expect.objectContaining({ params: { problem: expect.stringMatching(problem) } })
    expect(() => adapter.read({ messages: HI, ...fields })).toThrow(expect.objectContaining({ details }))
  })

  test("the client's parallel_tool_calls wins over the model's", () => {
    const tools = [{ type: 'function', function: { name: 'look' } }]
    const { request } = adapter.read({ messages: HI, tools, parallel_tool_calls: false })
    const options = { parallel_tool_calls: true }
    const body = chat.request.write({ request, model: 'm', options, stream: false })
    expect(chat.request.applyQuirks(body, options).parallel_tool_calls).toBe(false)
  })
})

describe('answering', () => {
  const parsed = adapter.read({ messages: HI, stream_options: { include_usage: true } })

  test.each([
    ['max_tokens', 'length'],
    ['content_filter', 'content_filter'],
    ['refusal', 'content_filter'],
    ['stop_sequence', 'stop'],
    ['other', 'stop'],
  ])('%s ends as %s', (reason, finish_reason) => {
    const message = { role: 'assistant', content: '', refusal: null }
    expect(parsed.reply(reply([], reason), 'mine')).toEqual({
      id: expect.stringMatching(/^chatcmpl-/),
      object: 'chat.completion',
      created: expect.any(Number),
      model: 'mine',
      choices: [{ index: 0, message, logprobs: null, finish_reason }],
      usage: USAGE,
    })
  })

  test('interleaved calls leave one after another, each with arguments that parse', () => {
    const writer = parsed.stream('mine')
    const block = (id, input = {}) => ({ type: 'tool_call', id, name: 'look', input })
    const frames = [
      { type: 'block_start', index: 0, block: block('a') },
      { type: 'block_delta', index: 0, delta: '{"x"' },
      { type: 'block_start', index: 1, block: block('b') },
      { type: 'block_delta', index: 1, delta: 'null' },
      { type: 'block_delta', index: 0, delta: ':1}' },
      { type: 'block_end', index: 1, block: block('b') },
      { type: 'block_end', index: 0, block: block('a', { x: 1 }) },
    ].map((event) => writer.block(event))
    const piece = (index, args) => ({ tool_calls: [{ index, function: { arguments: args } }] })
    expect(payloads(frames.join('')).map(({ choices }) => choices[0].delta)).toEqual([
      { role: 'assistant', content: '' },
      { tool_calls: [{ index: 0, ...call('a', '') }] },
      piece(0, '{"x"'),
      piece(0, ':1}'),
      { tool_calls: [{ index: 1, ...call('b', '') }] },
      piece(1, '{}'),
    ])
  })

  test('usage is streamed only if asked for', () => {
    const usages = (of) => payloads(of.stream('m').end(reply([]))).flatMap(({ usage }) => usage ?? [])
    expect([usages(parsed), usages(adapter.read({ messages: HI }))]).toEqual([[USAGE], []])
  })

  test('a failure is an error, with no stop and no end marker', () => {
    const frames = parsed.stream('m').fail({ status: 429, code: 'MODEL_QUOTA_EXHAUSTED', message: 'Spent' })
    expect(frames).not.toMatch(/DONE|finish_reason":"/)
    expect(payloads(frames).at(-1)).toEqual({
      error: { message: 'Spent', type: 'insufficient_quota', param: null, code: 'insufficient_quota' },
    })
  })
})

test("forwarding changes only the model's settings and foreign reasoning", () => {
  const theirs = { role: 'assistant', content: 'A', reasoning_content: 'Theirs' }
  const ours = { ...theirs, reasoning_signature: ownSignature() }
  const body = Object.freeze({ model: 'mine', messages: [theirs, ours], max_tokens: 900, temperature: 0, novel: 1 })
  const target = forwardTarget({
    options: { top_p: 0.5 },
    temperature: 1,
    max_output_tokens: 100,
    isForeign: (signature) => signature === ownSignature(),
  })
  expect(adapter.forward(body, target)).toEqual({
    model: 'm',
    messages: [theirs, { role: 'assistant', content: 'A' }],
    max_tokens: 100,
    temperature: 0,
    top_p: 0.5,
    novel: 1,
  })
})
