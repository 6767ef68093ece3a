import { describe, expect, test } from 'vitest'
import { useBay, workspace } from '#e2e/support/contract-server/bay.ts'
import {
  capable,
  encodeFrames,
  objectsIn,
  PROTOCOL_IDS,
  type ProtocolId,
  type RecordedRequest,
  type Scripted,
} from '#e2e/support/contract-server/index.ts'
import type { CheckId } from '#shared/inspection.ts'
import type { NewModel } from '#shared/models.ts'

const bay = useBay()
const CHAT = 'openai_chat_completions'
const LONG = 'The boats lie still at dawn. '.repeat(15)

type Respond = (request: RecordedRequest) => Scripted | undefined

async function inspect(id: string, only: CheckId[], timeout_ms?: number) {
  const job = await bay.core.app.inspections.start(workspace, [{ id }], { only, timeout_ms })
  await job.ended
  return job.inspections.get(id)!
}

async function find(check: CheckId, respond: Respond, protocol: ProtocolId = CHAT, fields?: Partial<NewModel>) {
  bay.server.clear()
  const { id } = await bay.add(protocol, fields)
  bay.server.respond(respond)
  return (await inspect(id, [check])).findings[0]!
}

const says = (text: string, input = 11): Scripted => ({ answer: { text, usage: { input, output: 7 } } })
const codeIn = (value: unknown) => /K\d{7}/.exec(JSON.stringify(value) ?? '')?.[0] ?? 'No idea.'
const userTurns = ({ body }: RecordedRequest) =>
  objectsIn(body.messages ?? body.input ?? body.contents).filter(({ role }) => role === 'user')
const wordsIn = (value: unknown) =>
  objectsIn(value)
    .flatMap(({ text, content }) => [text, content])
    .filter((text) => typeof text === 'string')
    .join(' ')
    .split(' ').length
const count = (last: number) => Array.from({ length: last }, (_, at) => at + 1).join(' ')
/** Bills for the user's words alone. */
const dropping: Respond = (request) => says('I see nothing.', wordsIn(userTurns(request)))
const weak: Respond = ({ text }) => says('Hmm.', text.length >> 2)

test('a confirmed fault stands when the rest of its check would pass the cap', async () => {
  const finding = await find('limits', ({ text }) => says(count(100), text.includes('to 110') ? 10_000_000 : 11))
  expect(finding).toMatchObject({ verdict: 'fault', sentence: { key: 'limit_ignored' } })
  expect(finding.evidence.map(({ key }) => key)).toContain('rest_unaffordable')
})

describe.each(PROTOCOL_IDS)('%s', (protocol) => {
  test('a system prompt is obeyed, dropped, or lost on a weak model', async () => {
    expect((await find('system', ({ body }) => says(codeIn(body)), protocol)).verdict).toBe('ok')
    expect((await find('system', (asked) => says(codeIn(userTurns(asked))), protocol)).verdict).toBe('fault')
    expect((await find('system', dropping, protocol)).verdict).toBe('fault')
    expect((await find('system', weak, protocol)).verdict).toBe('unknown')
  })

  test('limits are obeyed or ignored, and our own stop sequences are no pass', async () => {
    const obeys: Respond = ({ text }) =>
      text.includes('to 20') ? says(count(12)) : { answer: { text: count(12), stop: 'max_tokens' } }
    expect((await find('limits', obeys, protocol)).verdict).toBe(protocol === 'openai_responses' ? 'unsupported' : 'ok')
    expect((await find('limits', () => says(count(100)), protocol)).sentence.key).toBe('limit_ignored')
  })

  test('a schema is sent in its own field alone, and enforced or not', async () => {
    const enforces: Respond = ({ body }) => says(`{ "ticket": "${codeIn(body)}" }`)
    expect((await find('schema', enforces, protocol)).verdict).toBe('ok')
    expect(codeIn(userTurns(bay.server.requests[0]!))).toBe('No idea.')
    expect((await find('schema', () => says('A pear.'), protocol)).verdict).toBe('fault')
  })

  test.each(['tools', 'image', 'pdf'] as const)('%s: working, dropped, or lost on a weak model', async (check) => {
    expect((await find(check, capable, protocol)).verdict).toBe('ok')
    expect((await find(check, dropping, protocol)).verdict).toBe('fault')
    expect((await find(check, weak, protocol)).verdict).toBe('unknown')
    expect((await find(check, () => says('Hmm.'), protocol)).verdict).toBe('unknown')
  })

  test('every agent finishes its loop, and is charged for', async () => {
    const { id } = await bay.add(protocol)
    bay.server.respond(capable)
    const { findings, requests } = await inspect(id, ['agents'])
    expect(
      findings[0]!.evidence.map(({ key }) => key),
      JSON.stringify(findings),
    ).toEqual(Array(3).fill('finished'))
    expect(findings[0]!.data).toEqual({ agents: { claude: 'ok', codex: 'ok', gemini: 'ok' } })
    expect(requests).toBe(6)
  })

  test('the SDK reads a sound stream, and not a whole reply in its place', async () => {
    expect((await find('sdk', () => undefined, protocol)).verdict).toBe('ok')
    expect((await find('sdk', () => ({ stream: false }), protocol)).verdict).toBe('unsupported')
  })
})

