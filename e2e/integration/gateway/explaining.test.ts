// What the gateway and the client put into the call log, and what they keep out of every file.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import {
  type Answer,
  encodeError,
  PROTOCOL_IDS,
  type Scripted,
  startContractServer,
  TEST_KEY,
} from '#e2e/support/contract-server/index.ts'
import { makeScratch } from '#e2e/support/index.ts'
import { userMessage } from '#shared/neutral.ts'
import { useGateway, workspace } from './gateway.ts'
import { CHAT, MESSAGES, PAIRS, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask, send } = gateway
const period_ms = 3_600_000
const bearer = (token: string) => ({ authorization: `Bearer ${token}` })
const failing = (status: number, message: string): Scripted => ({ error: { status, message } })

async function callOf(answer: Response | Promise<Response>) {
  const response = await answer
  await response.text()
  return gateway.app.activity.call({ workspace, call_id: response.headers.get('x-modelbay-call-id')! })
}

async function callsOf(filter: object) {
  return (await gateway.app.activity.calls({ workspace, period_ms, ...filter })).rows
}

describe.each(PAIRS)('a client of %s and a model on %s', (from, to) => {
  test.each([false, true])('are told the call and the model (stream: %s)', async (stream) => {
    const response = await ask(from, to, { stream })
    expect(response.headers.get('x-modelbay-model')).toBe(to)
    expect(await callOf(response)).toMatchObject({ outcome: 'ok', asked_for: to, route: null, problem: null })
  })

  test.each([false, true])('count only a reply that holds nothing as empty (stream: %s)', async (stream) => {
    const cases: [Answer, string][] = [
      [{ text: '' }, 'empty'],
      [{ text: [' ', '\n'] }, 'empty'],
      [{ text: ['\n', 'A'] }, 'ok'],
      [{ tool_calls: [{ name: 'look', input: {} }] }, 'ok'],
      [{ text: '', stop: 'max_tokens' }, 'ok'],
    ]
    for (const [answer, outcome] of cases) {
      server.script({ answer })
      const response = await ask(from, to, { stream })
      expect([response.status, (await callOf(response)).outcome], JSON.stringify(answer)).toEqual([200, outcome])
    }
  })
})

describe('a route', () => {
  test('that fails over tells the story, and names in its header the member that answered', async () => {
    const second = await gateway.add(MESSAGES, { name: '第二 100%' })
    await gateway.app.routes.set(workspace, { name: 'sturdy', members: [await gateway.add(CHAT), second] })
    // Later than a stream's headers usually leave.
    server.script({
      chunks: [700, `data: ${encodeError(CHAT, { status: 500, message: 'Shard nine is flooded' })}\n\n`],
      after: 0,
    })
    const response = await ask(CHAT, 'sturdy', { stream: true })
    expect(decodeURIComponent(response.headers.get('x-modelbay-model')!)).toBe(second)
    expect(await callOf(response)).toMatchObject({
      outcome: 'ok',
      route: 'sturdy',
      requests: [
        { outcome: 'failed', endpoint_said: expect.stringContaining('Shard nine') },
        { model_name: second, endpoint_said: null },
      ],
    })
  })

  test('is not named when its member is asked for directly', async () => {
    await gateway.app.routes.set(workspace, { name: 'single', members: [CHAT] })
    expect([(await callOf(ask(CHAT, 'single'))).route, (await callOf(ask(CHAT, CHAT))).route]).toEqual(['single', null])
  })
})

describe('a failed request', () => {
  test.each<[string, Scripted, string | RegExp]>([
    [
      'a web page',
      { status: 502, chunks: [`<html><style>${'p{}'.repeat(300)}</style><h1>Bad gateway</h1></html>`] },
      /^Bad gateway$/,
    ],
    ['a long message', failing(500, 'word '.repeat(5000)), /^[^]{2000}…$/],
  ])('keeps the words of %s', async (_, reply, said) => {
    server.script(reply)
    const call = await callOf(ask(CHAT, CHAT, { stream: true }))
    expect(call).toMatchObject({ outcome: 'failed', problem: { code: call.error_code } })
    expect(call.requests[0]?.endpoint_said).toMatch(said)
  })

  test('that never connected has our diagnosis', async () => {
    const gone = await startContractServer()
    const name = await gateway.add(CHAT, { base_url: gone.baseUrl(CHAT) })
    await gone.close()
    expect(await callOf(ask(CHAT, name))).toMatchObject({
      problem: { reason: 'refused' },
      requests: [{ status: null }],
    })
  })

  test('names its key in a pool, and shows none of the keys', async () => {
    await using open = await startContractServer({ key: null })
    const keys = ['first-pool-secret', 'second-pool-secret']
    const name = await gateway.add(CHAT, { keys, base_url: open.baseUrl(CHAT) })
    open.clear()
    open.script(failing(401, `Neither ${keys.join(' nor ')}`))
    const { requests } = await callOf(ask(CHAT, name))
    const used = open.requests.map(({ headers }) => keys.findIndex((key) => headers.authorization?.endsWith(key)) + 1)
    expect(requests).toMatchObject([
      { status: 401, key_position: used[0], endpoint_said: expect.stringContaining('Neither [hidden] nor [hidden]') },
      { outcome: 'ok', key_position: used[1] },
    ])
  })

  test('is followed by the mend that answered it', async () => {
    const name = await gateway.add(CHAT)
    server.script(failing(400, "Unsupported parameter: 'temperature' is not supported with this model."))
    const { outcome, requests } = await callOf(ask(MESSAGES, name, { fields: { temperature: 0.5 } }))
    expect(outcome).toBe('ok')
    expect(requests).toMatchObject([
      { status: 400, mends: null, endpoint_said: expect.stringContaining('temperature') },
      { outcome: 'ok', mends: expect.stringMatching(/\w/) },
    ])
  })

  test("blames a tool's schema where the endpoint does", async () => {
    server.respond(() => failing(400, "Invalid schema for function 'look': 'when' is not valid."))
    const tools = [{ type: 'function', function: { name: 'look', parameters: { type: 'object' } } }]
    expect((await callOf(ask(CHAT, CHAT, { fields: { tools } }))).problem?.reason).toBe('tool_schema_refused')
  })
})

