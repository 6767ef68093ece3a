// Replies that real servers send, and that are easy to take for something else.
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { textOf, userMessage } from '#shared/neutral.ts'
import { chat } from '../chat/protocol.ts'
import { gemini } from '../gemini/protocol.ts'
import { writeUsage } from '../messages/mappings.ts'
import { messages } from '../messages/protocol.ts'
import { responses } from '../responses/protocol.ts'
import { promptMentions, withThinkElement } from '../sending/history.ts'
import { ReplyBuilder } from './reply-builder.ts'

const SEEDED = { seed: 15, numRuns: 100 }

function read(protocol, payloads, settings = {}) {
  const deltas = []
  const onEvent = ({ type, index, delta }) => type === 'block_delta' && (deltas[index] = (deltas[index] ?? '') + delta)
  const builder = new ReplyBuilder({ issuer: 'i', onEvent, ...settings })
  payloads.forEach(protocol.reply.createReader(builder))
  const stop_reason = builder.finish()
  const { content, usage } = builder
  const calls = content.filter(({ type }) => type === 'tool_call').map(({ input }) => input)
  return { stop_reason, content, usage, calls, deltas, text: textOf(content), reasoning: textOf(content, 'reasoning') }
}

const whole = (message, usage?) => ({ choices: [{ message, finish_reason: '' }], usage })
const delta = (fields) => ({ choices: [{ delta: fields }] })
const fragment = (args, name?, id?) => delta({ tool_calls: [{ index: 0, id, function: { name, arguments: args } }] })
const candidate = (...parts) => ({ candidates: [{ content: { parts }, finishReason: 'STOP' }] })
const BLANK = { name: '', arguments: '' }

describe('empty values', () => {
  test.each([
    [chat, whole({ content: 'Hi', refusal: '', function_call: BLANK, audio: { id: '', data: '', transcript: '' } })],
    [chat, whole({ content: 'Hi', tool_calls: [{ id: '', type: '', function: BLANK }] })],
    [chat, whole({ content: 'Hi', function_call: { name: '', arguments: '{}' }, images: [] })],
    [gemini, candidate({ text: 'Hi', functionCall: { name: '', args: null }, inlineData: { mimeType: '', data: '' } })],
    [gemini, candidate({ text: 'Hi' }, { functionCall: {} })],
    [
      messages,
      {
        content: [
          { type: 'text', text: 'Hi' },
          { type: 'tool_use', id: '', name: '', input: {} },
        ],
      },
    ],
    [
      responses,
      {
        output: [
          { type: 'message', content: [{ type: 'output_text', text: 'Hi' }] },
          { type: 'function_call', call_id: '', ...BLANK },
        ],
      },
    ],
  ])('are not a call or media (%#)', (protocol, payload) => {
    expect(read(protocol, [payload])).toMatchObject({ stop_reason: 'stop', content: [{ type: 'text', text: 'Hi' }] })
  })

  test('do not disturb a call that is streaming', () => {
    const blank = delta({ function_call: BLANK })
    const payloads = [blank, fragment('{"a"', 'look', 'c'), blank, fragment(':1}', '', ''), blank]
    expect(read(chat, payloads).calls).toEqual([{ a: 1 }])
  })

  test('are not a count of tokens', () => {
    const zeros = { choices: [], usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 } }
    expect(read(chat, [whole({ content: 'Hi' }), zeros]).usage.input_tokens).toBeNull()
    expect(read(chat, [whole({ content: 'Hi' }, { prompt_tokens: 9 }), zeros]).usage.input_tokens).toBe(9)
  })

  test('do not hide arguments whose tool has no name', () => {
    expect(() => read(chat, [fragment('{"a":1}')])).toThrow(expect.objectContaining({ code: 'MODEL_INVALID_RESPONSE' }))
  })
})

