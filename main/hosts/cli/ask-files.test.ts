import { mkdirSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { capable, startContractServer } from '#e2e/support/contract-server/index.ts'
import { makeScratch, modelAt, openTestApp } from '#e2e/support/index.ts'
import { SAMPLE_FILES, textOnly } from '#e2e/support/sample-files.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'

const server = await startContractServer()
const core = await openTestApp()
const scratch = await makeScratch()
await core.addInService(modelAt(server, 'anthropic_messages', { name: 'claude' }))
await core.addInService(modelAt(server, 'gemini_generate_content', { name: 'gemini' }))
afterAll(() => Promise.all([server.close(), core.close(), scratch.remove()]))
beforeEach(() => server.clear())

const at = (name: string) => join(scratch.home, name)
mkdirSync(at('folder'), { recursive: true })
for (const [name, bytes] of Object.entries({ ...SAMPLE_FILES, 'empty.txt': '', 'huge.pdf': '%PDF-' })) {
  writeFileSync(at(name), bytes)
}
truncateSync(at('huge.pdf'), 2 ** 28)

const files = (...names: string[]) => names.flatMap((name) => ['--file', at(name)])
const ask = (model: string, ...args: string[]) => runBuiltCli(['ask', '-m', model, ...args], core.env)

test('sends each kind of file in order, before the prompt', async () => {
  const all = files('report.pdf', 'notes.md', 'talk.wav', 'clip.mp4', 'blue.png')
  expect(await ask('gemini', ...all, '--image', at('blue.png'), 'Sum up')).toMatchObject({ status: 0, stderr: '' })
  const { parts } = server.requests[0].body.contents[0]
  expect(parts.flatMap(({ inlineData }) => inlineData?.mimeType ?? [])).toEqual([
    'image/png',
    'application/pdf',
    'audio/wav',
    'video/mp4',
    'image/png',
  ])
  expect(parts).toContainEqual({ text: '<file name="notes.md">\n# 笔记\nBuy milk\n\n</file>' })
  expect(parts.at(-1)).toEqual({ text: 'Sum up' })
})

test('a JPEG named .png is sent as the JPEG that it is', async () => {
  writeFileSync(at('photo.png'), Buffer.from('ffd8ffe000104a464946', 'hex'))
  expect(await ask('claude', ...files('photo.png'), '--image', at('photo.png'), 'Look')).toMatchObject({ status: 0 })
  const jpeg = { source: { media_type: 'image/jpeg' } }
  expect(server.requests[0].body.messages[0].content).toMatchObject([jpeg, jpeg, { text: 'Look' }])
})

test('a file needs no prompt, but nothing at all is a mistake of usage', async () => {
  server.respond(capable)
  expect((await ask('claude', ...files('report.pdf'))).stdout).toContain('Sales rose by 12 percent')
  expect(await ask('claude')).toMatchObject({ status: 2, stderr: expect.stringContaining("argument 'prompt'") })
})

test('a URL goes on as a URL, and is not fetched', async () => {
  const [paper, photo] = [`${server.origin}/paper?v=2`, `${server.origin}/photo.JPG`]
  await ask('claude', '--file', paper, '--file', photo, 'Compare')
  expect(server.requests.map(({ body }) => body.messages[0].content)).toMatchObject([
    [{ type: 'document', source: { url: paper } }, { type: 'image', source: { url: photo } }, { text: 'Compare' }],
  ])
})

test.each([
  ['letter.docx', /letter\.docx” is an Office document/],
  ['folder', /folder” is a folder/],
  ['empty.txt', /empty\.txt” is empty/],
  ['missing.pdf', /no file at “.*missing\.pdf”/],
  ['huge.pdf', /huge\.pdf” is larger than 18 MiB/],
  ['talk.wav', /audio/],
])('%s is refused by its cause, and nothing is sent', async (name, cause) => {
  const refused = await ask('claude', ...files('report.pdf', name), 'Read')
  expect(refused).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(cause) })
  expect(server.requests).toEqual([])
})

test("says each time that a model got a PDF's text, which does not pass the probe", async () => {
  await core.addInService(modelAt(server, 'openai_chat_completions', { name: 'plain' }))
  server.respond(textOnly)
  for (const flag of ['--stream', '--json']) {
    const asked = await ask('plain', flag, ...files('report.pdf'))
    expect(asked).toMatchObject({ status: 0, stderr: expect.stringContaining('only their text was sent') })
    expect(JSON.stringify(server.requests.at(-1).body)).toContain('Sales rose by 12 percent')
  }
  const verified = await runBuiltCli(['verify', 'plain', '--with', 'pdf', '--json'], core.env)
  expect(verified.json().capabilities.at(-1)).toMatchObject({ id: 'pdf', success: false })
  expect(JSON.stringify(server.requests.map(({ body }) => body))).not.toContain('The order number is')
})

test('says that the model returned an image', async () => {
  const parts = [{ text: 'Here.' }, { inlineData: { mimeType: 'image/png', data: 'AAAA' } }]
  server.script({ chunks: [JSON.stringify({ candidates: [{ content: { parts }, finishReason: 'STOP' }] })] })
  expect(await ask('gemini', 'Draw')).toMatchObject({ stdout: 'Here.\n', stderr: "The reply's image is not shown.\n" })
})

test('verify tries a PDF on request, and history keeps the result', async () => {
  const verified = await runBuiltCli(['verify', 'claude', '--with', 'pdf', '--json'], core.env)
  expect(verified.status).toBe(0)
  expect(verified.json().trust_status).toBe('verified')
  expect(verified.json().capabilities.at(-1)).toMatchObject({ id: 'pdf', error: { reason: 'pdf_not_read' } })
  expect((await runBuiltCli(['history', 'claude'], core.env)).stdout).toContain('pdf')
})
