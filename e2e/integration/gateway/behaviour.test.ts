import { createServer } from 'node:http'
import { describe, expect, test } from 'vitest'
import {
  embeddingOf,
  encodeBody,
  encodeFrames,
  GREETING,
  MODEL_ID,
  PROTOCOL_IDS,
} from '#e2e/support/contract-server/index.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, PAIRS, question, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask, send, upstream } = gateway
const LIMIT = { [CHAT]: 'max_completion_tokens', [RESPONSES]: 'max_output_tokens', [MESSAGES]: 'max_tokens' }
const tuning = (from, temperature, limit) =>
  from === GEMINI
    ? { generationConfig: { temperature, maxOutputTokens: limit } }
    : { temperature, [LIMIT[from]]: limit }
const tuningIn = ({ generationConfig: config, ...body }) => [
  config?.temperature ?? body.temperature,
  config?.maxOutputTokens ?? body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens,
]
const adjusted = () => expect.poll(async () => (await gateway.logged())[0]?.adjusted ?? '')

describe.each(PROTOCOL_IDS)('within %s', (protocol) => {
  test('unknown fields survive both ways', async () => {
    const reply = { ...JSON.parse(encodeBody(protocol, { text: 'Hi' })), novel_reply: [1] }
    server.script({ chunks: [JSON.stringify(reply)] })
    const fields = { novel_field: { kept: true } }
    expect(await (await ask(protocol, protocol, { fields })).json()).toEqual(reply)
    expect(server.requests[0]?.body).toEqual(question(protocol, MODEL_ID, { fields }).body)
  })

  test('a field that the model omits is left out', async () => {
    const model = await gateway.add(protocol, { protocol_options: { omit: ['novel_field'] } })
    expect(await upstream(protocol, model, { novel_field: 1 })).not.toHaveProperty('novel_field')
  })
})

test("Anthropic's cache marks, version and betas survive, but for a beta that the model omits", async () => {
  const model = await gateway.add(MESSAGES, { protocol_options: { omit: ['refused-beta'] } })
  const system = [{ type: 'text', text: 'Rules', cache_control: { type: 'ephemeral' } }]
  const headers = { 'anthropic-beta': 'kept-beta,refused-beta', 'anthropic-version': '2023-01-01' }
  await (await ask(MESSAGES, model, { fields: { system } }, headers)).text()
  expect(server.requests[0]).toMatchObject({ body: { system }, headers: { ...headers, 'anthropic-beta': 'kept-beta' } })
})

describe.each(PAIRS)('from %s to %s', (from, to) => {
  test("the client's tuning wins, within the model's limit", async () => {
    const model = await gateway.add(to, { temperature: 0.2, max_output_tokens: 900 })
    expect(tuningIn(await upstream(from, model, tuning(from, 0.7, 100)))).toEqual([0.7, 100])
    expect(tuningIn(await upstream(from, model, tuning(from, undefined, 5000)))).toEqual([0.2, 900])
  })

  test.runIf(from !== to)('an unknown field is dropped, and the log names it', async () => {
    expect(await upstream(from, to, { novelty: 1 })).not.toHaveProperty('novelty')
    await adjusted().toContain('novelty')
  })

  test.runIf(from !== to)('a refused temperature is left out, from then on', async () => {
    const model = await gateway.add(to)
    const error = { status: 400, message: "Unsupported parameter: 'temperature' is not supported with this model." }
    server.respond(({ body }) => (tuningIn(body)[0] === undefined ? undefined : { error }))
    await upstream(from, model, tuning(from, 0.7, 100))
    await adjusted().toContain('temperature')
    await upstream(from, model, tuning(from, 0.7, 100))
    expect(server.requests.map(({ body }) => tuningIn(body)[0])).toEqual([0.7, undefined, undefined])
  })
})

test.each([
  [
    CHAT,
    'max_tokens is too large: 64000. This model supports at most 8192 completion tokens, whereas you provided 64000.',
  ],
  [
    MESSAGES,
    'max_tokens: 64000 > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022',
  ],
] as const)('too high a limit for %s is lowered to the one named, from then on', async (to, message) => {
  const model = await gateway.add(to)
  server.respond(({ body }) => (tuningIn(body)[1] > 8192 ? { error: { status: 400, message } } : undefined))
  for (let round = 0; round < 2; round++) await upstream(RESPONSES, model, { max_output_tokens: 64_000 })
  expect(server.requests.map(({ body }) => tuningIn(body)[1])).toEqual([64_000, 8192, 8192])
})

test('a refused effort is left out from then on, and other efforts still go', async () => {
  const model = await gateway.add(CHAT)
  const error = {
    status: 400,
    message: "Unsupported value: 'reasoning_effort' does not support 'none' with this model.",
  }
  server.respond(({ body }) => (body.reasoning_effort === 'none' ? { error } : undefined))
  for (const effort of ['none', 'high', 'none']) await upstream(RESPONSES, model, { reasoning: { effort } })
  expect(server.requests.map(({ body }) => body.reasoning_effort)).toEqual(['none', undefined, 'high', undefined])
})

