import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { type Scripted, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { conversationJson, conversationMarkdown } from '#main/playground/export.ts'
import type { Outgoing } from '#main/playground/playground.ts'
import { TITLE_TASK } from '#main/playground/title.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { replyText, versionsOf } from '#shared/answers.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { isUnderWay, type Setup } from '#shared/playground.ts'
import { renamedSetup } from '#shared/renames.ts'
import { FIXTURES, openApp } from './drills/fixtures.ts'
import { backupsOf, copyOfStore } from './drills/support.ts'

const SETUP: Setup = { models: ['one'], system: '', json: false, schema: '', built_in_tools: [], own_tools: '' }
const REFUSED: Scripted = { error: { status: 400, message: 'No.' } }
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const IMAGE = { type: 'image', source: { media_type: 'image/png', data: PIXEL }, name: 'dot.png' } as const

const server = await startContractServer()
const core = await openTestApp()
const { playground } = core.app
for (const name of ['one', 'two']) await core.addInService(modelAt(server, 'openai_chat_completions', { name }))
afterAll(async () => {
  await core.close()
  await server.close()
})

type Key = { workspace: string; id: string }

const asked = () => server.requests.filter(({ text }) => !text.includes(TITLE_TASK))
const lastSent = () => asked().at(-1)!.text
const found = async (query: string) => (await playground.search({ workspace, query, limit: 50 })).conversations
const onDisk = (text: string) =>
  readdirSync(core.home).some(
    (name) => name.startsWith(STORE_FILE) && readFileSync(join(core.home, name)).includes(text),
  )

function script(...replies: (string | Scripted)[]) {
  const queue = replies.map((reply) => (typeof reply === 'string' ? { answer: { text: reply } } : reply))
  server.respond(({ text }) => (text.includes(TITLE_TASK) ? REFUSED : queue.shift()))
}

beforeEach(() => {
  server.clear()
  script()
})

/** Once its answers have ended and been saved. */
async function settled(key: Key) {
  await expect
    .poll(async () => (await playground.read(key)).turns.at(-1)?.answers.some(isUnderWay), { interval: 5 })
    .toBe(false)
  await (await playground.watch(key, AbortSignal.abort())).return(undefined)
  return playground.read(key)
}

async function say(text: string, more: Partial<Outgoing> = {}) {
  const key = { workspace, ...(await playground.send({ workspace, setup: SETUP, text, images: [], ...more })) }
  await settled(key)
  return key
}

async function resend(key: Key, index: number, text: string, in_new_conversation = false) {
  const edit = { turn_id: (await playground.read(key)).turns[index]!.id, text, dropped_images: [0], dropped_files: [] }
  return settled({ workspace, ...(await playground.resend({ ...key, setup: SETUP, edit, in_new_conversation })) })
}

test('a failed retry erases nothing, and the conversation goes on from the version that is chosen', async () => {
  script('Good', 'Better', REFUSED)
  const key = await say('Ask')
  const { id } = (await settled(key)).turns[0]!.answers[0]!
  for (const _ of [1, 2]) await playground.retry(key, id).then(() => settled(key))
  const versions = versionsOf((await settled(key)).turns[0]!.answers[0]!)
  expect(versions.map((one) => [one.status, replyText(one)])).toEqual([
    ['completed', 'Good'],
    ['completed', 'Better'],
    ['failed', ''],
  ])
  await say('More', key)
  expect(lastSent()).toMatch(/Ask.*Better.*More/)

  await playground.removeTurn(key, (await settled(key)).turns[1]!.id)
  await expect(playground.chooseVersion(key, id, 3)).rejects.toMatchObject({ details: { field: 'version' } })
  await playground.chooseVersion(key, id, 0)
  await say('More', key)
  expect(lastSent()).toMatch(/Ask.*Good.*More/)
  expect(versionsOf((await settled(key)).turns[0]!.answers[0]!)).toEqual(versions)
})

test('an edit leaves out a refused image, keeps the old answer as a version, and never sends it', async () => {
  script('Old answer', 'Later answer', 'In a copy', REFUSED)
  const key = await say('Old words', { images: [IMAGE] })
  await say('Later words', key)
  const before = await settled(key)
  await expect(resend(key, 0, ' ')).rejects.toMatchObject({ details: { reason: 'message_empty' } })
  const copy = await resend(key, 1, 'Other words', true)
  expect(copy.turns.map(({ text, images }) => [text, images])).toEqual([
    ['Old words', [IMAGE]],
    ['Other words', []],
  ])
  expect(await settled(key)).toEqual(before)

  const { title, turns } = await resend(key, 0, 'New words')
  expect(turns).toMatchObject([{ text: 'New words', images: [] }])
  expect(title).toBe('New words')
  expect(turns[0]!.answers[0]!.other_versions!.map((one) => [replyText(one), one.before_edit])).toEqual([
    ['Old answer', true],
  ])
  await say('Go on', key)
  expect(lastSent()).not.toMatch(/Old|Later|image/)
})

test('a deleted turn leaves no trace, the others stay in order, and Retry asks the right model', async () => {
  script('An okapi.')
  const key = await say('Which okapi?')
  await say('Second', key)
  await say('Third', { ...key, setup: { ...SETUP, models: ['two'] } })
  const { turns } = await settled(key)
  for (const index of [0, 2]) await playground.removeTurn(key, turns[index]!.id)
  await expect(playground.removeTurn(key, turns[0]!.id)).rejects.toMatchObject({ details: { field: 'turn_id' } })
  expect([onDisk('okapi'), await found('okapi')]).toEqual([false, []])
  await playground.retry(key, turns[1]!.answers[0]!.id)
  await settled(key)
  await say('Fourth', key)
  const left = await settled(key)
  expect(left.turns.map(({ text, answers }) => [text, answers[0]!.model_name])).toEqual([
    ['Second', 'one'],
    ['Fourth', 'one'],
  ])
})

test('search finds every word in titles, messages and replies, in any script and case', async () => {
  script({ answer: { reasoning: 'Unspoken', text: 'Le CAFÉ is 100% "good", 西湖龙井最有名。' } })
  const key = await say('Tea in Hangzhou?')
  await playground.rename(key, ' Drinks\nof China ')
  for (const query of ['drinks', 'HANGZHOU café', '龙井', '湖', '１００%', '"good"'])
    expect(
      (await found(query)).map(({ id }) => id),
      query,
    ).toEqual([key.id])
  for (const query of ['hangzhou coffee', 'unspoken', 'c_f', 'completed']) expect(await found(query), query).toEqual([])
  expect(await found('café')).toMatchObject([{ title: 'Drinks of China', excerpt: expect.stringContaining('Le CAFÉ') }])
  await core.app.workspaces.create('other')
  expect((await playground.search({ workspace: 'other', query: 'drinks', limit: 9 })).total).toBe(0)
  await expect(playground.rename({ ...key, workspace: 'other' }, 'x')).rejects.toMatchObject({
    details: { field: 'id' },
  })
  await expect(playground.rename(key, ' ')).rejects.toMatchObject({ details: { field: 'title' } })
})

test("a title that the user gives outlasts the model's", async () => {
  const { promise: wait, resolve } = Promise.withResolvers<void>()
  server.respond(({ text }) => (text.includes(TITLE_TASK) ? { answer: { text: 'Theirs' }, wait } : undefined))
  const key = await say('Name me')
  await playground.rename(key, 'Mine')
  resolve()
  await say('Again', key)
  expect((await settled(key)).title).toBe('Mine')
  for (const { id } of (await settled(key)).turns) await playground.removeTurn(key, id)
  await say('Afresh', key)
  expect((await settled(key)).title).toBe('Mine')
})

test('each column is sent its own settings', async () => {
  const tuning = { one: { temperature: 0, max_output_tokens: 77 }, two: { reasoning_effort: 'low' } } as const
  await say('Tuned', { setup: { ...SETUP, models: ['one', 'two'], tuning } })
  const sent = asked().map(({ body }) => [
    body.temperature,
    body.max_tokens ?? body.max_completion_tokens,
    body.reasoning_effort,
  ])
  expect(sent).toEqual(
    expect.arrayContaining([
      [0, 77, undefined],
      [undefined, undefined, 'low'],
    ]),
  )
})

test('a setup follows its models through any renames, swaps and reuse of names included', async () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd')
  const steps = fc.array(fc.tuple(fc.nat(1), name, fc.boolean()))
  await fc.assert(
    fc.property(steps, (all) => {
      const models = ['a', 'b']
      let setup: Setup = { ...SETUP, models: [...models], tuning: { b: { temperature: 1 } } }
      const renames = []
      for (const [which, new_name, isSaved] of all) {
        if (models.includes(new_name)) continue
        renames.push({ id: renames.length + 1, old_name: models[which]!, new_name })
        models[which] = new_name
        if (isSaved) setup = renamedSetup(setup, renames)
      }
      expect(renamedSetup(setup, renames)).toMatchObject({ models, tuning: { [models[1]!]: { temperature: 1 } } })
    }),
    { seed: 20 },
  )
})

