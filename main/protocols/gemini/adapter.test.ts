import { GoogleGenAI } from '@google/genai/web'
import { describe, expect, it } from 'vitest'
import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type Reply, unknownUsage } from '#shared/neutral.ts'
import { noteInSignature, ownSignature } from '../serving/own-signature.ts'
import { forwardTarget } from '../serving/testing/forward-target.ts'
import { adapter } from './adapter.ts'

const HI = { role: 'user', parts: [{ text: 'Hi' }] }
const read = (fields: JsonObject) => adapter.read({ contents: [HI], ...fields })
const model = (...parts: unknown[]) => ({ role: 'model', parts })
const user = (...parts: unknown[]) => ({ role: 'user', parts })
const calling = (name: string, id?: string) => ({ functionCall: { id, name, args: {} } })
const answering = (name: string, id?: string) => ({ functionResponse: { id, name, response: { output: 'ok' } } })

it.each([
  ['/v1beta/models/a:generateContent', { operation: 'generate', stream: false, model: 'a' }],
  ['/v1/models/org/a:7b:streamGenerateContent', { operation: 'generate', stream: true, model: 'org/a:7b' }],
  ['/v1beta/models/my%20%E6%A8%A1%2F5%%3AcountTokens', { operation: 'count', stream: false, model: 'my 模/5%' }],
  ['/v1beta/models/a:constructor', undefined],
])('routes %s', (path, route) => expect(adapter.route('POST', path, {})).toEqual(route))

describe('reading a request', () => {
  it('names what it drops as the client spelled it', () => {
    const { dropped } = read({
      novel_field: 1,
      generation_config: { max_output_tokens: 9, new_knob: 1 },
      tool_config: { new_mode: 1 },
      tools: [{ google_search: {} }, { function_declarations: [{ name: 'f', new_hint: 1 }] }],
      contents: [HI, model({ text: 'Yes', thought_signature: 'x', part_note: 1 }), HI],
    })
    expect(dropped.toSorted()).toEqual([
      'functionDeclarations.new_hint',
      'generationConfig.new_knob',
      'novel_field',
      'parts.part_note',
      'toolConfig.new_mode',
    ])
  })

  it('takes snake_case and Google’s schemas, and leaves the client’s own names alone', () => {
    const parameters = {
      type: 'OBJECT',
      property_ordering: ['type'],
      properties: {
        type: { type: 'STRING', enum: ['OBJECT'], nullable: true },
        any_of: { type: 'ARRAY', min_items: '1', items: { any_of: [{ type: 'INTEGER' }] } },
      },
    }
    const { request, dropped } = read({
      system_instruction: { parts: { text: 'Rules' } },
      contents: [
        { parts: [{ inline_data: { mime_type: 'image/png', data: '-_-_' } }] },
        model({ text: 'Hm', thought: true }, { text: 'Lo' }),
        model({ text: 'ok' }, { function_call: { id: 'a', name: 'look', args: { the_key: 1 } } }),
        user({ function_response: { name: 'look', response: { error: 'No' } } }),
      ],
      tools: [{ function_declarations: [{ name: 'look', parameters }] }, { google_search: {} }],
      tool_config: { function_calling_config: { mode: 'any', allowed_function_names: ['look'] } },
      generation_config: { top_k: 4, seed: 1, thinking_config: { thinking_level: 'low' } },
    })
    const properties = {
      type: { type: ['string', 'null'], enum: ['OBJECT', null] },
      any_of: { type: 'array', minItems: 1, items: { anyOf: [{ type: 'integer' }] } },
    }
    expect(request).toEqual({
      system: 'Rules',
      messages: [
        { role: 'user', content: [{ type: 'image', source: { media_type: 'image/png', data: '+/+/' } }] },
        {
          role: 'assistant',
          content: [
            { type: 'text', text: 'Look' },
            { type: 'tool_call', id: 'a', name: 'look', input: { the_key: 1 } },
          ],
        },
        {
          role: 'user',
          content: [
            { type: 'tool_result', tool_call_id: 'a', is_error: true, content: [{ type: 'text', text: 'No' }] },
          ],
        },
      ],
      tools: [{ name: 'look', parameters: { type: 'object', properties } }],
      tool_choice: { name: 'look' },
      web_search: {},
      top_k: 4,
      reasoning_effort: 'low',
    })
    expect(dropped).toEqual(['generationConfig.seed'])
  })

  it('pairs results with calls by id, by our signature, or by name and order', () => {
    const { request } = read({
      contents: [
        HI,
        model(calling('f'), calling('g'), { ...calling('f'), thoughtSignature: ownSignature('noted') }),
        user(answering('g'), answering('f', 'invented'), answering('f')),
        model(calling('f', 'x'), calling('f', 'y')),
        user(answering('f', 'y'), answering('f', 'x')),
        model(calling('f', 'x')),
        user(answering('f', 'x')),
      ],
    })
    const ids = request.messages
      .slice(1)
      .map(({ content }) =>
        content.map((block) => ('id' in block ? block.id : 'tool_call_id' in block && block.tool_call_id)),
      )
    const [first, second, third] = [1, 2, 3].map((nth) => `call_unnamed_${nth}`)
    expect(ids).toEqual([[first, second, 'noted'], [second, first, 'noted'], ['x', 'y'], ['y', 'x'], [third], [third]])
  })

  it.each([
    [{ generationConfig: { candidateCount: 2 } }, /candidateCount/],
    [{ generationConfig: { responseModalities: ['AUDIO'] } }, /responseModalities/],
    [{ cached_content: 'cachedContents/1' }, /stored state/],
    [{ contents: [user({ fileData: { fileUri: 'gs://bucket/a.wav' } })] }, /only its vendor holds/],
    [{ contents: [user(answering('f'))] }, /must answer/],
    [{ contents: 'Hi' }, /contents/],
  ])('refuses %j', (fields, problem) => {
    const details = expect.objectContaining({ params: { problem: expect.stringMatching(problem) } })
    expect(() => read(fields)).toThrow(expect.objectContaining({ code: 'MODEL_INVALID_REQUEST', details }))
  })
})

