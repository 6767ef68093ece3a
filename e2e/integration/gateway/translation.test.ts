import { describe, expect, test } from 'vitest'
import { objectsIn, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { eventsIn, useGateway } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask, upstream } = gateway
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='
const SCHEMA = { type: 'object', properties: { city: { type: 'string' } } }
const CALLS = ['Oslo', 'Rome'].map((city, at) => ({ id: `call_${at}`, name: 'weather', input: { city } }))
const user = (content) => ({ role: 'user', content })
const chatTool = (name) => ({ type: 'function', function: { name, parameters: SCHEMA } })
const others = (from) => PROTOCOL_IDS.filter((to) => to !== from)
const chatHistory = (ids) => [
  user('Go'),
  {
    role: 'assistant',
    tool_calls: ids.map((id) => ({ id, type: 'function', function: { name: 'weather', arguments: '{}' } })),
  },
  ...ids.map((id) => ({ role: 'tool', tool_call_id: id, content: 'Done' })),
]

describe.each(others(CHAT))('a Chat client on %s', (to) => {
  test('may use ids that the endpoint would refuse', async () => {
    const sent = await upstream(CHAT, to, {
      messages: chatHistory(['a.b', 'a:b', 'x'.repeat(90)]),
      tools: [chatTool('weather')],
    })
    expect(JSON.stringify(sent).match(/Done/g)).toHaveLength(3)
  })

  test('gets back the names that it gave its tools', async () => {
    const names = ['files.read', 'files/read', `${'n'.repeat(80)}1`, `${'n'.repeat(80)}2`]
    server.respond(({ body }) => {
      const aliases = objectsIn(body.tools).flatMap(({ name }) => (typeof name === 'string' ? name : []))
      return { answer: { tool_calls: aliases.map((name, at) => ({ id: `call_${at}`, name, input: {} })) } }
    })
    const { choices } = await (await ask(CHAT, to, { fields: { tools: names.map(chatTool) } })).json()
    expect(choices[0].message.tool_calls.map((call) => call.function.name)).toEqual(names)
  })

  test('gets new ids where the endpoint repeats its own', async () => {
    server.respond(() => ({ answer: { tool_calls: CALLS } }))
    const turn = async () =>
      (await (await ask(CHAT, to, { fields: { tools: [chatTool('weather')] } })).json()).choices[0]
    const ids = [await turn(), await turn()].flatMap(({ message }) => message.tool_calls.map(({ id }) => id))
    expect(new Set(ids).size).toBe(4)
  })
})

describe.each(others(MESSAGES))('a Messages client on %s', (to) => {
  test('has a later system turn sent as user text in its place, and its billing block dropped', async () => {
    const system = ['x-anthropic-billing-header: cc_version=2; cch=1;', 'Rules'].map((text) => ({ type: 'text', text }))
    const messages = [
      user('First'),
      { role: 'assistant', content: 'Second' },
      { role: 'system', content: 'Reminder' },
      user('Last'),
    ]
    const sent = await upstream(MESSAGES, to, { system, messages })
    const turns = sent.messages ?? sent.input ?? sent.contents
    expect(turns.find((turn) => JSON.stringify(turn).includes('Reminder')).role).toBe('user')
    expect(JSON.stringify(turns)).toMatch(/First.*Second.*Reminder.*Last/)
    expect(JSON.stringify(sent).match(/billing|Rules/g)).toEqual(['Rules'])
  })

  test("keeps the images in a tool's result", async () => {
    const content = [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } }]
    const call = { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'look', input: {} }] }
    const messages = [user('Go'), call, user([{ type: 'tool_result', tool_use_id: 'a', content }])]
    const sent = await upstream(MESSAGES, to, { messages, tools: [{ name: 'look', input_schema: SCHEMA }] })
    expect(JSON.stringify(sent)).toContain(PNG)
    if (to === CHAT) expect(sent.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'user'])
  })

  test("gets one block at a time, and usage in Anthropic's terms", async () => {
    const usage = { input: 100, output: 7, cache_read: 60 }
    server.script({ answer: { reasoning: 'Hm', text: 'Looking', tool_calls: CALLS, usage } })
    const events = eventsIn(await (await ask(MESSAGES, to, { stream: true })).text())
    const outline = events.flatMap(({ type, index }) => (index === undefined ? [] : `${type.slice(14)}${index} `))
    expect(outline.join('')).toMatch(/^(start(\d) (delta\2 )*stop\2 ){3,}$/)
    expect(events.at(-2)).toMatchObject({ usage: { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 7 } })
  })
})