test('exports hold every version, and a reply cut inside a code block takes nothing with it', async () => {
  script('```js\nlet a', 'Second try')
  const key = await say('Code', { images: [IMAGE], setup: { ...SETUP, system: 'Be brief.' } })
  await playground.retry(key, (await settled(key)).turns[0]!.answers[0]!.id)
  const whole = await settled(key)
  expect(conversationMarkdown(whole).split('\n\n')).toEqual([
    '# Code',
    '## System prompt',
    'Be brief.',
    '## You',
    '> Attachment: dot.png',
    'Code',
    '## one (1/2)',
    '```js\nlet a\n```',
    '## one (2/2)',
    'Second try',
  ])
  expect(conversationJson(whole)).toMatchObject({
    turns: [
      {
        attachments: [IMAGE],
        answers: [
          { chosen: 1, versions: [{ status: 'completed' }, { messages: [{ content: [{ text: 'Second try' }] }] }] },
        ],
      },
    ],
  })
})

test('conversations of format 6 are whole and can be found, also after a backup and a restore', async () => {
  const fixture = join(FIXTURES, 'format-006')
  const { other_workspaces } = JSON.parse(readFileSync(join(fixture, 'expected.json'), 'utf8'))
  const { name, conversations: events } = other_workspaces.find(({ conversations }) => conversations.length > 0)
  const expected = events.map(({ conversation }) => conversation)
  const key = { workspace: name, id: expected[0].id }
  const home = copyOfStore(join(fixture, STORE_FILE))
  let app = await openApp(home)
  await app.playground.saveDraft(key, { text: 'Unsent', images: [IMAGE] })
  const { path } = await app.backups.create({})
  await app.playground.remove(key)
  await app.close()
  await backupsOf(home).restore({ path })

  app = await openApp(home)
  expect(await Promise.all(expected.map(({ id }) => app.playground.read({ ...key, id })))).toMatchObject(expected)
  expect(await app.playground.draft(key)).toEqual({ text: 'Unsent', images: [IMAGE] })
  const [{ text, answers }] = expected[0].turns
  for (const query of ['世界', text, replyText(answers[0]).slice(-30)]) {
    const { conversations } = await app.playground.search({ workspace: name, query, limit: 50 })
    expect(
      conversations.map(({ id }) => id),
      query,
    ).toContain(key.id)
  }
  await app.close()
})
