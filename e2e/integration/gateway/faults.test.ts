import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { encodeFrames, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { eventsIn, expectError, readUntil, useGateway, workspace } from './gateway.ts'
import { AGENTS } from './sdk-agents.ts'
import { CHAT, FAILED_END, GEMINI, MESSAGES, NORMAL_END, PAIRS, question, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask } = gateway
const HALFWAY = { answer: { text: ['Early', ' and', ' late'] }, after: 'Early' }
const lastRow = async () => (await gateway.logged())[0]

describe.each(PAIRS)('from %s to %s', (from, to) => {
  test.each([false, true])('a call is logged under its token (stream: %s)', async (stream) => {
    const name = `${from}-${to}-${stream}`
    const authorization = `Bearer ${await gateway.newToken(name)}`
    const fields = stream && from === CHAT ? { stream_options: { include_usage: true } } : {}
    const said = await (await ask(from, to, { stream, fields }, { authorization })).text()
    if (stream) expect(said).toMatch(NORMAL_END[from])
    await expect
      .poll(() => gateway.logged({ token: name }))
      .toMatchObject([
        { model_name: to, stream, outcome: 'ok', stop_reason: 'stop', input_tokens: 11, output_tokens: 7 },
      ])
  })

  test.each(['cut', 'reset'] as const)('a stream that is %s ends in an error', async (end) => {
    const gate = Promise.withResolvers<void>()
    server.script({ ...HALFWAY, wait: gate.promise, end })
    const response = await ask(from, to, { stream: true })
    gate.resolve()
    const said = await response.text()
    expect(said).toMatch(FAILED_END[from])
    expect(said).not.toMatch(NORMAL_END[from])
    await expect.poll(lastRow).toMatchObject({ outcome: 'failed', error_code: 'MODEL_STREAM_INTERRUPTED' })
  })

  test('a stream cut inside a frame makes the SDK throw', async () => {
    const frames = encodeFrames(to, HALFWAY.answer)
    const next = frames.findIndex((frame) => frame.includes(' and'))
    server.script({ chunks: [...frames.slice(0, next), 20, frames[next]!.slice(0, -12), 20] })
    const error = await AGENTS[from]()(gateway, to).then(
      () => 'a normal stop',
      (thrown) => thrown,
    )
    expect(error).toBeInstanceOf(Error)
    expect(String(error)).not.toMatch(/SyntaxError|not valid JSON|Unterminated/)
  })

  test('deltas come as they arrive, and hanging up closes the upstream request', async () => {
    server.script({ ...HALFWAY, end: 'hang' })
    await (await readUntil(await ask(from, to, { stream: true }), 'Early')).cancel()
    await server.requests[0]!.closed
    await expect.poll(lastRow).toMatchObject({ outcome: 'cancelled' })
  })

  test('hanging up before the headers closes it too', async () => {
    server.script({ end: 'hang' })
    const { path, body } = question(from, to)
    const hangUp = new AbortController()
    const init = { method: 'POST', headers: { 'x-api-key': gateway.token }, body: JSON.stringify(body) }
    const asked = fetch(gateway.url + path, { ...init, signal: hangUp.signal })
    const { closed } = await server.received(0)
    hangUp.abort()
    await expect(asked).rejects.toThrow('aborted')
    await closed
  })

  test('a refusal is tried once, and comes as a status even for a stream', async () => {
    const model = await gateway.add(to)
    for (const [upstream, status] of [
      [400, 400],
      [500, 502],
      [401, 422],
    ] as const) {
      server.clear()
      server.respond(() => ({ error: { status: upstream, message: `Own wording, for ${TEST_KEY}` } }))
      const message = await expectError(await ask(from, model, { stream: true }), from, status)
      expect(message).not.toContain(TEST_KEY)
      if (from === to && status === 400) expect(message).toContain('Own wording')
      expect(server.requests).toHaveLength(1)
    }
  })

  test('Retry-After is passed on', async () => {
    const model = await gateway.add(to)
    server.respond(() => ({ error: { status: 429 }, headers: { 'retry-after': '7' } }))
    const response = await ask(from, model)
    await expectError(response, from, 429)
    expect([response.headers.get('retry-after'), server.requests.length]).toEqual(['7', 1])
  })

  test.each([false, true])('an empty reply is passed on (stream: %s)', async (stream) => {
    server.script({ answer: { text: '' } })
    const response = await ask(from, to, { stream })
    const said = await response.text()
    expect([response.status, server.requests.length]).toEqual([200, 1])
    if (stream) expect(said).toMatch(NORMAL_END[from])
  })
})

test.each([CHAT, MESSAGES] as const)('a slow client of %s slows the upstream read', async (from) => {
  const frames = encodeFrames(CHAT, { text: ['Early', 'x'.repeat(16_000)] })
  const filler = frames.find((frame) => frame.includes('xxx'))!
  // 64 MB is far more than the sockets between can hold, and the endpoint hangs up once it has all been taken.
  const chunks = [...frames.slice(0, frames.indexOf(filler)), ...Array(4000).fill(filler)]
  server.script({ chunks, after: chunks.length, end: 'reset' })
  const response = await ask(from, CHAT, { stream: true })
  expect(await Promise.race([server.requests[0]!.closed.then(() => 'all read'), sleep(1500, 'held')])).toBe('held')
  await response.body!.cancel()
  await server.requests[0]!.closed
})

test('a route tries each member once, across protocols', async () => {
  const members = [await gateway.add(CHAT), await gateway.add(GEMINI), await gateway.add(MESSAGES)]
  await gateway.app.routes.set(workspace, { name: 'sturdy', members })
  server.respond(({ protocol }) => (protocol === MESSAGES ? undefined : { error: { status: 503 } }))
  await gateway.upstream(CHAT, 'sturdy')
  expect(server.requests.map(({ protocol }) => protocol)).toEqual([CHAT, GEMINI, MESSAGES])
})

test.each([CHAT, RESPONSES] as const)('an overflow on %s is worded so that Claude Code compacts', async (to) => {
  server.script({ error: { status: 400, code: 'context_length_exceeded' } })
  expect(await expectError(await ask(MESSAGES, to), MESSAGES, 400)).toContain('prompt is too long')
})

test('a failed Responses stream has one terminal event', async () => {
  server.script({ ...HALFWAY, end: 'cut' })
  const types = eventsIn(await (await ask(RESPONSES, CHAT, { stream: true })).text()).map(({ type }) => type)
  expect(types.filter((type) => /^response\.(completed|failed|incomplete)$/.test(type))).toEqual(['response.failed'])
})

test('a long silence gets keep-alives that each SDK reads past', async () => {
  const signs = { [CHAT]: /^:/m, [RESPONSES]: /^event: /m, [MESSAGES]: /^event: ping/m, [GEMINI]: /^\s+$/ }
  const pairs = PAIRS.filter(([from, to]) => to === from || to === (from === CHAT ? GEMINI : CHAT))
  const gate = Promise.withResolvers<void>()
  server.respond(() => ({ ...HALFWAY, wait: gate.promise }))
  const turns = pairs.map(([from, to]) => AGENTS[from]()(gateway, to))
  await server.received(pairs.length - 1)
  const listen = async ([from, to]: (typeof pairs)[number]) => {
    const reader = await readUntil(await ask(from, to, { stream: true }), 'Early')
    expect((await reader.read()).value).toMatch(signs[from])
    await reader.cancel()
  }
  await Promise.all(pairs.map(listen)).finally(gate.resolve)
  for (const { text } of await Promise.all(turns)) expect(text).toBe('Early and late')
})
