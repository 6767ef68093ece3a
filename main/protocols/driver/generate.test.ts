import { once } from 'node:events'
import { json } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { type WebSocket, WebSocketServer } from 'ws'
import { encodeBody, encodeFrames, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { CA_FILE, listen, PROXY_LOGIN, startProxy, webServer } from '#e2e/support/network/servers.ts'
import { scratchStore } from '#e2e/support/scratch-store.ts'
import { Network } from '#main/net/network.ts'
import { NetworkSettings } from '#main/settings/network-settings.ts'
import { textOf, userMessage } from '#shared/neutral.ts'
import { protocolOf } from '../table.ts'
import { Endpoint, requestHeaders } from './endpoint.ts'
import { generate } from './generate.ts'

const [, RESPONSES, MESSAGES, GEMINI] = PROTOCOL_IDS
const HI = { messages: [userMessage('Hi')] }
const TOOLS = [{ name: 'get.weather', description: 'Weather in a city', parameters: { type: 'object' } }]

async function setUp(id, options, reply = () => encodeBody(id, { text: 'By HTTP' }), scheme = 'http') {
  const bodies = []
  const server = webServer(scheme, (request, response) => {
    void json(request).then((body) => {
      bodies.push(body)
      response.end(reply(JSON.stringify(body)))
    })
  })
  const listening = await listen(server)
  const { home, store, vault, changes } = await scratchStore()
  const settings = new NetworkSettings(store, vault, changes)
  const network = new Network({ version: '0', home, env: {} }, () => settings.policy())
  onTestFinished(() => network.close().then(listening[Symbol.dispose]))
  const base_url = `${scheme}://127.0.0.1:${listening.port}/v1`
  const address = { base_url, model: 'm', options }
  const ask = (request = HI, generation = {}) =>
    generate(new Endpoint(protocolOf(id), address, { key: 'test-key', headers: {} }, network), request, {
      stream: true,
      limits: { connect_ms: 5000, silence_ms: 5000 },
      ...generation,
    })
  return { server, bodies, settings, address, ask }
}

test('a body past the limit is not sent', async () => {
  const { ask, bodies } = await setUp(RESPONSES, {})
  await ask()
  const size = JSON.stringify(bodies[0]).length
  expect((await ask(HI, { max_body_bytes: size })).error).toBeUndefined()
  expect((await ask(HI, { max_body_bytes: size - 1 })).error?.code).toBe('MODEL_REQUEST_TOO_LARGE')
  expect(bodies).toHaveLength(2)
})

test.each(PROTOCOL_IDS)('on %s, a model without native calls sees its tools and their results as text', async (id) => {
  const { ask, bodies } = await setUp(id, { text_tool_calls: true }, (sent) =>
    encodeFrames(id, { text: [/_get_weather_\w+/.exec(sent)[0], '({city: ', '"Köln"})'] }).join(''),
  )
  const { reply } = await ask({ ...HI, tools: TOOLS })
  expect(reply.stop_reason).toBe('tool_use')
  expect(reply.content).toMatchObject([{ type: 'tool_call', name: 'get.weather', input: { city: 'Köln' } }])
  const result = { type: 'tool_result', tool_call_id: reply.content[0].id, content: [{ type: 'text', text: 'Sleet' }] }
  const turns = [
    { role: 'assistant', content: reply.content },
    { role: 'user', content: [result] },
  ]
  await ask({ messages: [...HI.messages, ...turns], tools: TOOLS })
  expect(bodies[1]).not.toHaveProperty('tools')
  expect(JSON.stringify(bodies[1])).toMatch(/<tool_call>[^<]*Köln.*<tool_response>[^<]*Sleet/)
})

test('hosted tools go beside functions, and their items return to their issuer alone', async () => {
  const item = { type: 'web_search_call', id: 'ws_1', status: 'completed' }
  const { ask, bodies, address } = await setUp(RESPONSES, { hosted_tools: [{ type: 'web_search' }] }, () =>
    JSON.stringify({ object: 'response', status: 'completed', output: [item] }),
  )
  const { reply } = await ask({ ...HI, tools: TOOLS })
  expect(bodies[0].tools.map(({ type }) => type)).toEqual(['function', 'web_search'])
  const next = { messages: [...HI.messages, { role: 'assistant', content: reply.content }, ...HI.messages] }
  await ask(next)
  address.model = 'other'
  await ask(next)
  expect(bodies[1].input).toContainEqual(item)
  expect(bodies[2].input).not.toContainEqual(item)
})

describe('a history', () => {
  const calling = (id: string) => ({ role: 'assistant', content: [{ type: 'tool_call', id, name: 'f', input: {} }] })
  const returning = (id: string, ...texts: string[]) => ({
    role: 'user',
    content: [{ type: 'tool_result', tool_call_id: id, content: texts.map((text) => ({ type: 'text', text })) }],
  })

  test.each([MESSAGES, GEMINI])('keeps a leading assistant turn on %s', async (id) => {
    const { ask, bodies } = await setUp(id, {})
    const trace = { adjustments: [{ type: 'dropped', field: 'seed' }] }
    const greeting = { role: 'assistant', content: [{ type: 'text', text: 'Tea or coffee?' }] }
    await ask({ messages: [greeting, userMessage('The first.')] }, { trace })
    expect(JSON.stringify(bodies[0])).toMatch(/The conversation begins.*Tea or coffee.*The first/)
    expect(trace.adjustments.map(({ field }) => field)).toEqual(['seed', 'leading_assistant_turn'])
  })

  test.each(PROTOCOL_IDS)('keeps a result that comes some turns after its call, on %s', async (id) => {
    const { ask, bodies } = await setUp(id, {})
    const checkStrayText = { role: 'assistant', content: [{ type: 'text', text: 'Waiting' }] }
    await ask({ messages: [...HI.messages, calling('a'), ...HI.messages, checkStrayText, returning('a', 'Sleet')] })
    expect(JSON.stringify(bodies[0])).toContain('Sleet')
  })

  test.each(PROTOCOL_IDS)('returns a think element to its issuer alone, on %s', async (id) => {
    const text = '<think>Ponder</think>Noon'
    const { ask, bodies, address } = await setUp(id, {}, () => encodeBody(id, { text }))
    const { content } = (await ask()).reply
    const next = { messages: [...HI.messages, { role: 'assistant', content }, ...HI.messages] }
    await ask(next)
    address.model = 'other'
    await ask(next)
    expect(JSON.stringify(bodies[1])).toContain(`"${text}"`)
    expect(JSON.stringify(bodies[2])).not.toContain('Ponder')
  })
})

describe.each(PROTOCOL_IDS)('a stream that breaks on %s', (id) => {
  async function broken(text: string) {
    const frames = encodeFrames(id, { text: [text, 'LOST'] })
    const arrived = frames.slice(
      0,
      frames.findIndex((frame) => frame.includes('LOST')),
    )
    const { ask } = await setUp(id, { text_tool_calls: true }, () => arrived.join(''))
    let shown = ''
    const tools = [{ name: 'f', parameters: {} }]
    const { reply, error } = await ask({ ...HI, tools }, { onEvent: ({ delta = '' }) => (shown += delta) })
    expect(error?.code).toBe('MODEL_STREAM_INTERRUPTED')
    return { content: reply.content, shown }
  }

  test.each([
    ['See <tool_call>{"name": "f", "argu', 'See '],
    ['See <tool_c', 'See '],
    ['<thi', ''],
  ])('keeps all of %j in its partial reply', async (text, shown) => {
    expect(await broken(text)).toEqual({ content: [{ type: 'text', text }], shown })
  })

  test('keeps a call that was written whole', async () => {
    const { content } = await broken('<tool_call>{"name": "f", "arguments": {"a": 1}}</tool_call>')
    expect(content).toMatchObject([{ type: 'tool_call', name: 'f', input: { a: 1 } }])
  })
})

test.each([
  ['budget', 'low', { temperature: 0.2, top_p: 0.5, top_k: 3 }, {}, ['temperature', 'top_p', 'top_k']],
  ['adaptive', 'low', { temperature: 0, top_p: 0.95 }, { top_p: 0.95 }, ['temperature']],
  ['budget', 'low', { temperature: 1 }, { temperature: 1 }, []],
  ['budget', 'none', { temperature: 0.2, top_k: 3 }, { temperature: 0.2, top_k: 3 }, []],
])(
  'Anthropic with %s thinking at %s takes of %j only %j',
  async (thinking_style, reasoning_effort, wanted, sent, noted) => {
    const { ask, bodies } = await setUp(MESSAGES, { thinking_style })
    const trace = { adjustments: [] }
    await ask({ ...HI, reasoning_effort, ...wanted }, { trace })
    const { temperature, top_p, top_k } = bodies[0]
    expect({ temperature, top_p, top_k }).toEqual(sent)
    expect(trace.adjustments).toEqual(noted.map((field) => ({ type: 'dropped', field })))
  },
)

test("a client's betas and the model's add up", () => {
  const passed = { 'anthropic-beta': 'theirs', 'anthropic-version': '2024-01-01' }
  const headers = requestHeaders(protocolOf(MESSAGES), { beta: 'ours' }, { key: 'k', headers: {} }, passed)
  expect(headers).toMatchObject({ ...passed, 'anthropic-beta': 'theirs,ours' })
})

test('Gemini is asked for the dimensions of each vector', () => {
  const { requests } = protocolOf(GEMINI).embeddings.write(['a', 'b'], 'm', { dimensions: 64 })
  expect(requests).toMatchObject([{ outputDimensionality: 64 }, { outputDimensionality: 64 }])
})

describe('over WebSocket', () => {
  const EVENTS = encodeFrames(RESPONSES, { text: 'By socket' }).map((frame) => /\{.*\}/.exec(frame)[0])
  const STARTED = EVENTS.slice(0, EVENTS.findIndex((event) => event.includes('output_text.delta')) + 1)

  async function serve(events: string[], then?: (socket: WebSocket) => void, scheme?: string) {
    const world = await setUp(RESPONSES, { transport: 'websocket' }, undefined, scheme)
    const calls = []
    new WebSocketServer({ server: world.server }).on('connection', (socket, { headers }) =>
      socket.on('message', (message: Buffer) => {
        calls.push({ headers, message: JSON.parse(message.toString()), closed: once(socket, 'close').catch(() => {}) })
        for (const event of events) socket.send(event)
        then?.(socket)
      }),
    )
    return { ...world, calls }
  }

  test.each(['http', 'https'])(
    'a reply arrives from an %s origin through a proxy, and the socket closes',
    async (scheme) => {
      using proxy = await startProxy('http')
      const { ask, calls, settings, address } = await serve(EVENTS, undefined, scheme)
      await settings.update({
        proxy_mode: 'manual',
        proxy_url: proxy.url,
        proxy_credentials: PROXY_LOGIN,
        ca_file: CA_FILE,
      })
      address.base_url = address.base_url.replace('127.0.0.1', 'models.test')
      expect(textOf((await ask()).reply.content)).toBe('By socket')
      expect(proxy.asked).toEqual(['models.test'])
      expect(calls[0].headers).toMatchObject({ authorization: 'Bearer test-key', 'user-agent': 'Modelbay/0' })
      expect(calls[0].message).toMatchObject({ type: 'response.create', model: 'm', store: false })
      expect(calls[0].message).not.toHaveProperty('stream')
      await calls[0].closed
    },
  )

  test('an untrusted certificate is refused', async () => {
    const { ask, calls } = await serve(EVENTS, undefined, 'https')
    expect((await ask()).error?.details.reason).toBe('tls')
    expect(calls).toEqual([])
  })

  test('a redirect is not followed, and HTTP answers', async () => {
    const { ask, server } = await setUp(RESPONSES, { transport: 'websocket' })
    let upgrades = 0
    server.on('upgrade', (_, socket) => socket.end(`HTTP/1.1 307 Moved\r\nlocation: /${++upgrades}\r\n\r\n`))
    expect(textOf((await ask()).reply.content)).toBe('By HTTP')
    expect(upgrades).toBe(1)
  })

  test.each([
    ['a close before output falls back', EVENTS.slice(0, 1), 'By HTTP', undefined],
    ['a close after output does not', STARTED, 'By', 'MODEL_STREAM_INTERRUPTED'],
    ['an error keeps its status', ['{"type":"error","status":429,"error":{"message":"No"}}'], '', 'MODEL_RATE_LIMITED'],
  ])('%s', async (_, events, text, code) => {
    const { reply, error } = await (await serve(events, (socket) => socket.close())).ask()
    expect([textOf(reply.content), error?.code]).toEqual([text, code])
  })

  test.each([[[]], [STARTED]])('a message past 64 MiB is refused (%#)', async (events) => {
    const { ask } = await serve(events, (socket) => socket.send(Buffer.alloc(64 * 2 ** 20 + 1)))
    expect((await ask()).error?.details.reason).toBe('reply_too_large')
  })

  test.each([[[]], [STARTED]])('cancelling and silence close the socket, without falling back (%#)', async (events) => {
    const caller = new AbortController()
    const { ask, calls, bodies } = await serve(events, () => setTimeout(() => caller.abort(), 50))
    expect((await ask(HI, { signal: caller.signal })).error?.code).toBe('MODEL_CANCELLED')
    expect((await ask(HI, { limits: { connect_ms: 5000, silence_ms: 300 } })).error?.code).toBe('MODEL_TIMEOUT')
    await Promise.all(calls.map(({ closed }) => closed))
    expect(bodies).toEqual([])
  })
})