test('a stop sequence inside the text is a fault, and one at its end is not', async () => {
  expect((await find('limits', () => says(count(20)))).sentence.key).toBe('stop_ignored')
  expect((await find('limits', () => says(count(13)))).verdict).toBe('unknown')
})

test('what Modelbay does not send was not ignored', async () => {
  const ignoring: Respond = () => says(count(100))
  expect((await find('schema', ignoring, CHAT, { protocol_options: { json_mode: 'prompt' } })).verdict).toBe(
    'unsupported',
  )
  expect((await find('limits', ignoring, CHAT, { protocol_options: { omit: ['max_tokens', 'stop'] } })).verdict).toBe(
    'unsupported',
  )
})

test('a forced call that is not made is a fault', async () => {
  const finding = await find('tools', (request) => (request.body.tool_choice ? says('Hello.') : capable(request)))
  expect(finding).toMatchObject({ verdict: 'fault', sentence: { key: 'forced_ignored' } })
})

test('a refused PDF is not passed as text, and an endpoint that refuses everything shows nothing', async () => {
  const error = { status: 400, message: 'This model does not support file input.' }
  const refusing: Respond = ({ body, text }) => (text.includes('application/pdf') ? { error } : says(codeIn(body)))
  expect((await find('pdf', refusing)).verdict).toBe('unsupported')
  expect((await find('pdf', () => ({ error }))).verdict).toBe('unknown')
})

test('a weak model leaves every agent unknown', async () => {
  expect((await find('agents', weak)).data).toEqual({
    agents: { claude: 'unknown', codex: 'unknown', gemini: 'unknown' },
  })
})

describe('streaming and speed', () => {
  const isLong = ({ text }: RecordedRequest) => text.includes('harbour')
  const late = (reasoning = 0): Scripted => ({
    chunks: [900, encodeFrames(CHAT, { text: LONG, usage: { input: 9, output: 105 + reasoning, reasoning } }).join('')],
  })

  test('a held reply is a fault', async () => {
    expect((await find('streaming', (request) => (isLong(request) ? late() : undefined))).verdict).toBe('fault')
  })

  test('thinking and a short reply are not', async () => {
    expect((await find('streaming', () => late(400))).verdict).toBe('unknown')
    expect((await find('streaming', () => undefined)).sentence.key).toBe('too_short')
  })

  test('they share five runs', async () => {
    const { id } = await bay.add(CHAT)
    const chunks = encodeFrames(CHAT, { text: LONG }).flatMap((frame, at) => (at % 10 ? [frame] : [20, frame]))
    bay.server.respond(() => ({ chunks }))
    const { findings, requests } = await inspect(id, ['streaming', 'speed'])
    expect(findings.map(({ verdict }) => verdict)).toEqual(['ok', 'ok'])
    expect(findings[1]!.data?.speed).toMatchObject({ runs: 5, failures: 0, tokens_per_second: expect.any(Number) })
    expect(requests).toBe(5)
  })

  test('a short reply gives no rate, and a failure is counted', async () => {
    const error = { status: 400, message: 'No.' }
    const { data } = await find('speed', () => (bay.server.requests.length === 2 ? { error } : undefined))
    expect(data?.speed).toMatchObject({ tokens_per_second: null, runs: 5, failures: 1 })
  })
})

test('an endpoint that hangs or babbles leaves each check unknown', async () => {
  const { id } = await bay.add(CHAT)
  const only: CheckId[] = ['streaming', 'system', 'agents', 'sdk']
  bay.server.respond(() => ({ end: 'hang' }))
  expect((await inspect(id, only, 50)).findings.map(({ verdict }) => verdict)).toEqual(Array(4).fill('unknown'))
  bay.server.respond(() => ({ answer: { text: Array(30).fill('la '.repeat(3000)) } }))
  expect((await inspect(id, only.slice(0, 2))).findings.map(({ verdict }) => verdict)).toEqual(['unknown', 'unknown'])
})

test('an inspection teaches real calls no mend', async () => {
  const model = await bay.add(CHAT)
  const error = { status: 400, message: "Unsupported parameter: 'stop' is not supported with this model." }
  bay.server.respond(({ body }) => (body.stop ? { error } : undefined))
  expect((await inspect(model.id, ['limits'])).findings[0]!.sentence.key).toBe('stop_not_sent')
  bay.server.clear()
  await model.ask({ stop: ['x'] })
  expect(bay.lastBody().stop).toEqual(['x'])
})