describe('a refusal', () => {
  test.each<[string, () => Promise<Response>, object]>([
    ['an unknown model', () => ask(CHAT, 'gpt-4o'), { error_code: 'MODEL_CONFIG_NOT_FOUND', asked_for: 'gpt-4o' }],
    ['a key for a name', () => ask(CHAT, `sk-${'a'.repeat(30)}`), { asked_for: '[hidden]' }],
    ['a huge name', () => ask(CHAT, 'n'.repeat(100_000)), { asked_for: 'n'.repeat(256) }],
    ['a bad body', () => send('/v1/messages', '{'), { asked_for: null, problem: { reason: 'bad_request' } }],
    ['an unknown path', () => send('/v2/talk?key=x', {}), { problem: { params: { request: 'POST /v2/talk' } } }],
    ['what cannot be translated', () => ask(CHAT, MESSAGES, { fields: { messages: 3 } }), { asked_for: MESSAGES }],
    [
      'a lost response',
      () => ask(RESPONSES, CHAT, { fields: { previous_response_id: 'resp_lost' } }),
      { problem: { hint: expect.stringContaining('resp_lost') } },
    ],
  ])('of %s is one failed call', async (_, request, expected) => {
    const before = await gateway.app.activity.overview({ workspace, period_ms })
    expect(await callOf(request())).toMatchObject({ outcome: 'failed', token: 'editor', requests: [], ...expected })
    expect((await gateway.app.activity.overview({ workspace, period_ms })).totals.calls).toBe(before.totals.calls + 1)
  })

  test('without a valid token leaves no trace', async () => {
    const before = await callsOf({})
    const response = await ask(CHAT, CHAT, {}, bearer('mb-wrong'))
    expect([response.status, response.headers.get('x-modelbay-call-id')]).toEqual([401, null])
    expect(await callsOf({})).toEqual(before)
  })

  test('in a flood shares a row, which its id finds, and is still counted', async () => {
    const headers = bearer(await gateway.newToken('loop'))
    for (let n = 0; n < 99; n++) await (await ask(CHAT, 'missing', {}, headers)).text()
    expect(await callOf(ask(CHAT, 'missing', {}, headers))).toMatchObject({ asked_for: 'missing' })
    expect((await callsOf({ token: 'loop' })).length).toBeLessThan(30)
    const { totals } = await gateway.app.activity.overview({ workspace, period_ms, token: 'loop' })
    expect(totals).toMatchObject({ calls: 100, failed: 100 })
  })

  test('by the client is a failed call too', async () => {
    const asking = gateway.app.client.generateText(
      { workspace, model: { name: 'nobody' } },
      { messages: [userMessage('Hi')] },
    )
    await expect(asking).rejects.toMatchObject({ code: 'MODEL_CONFIG_NOT_FOUND' })
    expect(await callsOf({ purpose: 'command' })).toMatchObject([
      { outcome: 'failed', asked_for: 'nobody', requests: 0 },
    ])
  })
})

test('no prompt, reply, key or quote is in the data folder, a backup, an export or the log', async () => {
  const [prompt, reply] = ['harbour-manifest', 'cargo-of-saffron']
  const quoting = []
  for (const to of PROTOCOL_IDS) {
    server.script(
      { answer: { text: reply } },
      failing(400, `Cannot read "${prompt}" for ${TEST_KEY}, ${gateway.token}`),
    )
    await callOf(ask(RESPONSES, to, { prompt, stream: true }))
    quoting.push(await callOf(ask(CHAT, to, { prompt })))
  }
  const twice = { type: 'function', function: { name: prompt } }
  quoting.push(
    await callOf(ask(CHAT, MESSAGES, { fields: { tools: [twice, twice] } })),
    await callOf(send(`/${prompt}`)),
  )

  await gateway.restart()
  const { app, home } = gateway
  for (const { call_id } of quoting) {
    const shown = JSON.stringify(await app.activity.call({ workspace, call_id }))
    expect([prompt, TEST_KEY, gateway.token].map((text) => shown.includes(text))).toEqual([true, false, false])
  }
  await using exports = await makeScratch()
  await app.backups.create()
  await app.activity.exportCsv({ workspace, period_ms, path: join(exports.home, 'calls.csv') })
  await app.transfer.exportFile({ workspace, path: join(exports.home, 'models.json'), format: 'modelbay' })
  await app.log.flush()

  const entries = [home, exports.home].flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  )
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name))
  expect(files.join()).toMatch(/(?=.*calls\.csv)(?=.*models\.json)(?=.*backups)(?=.*endpoint-words)/)
  for (const file of files) {
    const bytes = readFileSync(file)
    expect(
      [prompt, reply, TEST_KEY, gateway.token].filter((text) => bytes.includes(text)),
      file,
    ).toEqual([])
  }
})
