import { describe, expect, test } from 'vitest'
import { unknownUsage } from '#shared/neutral.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { replay } from '../serving/streams.ts'
import { forwardTarget } from '../serving/testing/forward-target.ts'
import { adapter } from './adapter.ts'

const text = (words) => ({ type: 'text', text: words })
const call = (id, name, input) => ({ type: 'tool_call' as const, id, name, input })
const reply = (content, stop_reason = 'stop') => ({ content, stop_reason, usage: unknownUsage() })
const payloads = (frames) => [...frames.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data))

const codex = adapter.read({
  instructions: 'One',
  input: [
    { type: 'message', role: 'developer', content: [{ type: 'input_text', text: 'Two' }] },
    { role: 'user', content: 'Hi' },
    { type: 'reasoning', summary: [], encrypted_content: ownSignature() },
    { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'On it' }] },
    { type: 'web_search_call', id: 'ws_1' },
    { type: 'custom_tool_call', call_id: 'a', name: 'patch', input: '*** patch' },
    { type: 'function_call', call_id: 'b', namespace: 'docs', name: 'find', arguments: '{"q":1}' },
    { type: 'custom_tool_call_output', call_id: 'a', output: 'Done' },
    { type: 'function_call_output', call_id: 'b', output: [{ type: 'input_image', image_url: 'https://a.test/i' }] },
    { role: 'developer', content: 'Later' },
  ],
  tools: [
    { type: 'custom', name: 'patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: "x"' } },
    { type: 'function', name: 'docs__find' },
    { type: 'namespace', name: 'docs', tools: [{ type: 'function', name: 'find' }] },
    { type: 'web_search' },
  ],
  reasoning: { effort: 'low', summary: 'auto' },
  include: ['reasoning.encrypted_content'],
  store: false,
  prompt_cache_key: 'k',
})

describe('reading', () => {
  test("Codex's items become turns", () => {
    expect(codex.request.system).toBe('One\n\nTwo')
    expect(codex.request.messages).toEqual([
      { role: 'user', content: [text('Hi')] },
      {
        role: 'assistant',
        content: [text('On it'), call('a', 'patch', { input: '*** patch' }), call('b', 'docs__find_', { q: 1 })],
      },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_call_id: 'a', content: [text('Done')] },
          { type: 'tool_result', tool_call_id: 'b', content: [{ type: 'image', source: { url: 'https://a.test/i' } }] },
          text('Later'),
        ],
      },
    ])
    expect(codex.dropped).toEqual(['prompt_cache_key', 'input.web_search_call', 'reasoning.summary'])
  })

  test('its tools become functions whose names do not collide', () => {
    expect(codex.request.tools).toMatchObject([
      { name: 'patch', parameters: { properties: { input: { description: expect.stringContaining('start: "x"') } } } },
      { name: 'docs__find' },
      { name: 'docs__find_' },
    ])
  })

  test.each([
    [{ previous_response_id: 'resp_1' }, /stored state/],
    [{ background: true }, /stored state/],
    [{ input: [{ id: 'msg_1' }] }, /item_reference/],
    [{ input: [{ role: 'user', content: [{ type: 'input_file', file_id: 'f' }] }] }, /only its vendor holds/],
    [{ input: 7 }, /^input/],
    [{ top_logprobs: 2 }, /^logprobs/],
    [{ tool_choice: { type: 'web_search' } }, /web_search/],
  ])('refuses %j', (fields, problem) => {
    const details = expect.objectContaining({ params: { problem: expect.stringMatching(problem) } })
    expect(() => adapter.read({ input: 'Hi', ...fields })).toThrow(expect.objectContaining({ details }))
  })
})

describe('answering', () => {
  test('every item lives its whole life, in numbered events', () => {
    const content = [
      { type: 'reasoning', text: 'Hm' },
      text(''),
      text('So'),
      call('a', 'patch', { input: '*** patch' }),
      call('b', 'docs__find_', {}),
    ]
    const events = payloads(replay(codex.stream('mine'), reply(content, 'tool_use')))
    const item = (...steps) => ['output_item.added', ...steps, 'output_item.done']
    const said = (name) => [`${name}.delta`, `${name}.done`]
    expect(events.map(({ type }) => type.slice('response.'.length))).toEqual([
      'created',
      'in_progress',
      ...item('reasoning_summary_part.added', ...said('reasoning_summary_text'), 'reasoning_summary_part.done'),
      ...item('content_part.added', ...said('output_text'), 'content_part.done'),
      ...item(...said('custom_tool_call_input')),
      ...item(...said('function_call_arguments')),
      'completed',
    ])
    expect(events.map(({ sequence_number }) => sequence_number)).toEqual([...events.keys()])
    const done = { id: expect.any(String), status: 'completed' }
    const output = [
      {
        id: done.id,
        type: 'reasoning',
        summary: [{ type: 'summary_text', text: 'Hm' }],
        encrypted_content: ownSignature(),
      },
      { ...done, type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'So', annotations: [] }] },
      { ...done, type: 'custom_tool_call', call_id: 'a', name: 'patch', input: '*** patch' },
      { ...done, type: 'function_call', call_id: 'b', namespace: 'docs', name: 'find', arguments: '{}' },
    ]
    expect(events.at(-1).response.output).toEqual(output)
    expect(codex.reply(reply(content, 'tool_use'), 'mine').output).toEqual(output)
  })

  test.each([
    ['max_tokens', 'max_output_tokens'],
    ['content_filter', 'content_filter'],
  ])('%s is incomplete', (stop, reason) => {
    expect(payloads(codex.stream('m').end(reply([], stop))).at(-1)).toMatchObject({
      type: 'response.incomplete',
      response: { status: 'incomplete', incomplete_details: { reason }, usage: null },
    })
  })

  test('a failure leaves a call unfinished, and nothing follows it', () => {
    const writer = codex.stream('m')
    writer.block({ type: 'block_start', index: 0, block: call('a', 'docs__find', {}) })
    expect(payloads(writer.fail({ status: 400, code: 'MODEL_CONTEXT_TOO_LONG', message: 'Long' }))).toMatchObject([
      {
        type: 'response.failed',
        response: { error: { code: 'context_length_exceeded', message: 'Long' }, output: [{ status: 'incomplete' }] },
      },
    ])
    expect(writer.end(reply([]))).toBe('')
  })
})

test('forwarding removes foreign reasoning, and the ids that depend on it or that we made up', () => {
  const ours = codex.reply(reply([text('So')]), 'm').output[0]
  const turn = (signature) => [
    { type: 'reasoning', id: 'rs_1', encrypted_content: signature },
    { type: 'function_call', id: 'fc_1', call_id: 'a' },
  ]
  const isForeign = (signature) => signature === 'foreign'
  const target = forwardTarget({ max_output_tokens: 8, isForeign })
  expect(adapter.forward({ input: [ours, ...turn('foreign'), ...turn('native')], novel: 1 }, target)).toEqual({
    model: 'm',
    input: [{ ...ours, id: undefined }, { type: 'function_call', call_id: 'a' }, ...turn('native')],
    max_output_tokens: 16,
    novel: 1,
  })
})