it('forwards a request in its own spelling, with Google’s placeholder on foreign calls', () => {
  const theirs = model({ text: 'Hm', thought: true }, { ...calling('f'), thoughtSignature: 'theirs' })
  const ours = model(
    { text: 'Hm', thought: true, thoughtSignature: ownSignature() },
    { ...calling('f'), thought_signature: ownSignature('a') },
  )
  const body = {
    novel: 1,
    contents: [HI, theirs, HI, model({ text: 'A piece', thought: true }), ours],
    generation_config: { max_output_tokens: 900, seed: 1 },
  }
  const before = structuredClone(body)
  const isForeign = (signature: string) => noteInSignature(signature) !== undefined
  expect(
    adapter.forward(body, forwardTarget({ temperature: 0.5, max_output_tokens: 100, stream: true, isForeign })),
  ).toEqual({
    novel: 1,
    contents: [HI, theirs, HI, model({ ...calling('f'), thought_signature: 'skip_thought_signature_validator' })],
    generation_config: { max_output_tokens: 100, seed: 1, temperature: 0.5 },
  })
  expect(body).toEqual(before)
})

describe('writing a stream', () => {
  const call: AssistantBlock = { type: 'tool_call', id: 'a', name: 'look', input: { n: 1 } }
  const content: AssistantBlock[] = [{ type: 'reasoning', text: 'Hm' }, { type: 'text', text: 'So' }, call]
  const usage = { ...unknownUsage(), input_tokens: 3, output_tokens: 7, reasoning_tokens: 2, total_tokens: 10 }
  const reply: Reply = { model_name: 'm', content, stop_reason: 'tool_use', usage, response_id: null, request_id: null }

  async function chunksOf(body: string) {
    const { models } = new GoogleGenAI({ apiKey: 'k', vertexai: false, httpOptions: { baseUrl: 'http://127.0.0.1' } })
    const config = { httpOptions: { fetch: async () => new Response(body) } }
    return Array.fromAsync(await models.generateContentStream({ model: 'm', contents: 'Hi', config }))
  }

  it.each([true, false])('sends whole calls and a finish reason, with includeThoughts %s', async (includeThoughts) => {
    const writer = read({ generationConfig: { thinkingConfig: { includeThoughts } } }).stream('m')
    const frames = content.flatMap((block, index) => [
      writer.block({ type: 'block_start', index, block }),
      writer.keepAlive(),
      writer.block({ type: 'block_delta', index, delta: 'text' in block ? block.text : '{"n":1}' }),
      writer.block({ type: 'block_end', index, block }),
    ])
    const chunks = await chunksOf(frames.join('') + writer.end(reply))
    expect(chunks.flatMap(({ candidates }) => candidates?.[0]?.content?.parts)).toEqual([
      ...(includeThoughts
        ? [
            { text: 'Hm', thought: true },
            { text: '', thought: true, thoughtSignature: ownSignature() },
          ]
        : []),
      { text: 'So' },
      { functionCall: { id: 'a', name: 'look', args: { n: 1 } }, thoughtSignature: ownSignature('a') },
      { text: '' },
    ])
    expect(chunks.at(-1)).toMatchObject({
      candidates: [{ finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 5, thoughtsTokenCount: 2, totalTokenCount: 10 },
    })
  })

  it('fails in a way that the SDK throws on', async () => {
    const body =
      adapter.keep_alive + adapter.streamError({ status: 502, code: 'MODEL_STREAM_INTERRUPTED', message: 'Cut.' })
    await expect(chunksOf(body)).rejects.toMatchObject({ status: 502, message: expect.stringContaining('Cut.') })
  })
})
