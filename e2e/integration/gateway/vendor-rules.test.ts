// What one vendor's clients send as a matter of course, and the next vendor refuses or has no place for.
import { describe, expect, test } from 'vitest'
import { GREETING, objectsIn } from '#e2e/support/contract-server/index.ts'
import { expectError, useGateway } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { ask, upstream } = gateway
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='
const user = (content) => ({ role: 'user', content })
const toolOf = (parameters) => ({ type: 'function', function: { name: 'look', parameters } })
const adjusted = () => expect.poll(async () => (await gateway.logged())[0]?.adjusted)

describe('Anthropic gets', () => {
  test.each([
    [['\n', 'END', ''], ['END']],
    ['\n\n', undefined],
  ])('only the stop sequences of %j that hold more than whitespace', async (stop, taken) => {
    expect((await upstream(CHAT, MESSAGES, { stop })).stop_sequences).toEqual(taken)
    await adjusted().toBe('stop')
  })

  test('a reply to continue without its trailing whitespace', async () => {
    const turns = [user('One'), { role: 'assistant', content: 'A \n' }]
    const { messages } = await upstream(CHAT, MESSAGES, { messages: [...turns, ...turns] })
    expect(messages.map(({ content }) => content[0].text)).toEqual(['One', 'A \n', 'One', 'A'])
  })

  test("a turn's calls after its text", async () => {
    const input = [
      user('Go'),
      { type: 'function_call', call_id: 'a', name: 'look', arguments: '{}' },
      { role: 'assistant', content: 'Looking' },
      { type: 'function_call_output', call_id: 'a', output: 'Done' },
    ]
    const { messages } = await upstream(RESPONSES, MESSAGES, { input })
    expect(messages[1].content.map(({ type }) => type)).toEqual(['text', 'tool_use'])
  })

  test.each(['image/jpeg', 'image/jpg'])('the true type of a PNG that is labelled %s', async (label) => {
    const messages = [user([{ type: 'image_url', image_url: { url: `data:${label};base64,${PNG}` } }])]
    expect((await upstream(CHAT, MESSAGES, { messages })).messages[0].content[0].source.media_type).toBe('image/png')
  })

  test.each(['oneOf', 'anyOf', 'allOf'])("one object for a tool's schema that opens with %s", async (keyword) => {
    const branches = [
      { properties: { by: { const: 'id' }, id: { type: 'integer' } }, required: ['id'] },
      { properties: { by: { const: 'url' }, url: { type: 'string' } }, required: ['url'] },
    ]
    const schema = { properties: { depth: { type: 'integer' } }, required: ['depth'], [keyword]: branches }
    expect((await upstream(CHAT, MESSAGES, { tools: [toolOf(schema)] })).tools[0].input_schema).toEqual({
      type: 'object',
      properties: {
        by: { anyOf: [{ const: 'id' }, { const: 'url' }] },
        id: { type: 'integer' },
        url: { type: 'string' },
        depth: { type: 'integer' },
      },
      required: ['depth'],
      description: expect.stringContaining(JSON.stringify({ [keyword]: branches })),
    })
    await adjusted().toBe('tools.parameters')
  })
})

test.each([CHAT, RESPONSES] as const)('%s gets properties for a tool that takes nothing', async (to) => {
  const { tools } = await upstream(MESSAGES, to, { tools: [{ name: 'now', input_schema: { type: 'object' } }] })
  expect(objectsIn(tools)).toContainEqual({ type: 'object', properties: {} })
})

test('Responses gets its lowest limit for a limit of 0', async () => {
  expect((await upstream(MESSAGES, RESPONSES, { max_tokens: 0 })).max_output_tokens).toBe(16)
})

test("a Gemini client's numbered enum arrives as numbers", async () => {
  const floor = { type: 'INTEGER', enum: ['101', '201'] }
  const parameters = { type: 'OBJECT', properties: { floor, door: { type: 'STRING', enum: ['1'] } } }
  const { tools } = await upstream(GEMINI, CHAT, { tools: [{ functionDeclarations: [{ name: 'go', parameters }] }] })
  expect(tools[0].function.parameters.properties).toMatchObject({ floor: { enum: [101, 201] }, door: { enum: ['1'] } })
})

test.each([
  ['top_k', MESSAGES, CHAT, { top_k: 5 }],
  ['top_k,stop', MESSAGES, RESPONSES, { top_k: 5, stop_sequences: ['END'] }],
  ['parallel_tool_calls', CHAT, GEMINI, { tools: [toolOf({})], parallel_tool_calls: false }],
  ['reasoning_effort', CHAT, MESSAGES, { tools: [toolOf({})], tool_choice: 'required', reasoning_effort: 'low' }],
  ['thread', MESSAGES, CHAT, { thread: { type: 'create' } }],
] as const)('the log names %s, which %s sends and %s does not get', async (names, from, to, fields) => {
  await upstream(from, to, fields)
  await adjusted().toBe(names)
})

test.each([
  ['thread', { thread: { type: 'continue', previous_message_id: 'msg_1' } }],
  [
    'compaction',
    { messages: [{ role: 'assistant', content: [{ type: 'compaction', encrypted_content: 'AAAA' }] }, user('On')] },
  ],
])('a Messages request whose earlier turns are behind a %s is refused, not answered in part', async (name, fields) => {
  expect(await expectError(await ask(MESSAGES, CHAT, { fields }), MESSAGES, 400)).toContain(name)
  expect(gateway.server.requests).toEqual([])
})

describe("a Chat model's options hold for a Chat client", () => {
  const round = (id) => [
    { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'look', arguments: '{}' } }] },
    { role: 'tool', tool_call_id: id, content: 'Done' },
  ]

  test('short ids, and a turn between a result and the user', async () => {
    const model = await gateway.add(CHAT, { protocol_options: { short_tool_ids: true, assistant_after_tools: true } })
    const sent = [user('Go'), ...round('call_of_another_model'), ...round('Own4Own56'), user('And?')]
    const { messages } = await upstream(CHAT, model, { messages: sent })
    expect(messages).toEqual([
      user('Go'),
      ...round('id0000001'),
      ...round('Own4Own56'),
      { role: 'assistant', content: 'Noted.' },
      user('And?'),
    ])
  })

  test('a whole reply from a model that only streams has its usage', async () => {
    const model = await gateway.add(CHAT, { protocol_options: { stream_only: true } })
    expect(await (await ask(CHAT, model)).json()).toMatchObject({
      choices: [{ message: { content: GREETING } }],
      usage: { prompt_tokens: 11, completion_tokens: 7 },
    })
  })
})
