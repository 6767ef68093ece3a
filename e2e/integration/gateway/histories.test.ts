// A conversation that began with another vendor carries on, and the log names what it lost.
import { expect, test } from 'vitest'
import { useGateway } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { upstream } = gateway
const adjusted = () => expect.poll(async () => (await gateway.logged())[0]?.adjusted)
const user = (content) => ({ role: 'user', content })
const text = (words) => ({ type: 'text', text: words })
const shapeOf = ({ messages }) =>
  messages.map(({ role, content }) => `${role}: ${content.map(({ type }) => type).join()}`)
const PNG = 'iVBORw0KGgoAAAAN'
const IMAGE = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } }

test.each([
  [CHAT, { messages: [user('Draw'), { role: 'assistant', content: 'Here', images: [IMAGE] }, user('Bluer')] }],
  [CHAT, { messages: [user('Draw'), { role: 'assistant', content: [IMAGE, text('Here')] }, user('Bluer')] }],
  [
    RESPONSES,
    {
      input: [
        user('Draw'),
        { type: 'image_generation_call', result: PNG },
        { role: 'assistant', content: 'Here' },
        user('Bluer'),
      ],
    },
  ],
  [
    GEMINI,
    {
      contents: [
        { parts: [{ text: 'Draw' }] },
        { role: 'model', parts: [{ text: 'Here' }, { inlineData: { mimeType: 'image/png', data: PNG } }] },
        { parts: [{ text: 'Bluer' }] },
      ],
    },
  ],
] as const)("an image in the assistant's turn moves to the user's (%s, %#)", async (from, fields) => {
  const body = await upstream(from, MESSAGES, fields)
  expect(shapeOf(body)).toEqual(['user: text', 'assistant: text', 'user: text,image,text'])
  expect(body.messages[2].content[1].source.data).toBe(PNG)
  await adjusted().toBe('assistant_image')
})

test.each([
  [
    { type: 'local_shell_call', action: { command: ['ls'] } },
    { type: 'function_call_output', output: 'a.txt' },
    { command: ['ls'] },
  ],
  [
    { type: 'shell_call', action: { commands: ['ls'] } },
    { type: 'shell_call_output', output: [{ stdout: 'a.txt' }] },
    { commands: ['ls'] },
  ],
  [
    { type: 'apply_patch_call', operation: { path: 'a' } },
    { type: 'apply_patch_call_output', output: 'a.txt' },
    { path: 'a' },
  ],
])('%j becomes an ordinary call', async (call, result, input) => {
  const items = [call, result].map((item) => ({ ...item, call_id: 'c' }))
  const { messages } = await upstream(RESPONSES, MESSAGES, { input: [user('Go'), ...items] })
  expect(messages[1].content).toMatchObject([{ type: 'tool_use', id: 'c', input }])
  expect(messages[2].content).toMatchObject([
    { tool_use_id: 'c', content: [{ text: expect.stringContaining('a.txt') }] },
  ])
})

test("a hosted tool's items and a result's unknown blocks are dropped by name", async () => {
  const content = [
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'code_execution', input: {} },
    { type: 'code_execution_tool_result', tool_use_id: 'srvtoolu_1', content: {} },
    { type: 'tool_use', id: 'a', name: 'browse', input: {} },
  ]
  const result = { type: 'tool_result', tool_use_id: 'a', content: [text('Opened'), { type: 'browser_state' }] }
  const { messages } = await upstream(MESSAGES, CHAT, {
    messages: [user('Go'), { role: 'assistant', content }, user([result])],
  })
  expect(messages.at(-1)).toEqual({ role: 'tool', tool_call_id: 'a', content: 'Opened' })
  await adjusted().toBe('content.server_tool_use,content.code_execution_tool_result,content.browser_state')
})

test("Anthropic's summary replaces the turns before it", async () => {
  const compacted = { role: 'assistant', content: [{ type: 'compaction', content: 'They met.' }, text('Hello')] }
  const { messages } = await upstream(MESSAGES, CHAT, { messages: [user('Long'), compacted, user('And?')] })
  expect(messages.map(({ content }) => content)).toEqual([
    expect.stringMatching(/^A summary.*They met\.$/s),
    'Hello',
    'And?',
  ])
})

test.each([
  [CHAT, { messages: [{ role: 'system', content: 'Write a haiku' }] }],
  [RESPONSES, { instructions: 'Write a haiku', input: [user('')] }],
] as const)('instructions alone become the user turn (%s)', async (from, fields) => {
  expect(await upstream(from, GEMINI, fields)).toEqual({
    contents: [{ role: 'user', parts: [{ text: 'Write a haiku' }] }],
  })
  await adjusted().toBe('system_as_user_turn')
})

test('a reply that a client sends back with its empty values is read', async () => {
  const echoed = {
    role: 'assistant',
    content: 'Hi',
    refusal: '',
    function_call: { name: '', arguments: '' },
    audio: { id: '' },
  }
  const body = await upstream(CHAT, MESSAGES, {
    messages: [user('Hi'), echoed, user('More')],
    functions: [],
    top_k: -1,
  })
  expect(shapeOf(body)).toEqual(['user: text', 'assistant: text', 'user: text'])
})

test.each([
  [{ reasoning: { effort: 'low' } }, 'low'],
  [{ reasoning: { enabled: true } }, 'medium'],
  [{ reasoning: { max_tokens: 9000 } }, 'high'],
  [{ thinking: { type: 'disabled' } }, 'none'],
  [{ thinking: { type: 'enabled' }, reasoning_effort: 'high' }, 'high'],
  [{ enable_thinking: false }, 'none'],
])('%j is the effort %s', async (fields, effort) => {
  expect((await upstream(CHAT, RESPONSES, fields)).reasoning.effort).toBe(effort)
})

test("Mistral's tool choice is read, and what Gemini has no field for is named", async () => {
  const tools = [{ function: { name: 'look', strict: true }, cache_control: {} }, { type: 'openrouter:advisor' }]
  const messages = [user([{ ...IMAGE, image_url: { ...IMAGE.image_url, detail: 'low' } }])]
  const { toolConfig } = await upstream(CHAT, GEMINI, { messages, tools, tool_choice: 'any' })
  expect(toolConfig.functionCallingConfig.mode).toBe('ANY')
  await adjusted().toBe('tools.cache_control,tools.openrouter.advisor,tools.strict,image.detail')
})

test.each([
  ['How many legs?', 'Eight'],
  ['Put your working in <reasoning> tags.', '<reasoning>Count</reasoning>Eight'],
])('after the prompt "%s", a reply that opens with that tag has the text %s', async (prompt, said) => {
  gateway.server.script({ answer: { text: '<reasoning>Count</reasoning>Eight' } })
  expect((await (await gateway.ask(CHAT, GEMINI, { prompt })).json()).choices[0].message.content).toBe(said)
})
