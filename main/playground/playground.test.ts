import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { afterAll, beforeEach, expect, test } from 'vitest'
import {
  PROTOCOL_IDS,
  type RecordedRequest,
  type Scripted,
  startContractServer,
} from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { createApp } from '#main/app.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { ModelbayError } from '#shared/errors.ts'
import { foldEvent } from '#shared/fold.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { textOf } from '#shared/neutral.ts'
import type { Answer, Conversation, Setup } from '#shared/playground.ts'
import type { Outgoing } from './playground.ts'
import { TITLE_TASK } from './title.ts'

const CHAT = 'openai_chat_completions'
const MESSAGES = 'anthropic_messages'
const SETUP: Setup = { models: [CHAT], system: '', json: false, schema: '', built_in_tools: [], own_tools: '' }
const TOOLS: Partial<Setup> = { built_in_tools: ['calculator'], own_tools: '[{ "name": "weather" }]' }
const SUM = { id: 'call_sum', name: 'calculator', input: { expression: '1234 * 5678' } }
const WEATHER = { id: 'call_weather', name: 'weather', input: {} }
const NO_TITLE: Scripted = { error: { status: 400, message: 'No.' } }

const server = await startContractServer()
const core = await openTestApp()
const { playground } = core.app
for (const protocol of PROTOCOL_IDS) await core.addInService(modelAt(server, protocol))
afterAll(async () => {
  await core.close()
  await server.close()
})

const sentIn = (request: RecordedRequest | undefined) => JSON.stringify(request?.body)
const isTitle = (request: RecordedRequest) => sentIn(request).includes(TITLE_TASK)
const asked = () => server.requests.filter((request) => !isTitle(request))
const said = (answer: Answer) => textOf(answer.messages.findLast((one) => one.role === 'assistant')?.content ?? [])

/** Titles are asked for in the background, so they must not take a reply from the queue. */
function script(...replies: Scripted[]) {
  server.respond((request) => (isTitle(request) ? NO_TITLE : replies.shift()))
}

beforeEach(() => {
  server.clear()
  script()
})

async function send(text: string, setup: Partial<Setup> = {}, more: Partial<Outgoing> = {}) {
  const { id } = await playground.send({ workspace, setup: { ...SETUP, ...setup }, text, images: [], ...more })
  return { workspace, id }
}

/** Folds the events as a window does, until `isReached`. */
async function follow(id: string, isReached: (answers: Answer[], all: Conversation) => boolean, from = playground) {
  let state!: Conversation
  let events = 0
  for await (const shared of await from.watch({ workspace, id })) {
    const event = structuredClone(shared)
    if (event.type === 'conversation') state = event.conversation
    if (event.type === 'details') state.title = event.title
    if (event.type === 'turn') state.turns.push(event.turn)
    const { answers } = state.turns.at(-1)!
    if (event.type === 'answer') answers[answers.findIndex((one) => one.id === event.answer.id)] = event.answer
    if (event.type === 'blocks') {
      const { arriving } = answers.find((one) => one.id === event.answer_id)!
      for (const one of event.events) foldEvent(arriving, one)
    }
    events++
    if (isReached(answers, state)) return { state, answers, answer: answers[0]!, events }
  }
  throw new Error('The events ended early.')
}

/** Both follow the store, as hosts that stay up do. */
async function otherProcess() {
  const other = await createApp(core.app.platform)
  for (const app of [core.app, other]) app.followStore()
  return { playground: other.playground, [Symbol.asyncDispose]: () => other.close() }
}

const until = (id: string, status: Answer['status']) => follow(id, (all) => all.every((one) => one.status === status))
const untilText = (id: string, text: string) => follow(id, (all) => all.every((one) => textOf(one.arriving) === text))

test('another process shows an answer as running, adds nothing meanwhile, and can stop it', async () => {
  script({ answer: { text: 'One.' } }, { answer: { text: 'Half way there' }, after: 'way', end: 'hang' })
  const key = await send('First')
  await until(key.id, 'completed')
  await send('Second', {}, key)
  await untilText(key.id, 'Half way')
  await using other = await otherProcess()
  const { state, answer } = await follow(key.id, () => true, other.playground)
  expect(state.turns.map(({ text }) => text)).toEqual(['First', 'Second'])
  expect(said(state.turns[0]!.answers[0]!)).toBe('One.')
  expect(answer).toMatchObject({ status: 'running', error: null })
  for (const one of [playground, other.playground]) {
    const third = one.send({ ...key, setup: SETUP, text: 'Third', images: [] })
    await expect(third).rejects.toMatchObject({ details: { reason: 'conversation_busy' } })
  }

  const ended = follow(key.id, ([one]) => textOf(one!.arriving) === 'Half way', other.playground)
  await other.playground.stop(key)
  await asked()[1]!.closed
  expect((await ended).answer.status).toBe('cancelled')
})

test('a watcher hears that another process deleted its conversation', async () => {
  const key = await send('First')
  await until(key.id, 'completed')
  await using other = await otherProcess()
  const events = await other.playground.watch(key)
  await playground.remove(key)
  expect((await Array.fromAsync(events)).at(-1)).toEqual({ type: 'deleted' })
})

