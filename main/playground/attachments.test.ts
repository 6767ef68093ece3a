import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { useBay, workspace } from '#e2e/support/contract-server/bay.ts'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { fileStarting, SAMPLE_FILES, textOnly } from '#e2e/support/sample-files.ts'
import { createApp } from '#main/app.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { MIB } from '#shared/attachments.ts'
import { isUnderWay } from '#shared/playground.ts'
import { TITLE_TASK } from './title.ts'

const bay = useBay()
const sourceOf = (media_type, bytes) => ({ media_type, data: bytes.toString('base64') })
const fileOf = (name, media_type, bytes = SAMPLE_FILES[name]) => ({
  type: 'file',
  name,
  source: sourceOf(media_type, bytes),
})
const PDF = fileOf('report.pdf', 'application/pdf')
const AUDIO = fileOf('talk.wav', 'audio/wav')
const VIDEO = fileOf('clip.mp4', 'video/mp4')
const IMAGE = { type: 'image', source: sourceOf('image/png', SAMPLE_FILES['blue.png']) }

const sent = () =>
  bay.server.requests.map(({ body }) => JSON.stringify(body)).filter((body) => !body.includes(TITLE_TASK))

async function nameOfNew(protocol) {
  const { id } = await bay.add(protocol)
  return (await bay.core.app.models.get(workspace, { id })).name
}

async function opened(id) {
  for await (const { conversation } of await bay.core.app.playground.watch({ workspace, id })) return conversation
  throw new Error('The conversation sent nothing.')
}

async function settled(id) {
  await expect
    .poll(async () => (await opened(id)).turns.at(-1).answers.some(isUnderWay), { timeout: 15_000 })
    .toBe(false)
  return opened(id)
}

async function say(models, message) {
  const setup = { models, system: '', json: false, schema: '', built_in_tools: [], own_tools: '' }
  const { id } = await bay.core.app.playground.send({ workspace, setup, text: '', images: [], ...message })
  return settled(id)
}

test('a file goes to every column, again on later turns and retries, and never back to the page', async () => {
  const models = []
  for (const protocol of PROTOCOL_IDS) models.push(await nameOfNew(protocol))
  const { id } = await say(models, { files: [PDF], images: [{ ...IMAGE, name: 'blue.png' }] })
  const { turns } = await say(models, { id, text: 'And then?' })
  await bay.core.app.playground.retry({ workspace, id }, turns[1].answers[2].id)
  const whole = await settled(id)
  expect(sent().map((body) => body.split(PDF.source.data).length - 1)).toEqual(Array(9).fill(1))
  expect(whole.turns[0].files).toEqual([{ name: 'report.pdf', kind: 'pdf', size: SAMPLE_FILES['report.pdf'].length }])
  expect(JSON.stringify(whole)).not.toContain(PDF.source.data)
})

test('a model that refused files gets notes for them later, and its replacement gets the files', async () => {
  const [deaf, hearing] = [await nameOfNew('anthropic_messages'), await nameOfNew('gemini_generate_content')]
  const first = await say([deaf], { files: [AUDIO, VIDEO, PDF] })
  expect(first).toMatchObject({ title: 'talk.wav, clip.mp4, report.pdf', turns: [{ answers: [{ status: 'failed' }] }] })
  const { id } = first
  await say([deaf], { id, text: 'Again' })
  const { turns } = await say([deaf], { id, text: 'Once more' })
  expect(turns[2].answers[0]).toMatchObject({ status: 'completed', substitutions: ['note'] })
  expect(sent().at(-1)).toMatch(/\(audio\) was left out.*\(video\) was left out.*application\/pdf/)
  const replaced = await say([hearing], { id, text: 'And you?' })
  expect(replaced.turns[3].answers[0].substitutions).toEqual([])
  expect(sent().at(-1)).toContain(AUDIO.source.data)
})

test.each([
  ['a PDF', { files: [PDF] }, 'completed', ['pdf_text']],
  ['a damaged PDF', { files: [fileOf('cut.pdf', 'application/pdf', fileStarting('%PDF-1.4'))] }, 'failed', ['note']],
  ['an image', { images: [IMAGE] }, 'failed', ['note']],
])(
  'after %s, a model that takes only text goes on, and says what it got',
  async (_, message, status, substitutions) => {
    const models = [await nameOfNew('openai_chat_completions')]
    bay.server.respond(textOnly)
    const { id } = await say(models, message)
    const { turns } = await say(models, { id, text: 'Go on' })
    expect(turns).toMatchObject([{ answers: [{ status }] }, { answers: [{ status: 'completed', substitutions }] }])
  },
)

test('a model that joins later gets a note for the audio that its protocol cannot carry', async () => {
  const { id } = await say([await nameOfNew('gemini_generate_content')], { files: [AUDIO] })
  const { turns } = await say([await nameOfNew('anthropic_messages')], { id, text: 'And you?' })
  expect(turns[1].answers).toMatchObject([{ status: 'completed', substitutions: ['note'] }])
})

test('the limits count earlier turns, and a refused message is not stored', async () => {
  const models = [await nameOfNew('gemini_generate_content')]
  await bay.core.app.settings.update({ max_request_mib: 1 })
  const files = [fileOf('long.wav', 'audio/wav', fileStarting('RIFF....WAVE', MIB / 2))]
  const { id } = await say(models, { files })
  await expect(say(models, { id, files })).rejects.toMatchObject({ details: { reason: 'attachments_too_large' } })
  expect((await opened(id)).turns).toHaveLength(1)
})

test('a turn stored with images alone opens, and goes on', async () => {
  const models = [await nameOfNew('openai_responses')]
  const { id } = await say(models, { text: 'Look' })
  const sqlite = new Sqlite(join(bay.core.home, STORE_FILE))
  sqlite
    .prepare('UPDATE conversation_turns SET images_json = ? WHERE conversation_id = ?')
    .run(JSON.stringify([IMAGE]), id)
  sqlite.close()
  expect((await say(models, { id, text: 'Again' })).turns[0]).toMatchObject({ images: [IMAGE], files: [] })
  expect(sent().at(-1)).toContain(IMAGE.source.data)
})

test("another process's retry reaches a page without the attachments being sent again", async () => {
  const { id, turns } = await say([await nameOfNew('openai_responses')], { images: [IMAGE] })
  const other = await createApp(bay.core.app.platform)
  other.followStore()
  const events = await other.playground.watch({ workspace, id })
  await events.next()
  bay.server.respond(() => ({ answer: { text: 'Second thoughts' } }))
  await bay.core.app.playground.retry({ workspace, id }, turns[0].answers[0].id)
  let received = ''
  for await (const event of events) {
    received += JSON.stringify(event)
    if (event.answer?.status === 'completed' && received.includes('Second thoughts')) break
  }
  await other.close()
  expect(received).not.toContain(IMAGE.source.data)
})