describe.each(others(RESPONSES))('a Responses client on %s', (to) => {
  test("gets every item's life cycle, and one terminal event", async () => {
    server.script({ answer: { reasoning: 'Hm', text: 'Looking', tool_calls: CALLS } })
    const events = eventsIn(await (await ask(RESPONSES, to, { stream: true })).text())
    const itemsAt = (stage) =>
      events.filter(({ type }) => type === `response.output_item.${stage}`).map(({ item }) => item)
    const { type, response } = events.at(-1)
    expect([events[0].type, type]).toEqual(['response.created', 'response.completed'])
    expect(response.output.map((item) => item.type)).toEqual(['reasoning', 'message', 'function_call', 'function_call'])
    expect(itemsAt('added').map(({ id }) => id)).toEqual(response.output.map(({ id }) => id))
    expect(itemsAt('done')).toEqual(response.output)
    expect(events.map((event) => event.sequence_number)).toEqual(events.map((_, at) => at))
  })

  test('may use custom, namespaced and hosted tools', async () => {
    const inner = { type: 'function', name: 'weather', parameters: SCHEMA }
    const tools = [
      { type: 'custom', name: 'patch' },
      { type: 'namespace', name: 'sky', description: 'Sky', tools: [inner] },
      { type: 'code_interpreter' },
    ]
    server.respond(({ body }) => {
      const offered = objectsIn(body.tools).filter(({ name }) => typeof name === 'string')
      const inputOf = (tool) => ({
        [Object.keys(objectsIn(tool).find((part) => part.properties)!.properties!)[0]!]: 'Text',
      })
      return {
        answer: {
          tool_calls: offered.map((tool, at) => ({ id: `call_${at}`, name: String(tool.name), input: inputOf(tool) })),
        },
      }
    })
    expect((await (await ask(RESPONSES, to, { fields: { tools } })).json()).output).toMatchObject([
      { type: 'custom_tool_call', name: 'patch', input: 'Text' },
      { type: 'function_call', name: 'weather', namespace: 'sky' },
    ])
    await expect.poll(async () => (await gateway.logged())[0]?.adjusted).toContain('code_interpreter')
  })
})

describe.each(others(GEMINI))('a Gemini client on %s', (to) => {
  test('has its schema types lowered, and its calls without ids paired', async () => {
    const parameters = { type: 'OBJECT', properties: { city: { type: 'STRING' } } }
    const contents = [
      { role: 'user', parts: [{ text: 'Go' }] },
      { role: 'model', parts: CALLS.map(({ name, input }) => ({ functionCall: { name, args: input } })) },
      {
        role: 'user',
        parts: ['Cold', 'Warm'].map((output) => ({ functionResponse: { name: 'weather', response: { output } } })),
      },
    ]
    const sent = await upstream(GEMINI, to, {
      contents,
      tools: [{ functionDeclarations: [{ name: 'weather', parameters }] }],
    })
    expect(objectsIn(sent.tools)).toContainEqual(SCHEMA)
    expect(JSON.stringify(sent)).toMatch(/Oslo.*Rome.*Cold.*Warm/)
  })

  test('gets a finishReason, and no [DONE]', async () => {
    const said = await (await ask(GEMINI, to, { stream: true })).text()
    expect(eventsIn(said).at(-1).candidates[0].finishReason).toBe('STOP')
    expect(said).not.toContain('[DONE]')
  })
})

test('a request with tools gets cache marks on its way to Messages', async () => {
  const messages = [{ role: 'system', content: 'Rules' }, ...chatHistory(['a'])]
  const sent = await upstream(CHAT, MESSAGES, { messages, tools: [chatTool('weather')] })
  for (const blocks of [sent.system, sent.messages.at(-1).content])
    expect(blocks.at(-1)).toHaveProperty('cache_control')
})

test('Gemini gets parallel results in one turn, and JSON schemas', async () => {
  const sent = await upstream(CHAT, GEMINI, { messages: chatHistory(['a', 'b']), tools: [chatTool('weather')] })
  expect(sent.contents.map(({ parts }) => parts.length)).toEqual([1, 2, 2])
  expect(sent.tools[0].functionDeclarations[0].parametersJsonSchema).toEqual(SCHEMA)
})

test('Responses gets loose tools unless asked, and at least 16 tokens', async () => {
  const strict = { type: 'function', function: { name: 'exact', parameters: SCHEMA, strict: true } }
  const sent = await upstream(CHAT, RESPONSES, { max_tokens: 1, tools: [chatTool('weather'), strict] })
  expect(sent).toMatchObject({ max_output_tokens: 16, tools: [{ strict: false }, { strict: true }] })
})