test.each([
  ['has ended', () => ({ pid: spawnSync(process.execPath, ['--version']).pid, started_at: Date.now() })],
  ['had the number of this one', () => ({ pid: process.pid, started_at: Date.now() })],
  ['ran before the machine started', () => ({ pid: process.ppid, started_at: 0 })],
  ['left no mark', () => undefined],
])('an answer reads as interrupted where its process %s', async (_, ownerOf) => {
  const key = await send('First')
  const { answer } = await until(key.id, 'completed')
  await playground.stop(key)
  const error = new ModelbayError('MODEL_STREAM_INTERRUPTED', { reason: 'answer_interrupted' }).toJSON()
  const left = JSON.stringify({ ...answer, status: 'failed', error, owner: ownerOf() })
  const sqlite = new Sqlite(join(core.home, STORE_FILE))
  sqlite.prepare('UPDATE conversation_answers SET answer_json = ? WHERE id = ?').run(left, answer.id)
  sqlite.close()
  const read = await follow(key.id, () => true)
  expect(read.answer).toMatchObject({ status: 'failed', error: { reason: 'answer_interrupted' } })
  expect(read.answer).not.toHaveProperty('owner')
})

test('quitting keeps what had arrived', async () => {
  script({ answer: { text: 'Half way there' }, after: 'way', end: 'hang' })
  const other = await createApp(core.app.platform)
  const { id } = await other.playground.send({ workspace, setup: SETUP, text: 'Go', images: [] })
  await follow(id, ([one]) => textOf(one!.arriving) === 'Half way', other.playground)
  await other.close()
  expect(textOf((await until(id, 'cancelled')).answer.arriving)).toBe('Half way')
})

test('watchers that join four streams at any point get each delta once, in few events', async () => {
  const words = Array.from({ length: 2000 }, (_, index) => ` w${index};`)
  const reply: Scripted = { answer: { text: [...words, 'never'] }, after: words.at(-1), end: 'hang' }
  script(reply, reply, reply, reply)
  const key = await send('Count', { models: [...PROTOCOL_IDS] })
  const isWhole = (all: Answer[]) => all.every(({ arriving }) => textOf(arriving).endsWith(words.at(-1)!))
  const watchers = []
  for (let joined = 0; joined < 10; joined++) {
    watchers.push(follow(key.id, isWhole))
    await follow(key.id, (all) => all.some(({ arriving }) => textOf(arriving).length > joined * 1000))
  }
  for (const { answers, events } of await Promise.all(watchers)) {
    for (const { arriving } of answers) expect(textOf(arriving)).toBe(words.join(''))
    expect(events).toBeLessThan(words.length)
  }
  await playground.stop(key)
}, 30_000)

test('each column continues from its own answer, and a new one from the first', async () => {
  server.respond(({ protocol }) => ({ answer: { text: `I-am-${protocol}` } }))
  const key = await send('Who?', { models: [CHAT, MESSAGES] })
  await until(key.id, 'completed')
  await send('Again?', { models: [MESSAGES, CHAT, 'openai_responses'] }, key)
  await until(key.id, 'completed')
  const recalled = asked()
    .slice(2)
    .map((request) => [request.protocol, sentIn(request).match(/(?<=I-am-)\w+/g)])
  expect(Object.fromEntries(recalled)).toEqual({ [MESSAGES]: [MESSAGES], [CHAT]: [CHAT], openai_responses: [CHAT] })
})

test('stop closes the socket and keeps the text, and retry asks afresh under the same id', async () => {
  script({ answer: { text: 'Half way there' }, after: 'way', end: 'hang' }, { answer: { text: 'Whole.' } })
  const key = await send('Go')
  const { answer } = await untilText(key.id, 'Half way')
  await playground.stop(key, answer.id)
  await asked()[0]!.closed
  expect(textOf((await until(key.id, 'cancelled')).answer.arriving)).toBe('Half way')
  await playground.retry(key, answer.id)
  const retried = (await until(key.id, 'completed')).answer
  expect([retried.id, said(retried), retried.first_token_ms]).toEqual([answer.id, 'Whole.', expect.any(Number)])
  expect(asked()[1]!.body).toEqual(asked()[0]!.body)
})

test.each(PROTOCOL_IDS)('%s runs tools only once each has a decision', async (protocol) => {
  script({ answer: { reasoning: 'Hm.', tool_calls: [SUM, WEATHER] } }, { answer: { text: 'Done.' } })
  const key = await send('Work', { ...TOOLS, models: [protocol] })
  const { id, pending_calls } = (await until(key.id, 'waiting')).answer
  expect(pending_calls.map(({ needs_result }) => needs_result)).toEqual([false, true])
  const approvals = pending_calls.map((call) => ({ call_id: call.id, approved: true }))
  expect(() => playground.decide(key, id, approvals)).toThrow()
  expect(asked()).toHaveLength(1)
  playground.decide(key, id, [approvals[0]!, { ...approvals[1]!, result: 'Sleet' }])
  const { answer } = await until(key.id, 'completed')
  expect(sentIn(asked()[1])).toMatch(/7006652.*Sleet/)
  expect([said(answer), answer.messages.length, answer.usage?.output_tokens]).toEqual(['Done.', 3, 14])
})