describe('arguments', () => {
  const STREAMS = {
    chat: (pieces) =>
      read(
        chat,
        pieces.map((piece, nth) => (nth ? fragment(piece) : fragment(piece, 'look', 'c'))),
      ),
    'chat, naming the call each time': (pieces) =>
      read(
        chat,
        pieces.map((piece) => fragment(piece, 'look', 'c')),
      ),
    messages: (pieces) =>
      read(messages, [
        {
          type: 'content_block_start',
          index: 0,
          content_block: { type: 'tool_use', id: 'c', name: 'look', input: {} },
        },
        ...pieces.map((partial_json) => ({ type: 'content_block_delta', index: 0, delta: { partial_json } })),
        { type: 'message_stop' },
      ]),
    responses(pieces) {
      const item = { type: 'function_call', id: 'fc', call_id: 'c', name: 'look' }
      return read(responses, [
        { type: 'response.output_item.added', item },
        ...pieces.map((piece) => ({ type: 'response.function_call_arguments.delta', item_id: 'fc', delta: piece })),
        { type: 'response.output_item.done', item: { ...item, arguments: pieces.join('') } },
      ])
    },
  }

  describe.each(Object.entries(STREAMS))('on %s', (_, stream) => {
    test.each([
      [['{}', '{"a":', '1}']],
      [['{}', '', '{}', '{"a":1}']],
      [['{}{"a"', ':1}']],
      [['null', '{"a":1}']],
      [['""', '{"a":1}']],
      [['{"a":', '1}', '{}']],
      [['{"a":1}', '{"a":1}']],
    ])('%j is one call, and streams as one object', (pieces) => {
      expect(stream(pieces)).toMatchObject({ calls: [{ a: 1 }], deltas: ['{"a":1}'] })
    })

    test('an empty object that is real is kept, however the arguments are cut', async () => {
      const value = fc.constantFrom({}, '{}', '{}{}', [{}, {}], null, '', { a: {} })
      const inputs = fc.dictionary(fc.constantFrom('a', '{}'), value).map((input) => JSON.stringify(input))
      const property = fc.property(
        inputs,
        fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1 }),
        (json, sizes) => {
          const pieces = []
          for (let at = 0; at < json.length;) pieces.push(json.slice(at, (at += sizes[pieces.length % sizes.length])))
          expect(stream(pieces)).toMatchObject({ calls: [JSON.parse(json)], deltas: [json] })
        },
      )
      await fc.assert(property, SEEDED)
    })
  })

  test('two different objects are not passed off as one of them', () => {
    expect(() => STREAMS.chat(['{"a":1}', '{"a":2}'])).toThrow(
      expect.objectContaining({ code: 'MODEL_INVALID_RESPONSE' }),
    )
  })
})

describe('reasoning', () => {
  const spelt = (text: string) => Array.from(text, (content) => delta({ content }))

  test.each([
    ['<thinking>', '</thinking>'],
    ['<thought>', '</thought>'],
    ['<reasoning>', '</reasoning>'],
    ['<seed:think>', '</seed:think>'],
    ['[THINK]', '[/THINK]'],
    ['◁think▷', '◁/think▷'],
  ])('in %s is kept apart, and goes back in the same element', (open, close) => {
    const said = `${open}a < [b] ◁${close}Eight`
    const { content, text, reasoning } = read(chat, spelt(said))
    expect([reasoning, text]).toEqual(['a < [b] ◁', 'Eight'])
    expect(withThinkElement({ role: 'assistant', content }).content).toEqual([{ type: 'text', text: said }])
  })

  test.each(['[1]', '[', '<thoughts>a</thoughts>', 'Use <thinking>a</thinking>'])('is not found in %s', (said) => {
    expect(read(chat, spelt(said))).toMatchObject({ text: said, reasoning: '' })
  })

  test('in an element that the prompt asks for is the answer', () => {
    const request = { messages: [userMessage('Explain in <reasoning> tags, then give a score.')] }
    const said = '<reasoning>Fair</reasoning>7'
    expect(read(chat, spelt(said), { isAskedFor: (tag) => promptMentions(request, tag) }).text).toBe(said)
  })

  test.each([
    { reasoning_details: [{ type: 'reasoning.text', text: 'Hm' }] },
    { reasoning_details: [{ type: 'reasoning.text', text: 'Hm' }], reasoning: 'Hm' },
    { reasoning_text: 'Hm' },
  ])('is read once from %j', (fields) => {
    expect(read(chat, [whole({ content: 'Hi', ...fields })])).toMatchObject({ reasoning: 'Hm', text: 'Hi' })
  })
})

test.each([
  [chat, [whole({ images: [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }] })], 'image', ''],
  [chat, ['He', 'llo'].map((transcript) => delta({ audio: { data: 'AAAA', transcript } })), 'audio', 'Hello'],
  [gemini, [candidate({ text: 'See' }, { inlineData: { mimeType: 'image/png', data: 'AAAA' } })], 'image', 'See'],
  [gemini, [candidate({ inlineData: { mimeType: 'audio/L16;rate=24000', data: 'AAAA' } })], 'audio', ''],
  [responses, [{ output: [{ type: 'image_generation_call', result: 'AAAA' }] }], 'image', ''],
])('media that a model made is marked (%#)', (protocol, payloads, kind, words) => {
  const { content, text } = read(protocol, payloads)
  expect([content.flatMap(({ media }) => media ?? []), text]).toEqual([[kind], words])
})

test("Mistral's cached tokens are read", () => {
  expect(read(chat, [whole({}, { prompt_tokens: 90, num_cached_tokens: 80 })]).usage.cache_read_tokens).toBe(80)
})

test('tokens counted as both written to the cache and read from it reach a Messages client once', () => {
  const counts = { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 90, cache_write_tokens: 90 } }
  const usage = writeUsage(read(chat, [whole({}, counts)]).usage)
  expect(usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens).toBe(100)
})