test.each([
  ['OBJECT', 'one JSON object'],
  ['ARRAY', 'one JSON value'],
])('a schema of type %s asks the model for %s', async (type, words) => {
  const generationConfig = { responseMimeType: 'application/json', responseSchema: { type } }
  expect(JSON.stringify(await upstream(GEMINI, CHAT, { generationConfig }))).toContain(words)
})

test('Messages gets 32,000 tokens where nobody sets a limit, and a temperature within its range', async () => {
  expect(tuningIn(await upstream(CHAT, MESSAGES, { temperature: 1.8 }))).toEqual([1, 32_000])
})

test.each([
  [CHAT, { n: 2 }],
  [
    CHAT,
    { messages: [{ role: 'user', content: [{ type: 'input_audio', input_audio: { data: 'AAAA', format: 'wav' } }] }] },
  ],
  [RESPONSES, { conversation: 'conv_1' }],
  [GEMINI, { generationConfig: { candidateCount: 2 } }],
  [GEMINI, { cachedContent: 'cachedContents/1' }],
  [GEMINI, { contents: [{ role: 'user', parts: [{ inlineData: { mimeType: 'audio/wav', data: 'AAAA' } }] }] }],
] as const)('what cannot be carried from %s is a 400 (%#)', async (from, fields) => {
  await expectError(await ask(from, MESSAGES, { fields }), from, 400)
  expect(server.requests).toEqual([])
})

test('each protocol lists the models in service in its own shape', async () => {
  const retired = await gateway.add(CHAT)
  await gateway.app.models.disable(workspace, { name: retired })
  const list = async (path, headers = {}) => (await send(path, undefined, headers)).json()
  const [openai, anthropic] = [
    await list('/v1/models?x=1'),
    await list('/v1/models', { 'anthropic-version': '2023-06-01' }),
  ]
  expect(openai.data).toContainEqual(expect.objectContaining({ id: GEMINI, object: 'model' }))
  expect(anthropic.data).toContainEqual(expect.objectContaining({ id: GEMINI, type: 'model' }))
  for (const google of [await list('/v1beta/models'), await list('/v1/models', { 'x-goog-api-key': gateway.token })]) {
    expect(google.models).toContainEqual(expect.objectContaining({ name: `models/${CHAT}` }))
  }
  expect(openai.data.map(({ id }) => id)).not.toContain(retired)
})

test('Gemini is served under /v1 too', async () => {
  const { path, body } = question(GEMINI, CHAT)
  expect(await (await send(path.replace('v1beta', 'v1'), body)).text()).toContain(GREETING)
})

test.each(PROTOCOL_IDS)('tokens are estimated where %s cannot count them', async (to) => {
  for (const [from, path, field] of [
    [MESSAGES, '/v1/messages/count_tokens', 'input_tokens'],
    [GEMINI, `/v1beta/models/${to}:countTokens`, 'totalTokens'],
  ] as const) {
    const { body } = question(from, to, { prompt: 'word '.repeat(1000) })
    const count = (await (await send(path, body)).json())[field]
    expect(count).toBeGreaterThan(700)
    expect(count).toBeLessThan(2500)
  }
})

test.each([CHAT, RESPONSES, GEMINI] as const)('embeddings come from a model of %s, as floats or Base64', async (to) => {
  const model = await gateway.add(to, { kind: 'embedding' })
  const embed = async (fields) => (await (await send('/v1/embeddings', { model, ...fields })).json()).data
  const input = ['apple', 'pear']
  expect(await embed({ input })).toMatchObject(input.map((text, index) => ({ index, embedding: embeddingOf(text) })))
  const [{ embedding }] = await embed({ input: 'apple', encoding_format: 'base64' })
  expect(embedding).toBe(Buffer.from(Float32Array.from(embeddingOf('apple')).buffer).toString('base64'))
  await expectError(await send('/v1/embeddings', { model, input: { not: 'text' } }), CHAT, 400)
})

test('each member of a route is tried once, and a translated reply names who answered', async () => {
  await gateway.app.routes.set(workspace, { name: 'main', members: [CHAT, MESSAGES] })
  server.clear()
  server.script({ error: { status: 500 } })
  expect(await (await ask(CHAT, 'main')).json()).toMatchObject({ model: MESSAGES })
  expect(server.requests.map(({ protocol }) => protocol)).toEqual([CHAT, MESSAGES])
})

test.each([MESSAGES, GEMINI])('a count comes from an endpoint that can count: %s', async (protocol) => {
  const OK = { text: '{"ok": true}' }
  let requests = 0
  await using counter = createServer((request, response) => {
    const counting = /count_?tokens/i.test(request.url ?? '')
    // The second request is the stream probe.
    const stream = ++requests === 2
    response.end(
      counting
        ? '{"input_tokens": 4321, "totalTokens": 4321}'
        : stream
          ? encodeFrames(protocol, OK).join('')
          : encodeBody(protocol, OK),
    )
  })
  const model = await gateway.add(protocol, { base_url: await listenOnLoopback(counter, 0) })
  const reply = await send('/v1/messages/count_tokens', { model, messages: [{ role: 'user', content: 'Hi' }] })
  expect([reply.headers.get('x-modelbay-count'), await reply.json()]).toEqual(['exact', { input_tokens: 4321 }])
  counter.closeAllConnections()
})