test('a declined call does not run', async () => {
  script({ answer: { tool_calls: [SUM] } })
  const key = await send('Work', TOOLS)
  const { answer } = await until(key.id, 'waiting')
  playground.decide(key, answer.id, [{ call_id: SUM.id, approved: false }])
  expect((await until(key.id, 'completed')).answer.messages[1]?.content).toMatchObject([{ is_error: true }])
  expect(sentIn(asked()[1])).not.toContain('7006652')
})

test.each(PROTOCOL_IDS)('%s accepts the history of a failure, an unanswered call and a cut reply', async (protocol) => {
  script(
    { error: { status: 400, message: 'No.' } },
    { answer: { reasoning: 'Hm.', tool_calls: [SUM] } },
    { answer: { reasoning: 'Well.', text: 'Broken off here' }, after: 'Broken', end: 'cut' },
  )
  const setup = { ...TOOLS, models: [MESSAGES] }
  const key = await send('Alpha', setup)
  await until(key.id, 'failed')
  await send('Beta', setup, key)
  await until(key.id, 'waiting')
  await playground.stop(key)
  expect((await until(key.id, 'cancelled')).answer.pending_calls).toEqual([])
  await send('Gamma', setup, key)
  expect((await until(key.id, 'failed')).answer.error?.code).toBe('MODEL_STREAM_INTERRUPTED')
  await send('Delta', { models: [protocol] }, key)
  const { answer } = await follow(key.id, ([one]) => one!.status !== 'running')
  expect([answer.status, answer.debug]).toEqual(['completed', null])
  expect(sentIn(asked().at(-1))).toMatch(/Alpha.*Beta.*was stopped.*Gamma.*Broken.*Delta/)
})

test('JSON mode asks again until the schema holds', async () => {
  script({ answer: { text: '{"age": "old"}' } }, { answer: { text: '{"age": 3}' } })
  const key = await send('Age?', { json: true, schema: '{ "properties": { "age": { "type": "integer" } } }' })
  expect(said((await until(key.id, 'completed')).answer)).toBe('{"age": 3}')
})

test.each<[string, Partial<Setup>, Partial<Outgoing>]>([
  ['schema', { json: true, schema: '{' }, {}],
  ['tools', { own_tools: '[1]' }, {}],
  ['tools', { built_in_tools: ['clock'], own_tools: '[{ "name": "clock" }]' }, {}],
  ['tools', { json: true, built_in_tools: ['clock'] }, {}],
  ['models', { models: [] }, {}],
  ['text', {}, { text: ' ' }],
  ['id', {}, { id: 'gone' }],
  ['images', {}, { images: [{ type: 'image', source: { media_type: 'image/png', data: 'AAAA' } }] }],
])('bad %s is refused with nothing stored or sent (%#)', async (field, setup, more) => {
  const before = await playground.list(workspace)
  await expect(send('Hello', setup, more)).rejects.toMatchObject({ details: { field } })
  expect([await playground.list(workspace), asked()]).toEqual([before, []])
})

test('the model that answered names the conversation, and a failure to do so leaves its first words', async () => {
  const unnamed = await send('  Plan my\ntrip ')
  await expect.poll(() => server.requests.some((one) => isTitle(one) && sentIn(one).includes('trip'))).toBe(true)
  server.respond((request) => (isTitle(request) ? { answer: { text: '**"Tea in Kyoto."**\nEnjoy!' } } : undefined))
  const named = await send('Tea?', { models: [MESSAGES] })
  expect((await follow(named.id, (_, { title }) => title !== 'Tea?')).state.title).toBe('Tea in Kyoto')
  expect(server.requests.findLast(isTitle)?.protocol).toBe(MESSAGES)
  expect((await until(unnamed.id, 'completed')).state.title).toBe('Plan my trip')
})

test('deleting stops the answer, tells watchers, and leaves no trace in the files, even of a retried answer', async () => {
  const onDisk = () =>
    readdirSync(core.home).some(
      (name) => name.startsWith(STORE_FILE) && readFileSync(join(core.home, name)).includes('zebra'),
    )
  script(
    { answer: { text: ['zebra '.repeat(5000)] } },
    { answer: { text: 'A zebra runs' }, after: 'zebra', end: 'hang' },
  )
  const key = await send('About my zebra')
  await playground.retry(key, (await until(key.id, 'completed')).answer.id)
  await untilText(key.id, 'A zebra')
  await expect(playground.remove({ ...key, workspace: 'another' })).rejects.toMatchObject({ details: { field: 'id' } })
  expect(onDisk()).toBe(true)
  const events = await playground.watch(key)
  await playground.remove(key)
  await asked()[1]!.closed
  expect((await Array.fromAsync(events)).at(-1)).toEqual({ type: 'deleted' })
  expect(onDisk()).toBe(false)
})
