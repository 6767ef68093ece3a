import OpenAI from 'openai'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { dataFrame, namedFrame, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { loggedRequests } from '#main/activity/testing/logged-requests.ts'
import { eventsIn, readUntil, useGateway, workspace } from './gateway.ts'
import { startStoringEndpoint } from './storing-endpoint.ts'
import { CHAT, MESSAGES, PAIRS, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask } = gateway
/** A cost in dollars then reads as a thousand for each token out, and one for each token in. */
const user_facts = { price: { input: 1, output: 1000 } }
const millionths = (usd: number | null) => Math.round(usd! * 1e6)

beforeAll(async () => {
  for (const protocol of PROTOCOL_IDS) await gateway.add(protocol, { name: `paid-${protocol}`, user_facts })
})

async function rowAfter(act: () => Promise<unknown>) {
  const before = (await gateway.logged()).length
  await act()
  await expect.poll(async () => (await gateway.logged()).length, { interval: 5 }).toBeGreaterThan(before)
  return (await gateway.logged())[0]!
}

test('tests cost money', async () => {
  const filter = { workspace, period_ms: 3_600_000, purpose: 'verification', model: `paid-${CHAT}` } as const
  const rows = await loggedRequests(gateway.app, filter)
  expect(new Set(rows.map(({ cost_usd }) => cost_usd))).toEqual(new Set([0.007011]))
})

describe.each(PAIRS)('from %s to %s', (from, to) => {
  const model = `paid-${to}`

  test.each([false, true])('a reply is priced by its usage (stream: %s)', async (stream) => {
    const row = await rowAfter(async () => (await ask(from, model, { stream })).text())
    expect(row).toMatchObject({ cost_usd: 0.007011, cost_source: 'user', estimated: false, output_tokens: 7 })
  })

  test('a client that hangs up pays for what was sent and received', async () => {
    server.script({ answer: { text: ['seven b'.repeat(50), 'Halfway', 'end'] }, after: 'Halfway', end: 'hang' })
    const row = await rowAfter(async () => {
      const reader = await readUntil(await ask(from, model, { stream: true, prompt: 'seven b'.repeat(100) }), 'Halfway')
      await reader.cancel()
    })
    // Only Anthropic counts the input before the end.
    const [input_tokens, estimate] = to === MESSAGES ? [11, 11] : [null, 204]
    expect(row).toMatchObject({ outcome: 'cancelled', estimated: true, input_tokens })
    expect(millionths(row.cost_usd)).toBe(102_000 + estimate)
  })
})

test.each(PROTOCOL_IDS)('a long %s stream with no usage is estimated, but its client is told no count', async (to) => {
  server.script({ answer: { text: Array.from({ length: 600 }, () => 'seven b'), usage: null } })
  let said = ''
  const row = await rowAfter(async () => (said = await (await ask(to, `paid-${to}`, { stream: true })).text()))
  expect(row).toMatchObject({ estimated: true, input_tokens: null, output_tokens: null })
  expect(row.cost_usd).toBeCloseTo(1.2, 0)
  expect(said).not.toMatch(/_tokens":\s*[1-9]|TokenCount/)
})

test('a request that cannot be translated is estimated too, with a file as one image', async () => {
  server.script({ answer: { text: 'seven b', usage: null } })
  const fields = { n: 2, novel_field: 'A'.repeat(100_000) }
  const row = await rowAfter(async () => (await ask(CHAT, `paid-${CHAT}`, { fields })).text())
  expect(millionths(row.cost_usd) - 2000).toBeCloseTo(1530, -2)
})

test('a reply that is ended at a stop sequence is estimated', async () => {
  server.script({ answer: { text: ['seven b', 'STOP', 'more'] }, after: 'STOP', end: 'cut' })
  const row = await rowAfter(async () =>
    (await ask(CHAT, `paid-${RESPONSES}`, { stream: true, fields: { stop: 'STOP' } })).text(),
  )
  expect(row).toMatchObject({ stop_reason: 'stop_sequence', estimated: true, cost_usd: 0.004005 })
})

test('a refusal costs nothing, and nothing is known of a model with no price', async () => {
  server.script({ error: { status: 429, message: 'Slow down' } })
  expect(await rowAfter(() => ask(CHAT, `paid-${CHAT}`))).toMatchObject({ cost_usd: 0, estimated: false })
  expect(await rowAfter(() => ask(CHAT, CHAT))).toMatchObject({ cost_usd: null, cost_source: null })
})

test('embeddings are priced, by an estimate where the endpoint counts nothing', async () => {
  const embed = async (protocol: (typeof PROTOCOL_IDS)[number]) => {
    const model = await gateway.add(protocol, { kind: 'embedding', user_facts })
    return rowAfter(() => gateway.send('/v1/embeddings', { model, input: ['seven b', 'seven b'] }))
  }
  expect(await embed(CHAT)).toMatchObject({ cost_usd: 0.000002, estimated: false })
  expect(await embed('gemini_generate_content')).toMatchObject({ cost_usd: 0.000004, estimated: true })
})

describe('a Chat stream that is passed on', () => {
  const streamed = async (fields = {}, model = `paid-${CHAT}`) =>
    (await ask(CHAT, model, { stream: true, fields })).text()
  const usage = { prompt_tokens: 5, completion_tokens: 1 }
  const last = { choices: [{ index: 0, delta: { content: 'Hi' }, finish_reason: 'stop' }] }

  test('shows usage only to a client that asked for it', async () => {
    expect(eventsIn(await streamed({ stream_options: { include_usage: true } })).at(-1).usage.prompt_tokens).toBe(11)
    const said = await streamed({ stream_options: { include_usage: false, include_obfuscation: false } })
    expect(server.requests.at(-1)?.body.stream_options).toEqual({ include_usage: true, include_obfuscation: false })
    expect(said).toMatch(/"stop"[^\n]*\n\ndata: \[DONE\]\n\n$/)
  })

  test.each([
    ['beside the last words', [dataFrame({ ...last, usage }), 'data: [DONE]\n\n']],
    ['in an unfinished last frame', [dataFrame(last), dataFrame({ choices: [], usage }).trim()]],
    ['with no choices at all', [dataFrame(last) + dataFrame({ usage }) + 'data: [DONE]\n\n']],
  ])('hides usage that comes %s', async (_, chunks) => {
    server.script({ chunks })
    const row = await rowAfter(async () => expect(eventsIn(await streamed())).toEqual([last]))
    expect(row).toMatchObject({ cost_usd: 0.001005, estimated: false })
  })

  test('still works where the endpoint refuses to be asked', async () => {
    const model = await gateway.add(CHAT, { user_facts })
    server.script({ error: { status: 400, message: 'Unrecognized request argument supplied: stream_options' } })
    expect(await streamed({}, model)).toContain('[DONE]')
    expect(server.requests.at(-1)?.body.stream_options).toBeUndefined()
    await expect.poll(() => gateway.logged({ model })).toMatchObject([{ estimated: true }, { cost_usd: 0 }])
  })
})

describe('stored responses', async () => {
  const endpoint = await startStoringEndpoint()
  const client = () => new OpenAI({ apiKey: gateway.token, baseURL: `${gateway.url}/v1`, maxRetries: 0 }).responses
  const addModel = () => gateway.add(RESPONSES, { base_url: endpoint.base_url, user_facts })
  const costs = async (model: string) =>
    (await gateway.logged({ model })).map(({ cost_usd }) => millionths(cost_usd)).reverse()
  afterAll(() => endpoint.close())

  test('a background response is priced once, when it is first seen finished, also after a restart', async () => {
    const model = await addModel()
    const { id } = await client().create({ model, input: 'One', background: true })
    endpoint.refuse = () => [200, JSON.stringify({ id, status: 'in_progress', output: [] })]
    await client().retrieve(id)
    endpoint.refuse = () => undefined
    await gateway.restart()
    await Promise.all([
      client().retrieve(id),
      client().retrieve(id),
      gateway.send(`/v1/responses/${id}?stream=true`).then((r) => r.text()),
    ])
    expect(await costs(model)).toEqual([0, 3007])
    expect((await gateway.logged({ model }))[0]).toMatchObject({ token: 'editor', input_tokens: 7 })
  })

  test('cut streams of a background response are estimated, and taken off its cost', async () => {
    const model = await addModel()
    const id = 'resp_cut'
    const cut = (...events: object[]) =>
      (endpoint.refuse = () => [200, events.map((event) => namedFrame(event as never)).join('')])
    const created = { type: 'response.created', response: { id, status: 'in_progress', output: [] } }
    const finished = { id, status: 'completed', output: [], usage: { input_tokens: 7, output_tokens: 100 } }
    const item = { type: 'response.output_item.done', output_index: 0, item: { type: 'message', content: [] } }
    cut(created)
    await (await ask(RESPONSES, model, { stream: true, fields: { background: true } })).text()
    cut(created, item)
    await (await gateway.send('/v1/responses/resp_cut?stream=true')).text()
    endpoint.refuse = () => [200, JSON.stringify(finished)]
    await client().retrieve('resp_cut')
    endpoint.refuse = () => undefined
    expect(await costs(model)).toEqual([27, 9973, 90_007])
  })

  test('a response that has been priced costs nothing to fetch, and a compaction is priced', async () => {
    const model = await addModel()
    for (const background of [false, true]) {
      const { id } = await client().stream({ model, input: 'One', background }).finalResponse()
      await client().retrieve(id)
    }
    await client().compact({ model, input: 'Two' })
    await expect.poll(() => costs(model)).toEqual([3007, 3007, 3007])
  })
})
