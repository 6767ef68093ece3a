import type { Page } from '@playwright/test'
import { capable, GREETING } from '#e2e/support/contract-server/index.ts'
import { fileStarting, SAMPLE_FILES } from '#e2e/support/sample-files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, sendMessage } from '#e2e/support/window/steps.ts'

const sample = (name: keyof typeof SAMPLE_FILES): [string, Buffer] => [name, SAMPLE_FILES[name]]
const choose = (ui: Page, ...files: [string, Buffer][]) =>
  ui.locator('input[type=file]').setInputFiles(files.map(([name, buffer]) => ({ name, mimeType: '', buffer })))
const chips = (ui: Page) => ui.getByRole('list', { name: 'Attachments' }).getByRole('listitem')
const answer = (ui: Page, name: string) => ui.getByRole('article', { name }).last()

function give(ui: Page, how: 'paste' | 'drop', [name, buffer]: [string, Buffer]) {
  return field(ui, 'Message').evaluate(
    (input, file) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([new Uint8Array(file.bytes)], file.name))
      const init = { bubbles: true, clipboardData: transfer, dataTransfer: transfer }
      input.dispatchEvent(file.how === 'paste' ? new ClipboardEvent('paste', init) : new DragEvent('drop', init))
    },
    { how, name, bytes: [...buffer] },
  )
}

test.beforeEach(async ({ seed, server, ui }) => {
  await seed.model('first')
  await seed.model('second', { protocol: 'anthropic_messages' })
  server.clear()
  await seed.open('playground')
  await expect(field(ui, 'Message')).toBeVisible()
})

test('files come by button, drop and paste, and stay in the draft and the conversation', async ({ ui, server }) => {
  server.respond(capable)
  await choose(ui, ['<b>report</b>.txt', SAMPLE_FILES['report.pdf']], sample('clip.mp4'))
  await expect(chips(ui)).toHaveCount(2)
  await give(ui, 'drop', sample('notes.md'))
  await expect(chips(ui)).toHaveCount(3)
  await give(ui, 'paste', sample('talk.wav'))
  await expect(chips(ui)).toHaveCount(4)
  await button(ui, 'Remove clip.mp4').click()
  const kept = ['<b>report</b>.txtPDF · 1 kB', 'notes.mdText · 1 kB', 'talk.wavAudio · 1 kB']
  await expect(chips(ui)).toHaveText(kept)
  await expectAccessible(ui)
  await ui.reload()
  await expect(chips(ui)).toHaveText(kept)

  await button(ui, 'Send').click()
  await expect(answer(ui, 'first')).toContainText('Sales rose by 12 percent')
  expect(JSON.stringify(server.requests[0]?.body)).toContain(String.raw`# 笔记\nBuy milk`)
  await ui.reload()
  await expect(chips(ui)).toHaveText(kept)
  await expect(button(ui, 'Remove notes.md')).toBeHidden()
  await expectAccessible(ui)
})

test('files that cannot be sent are named with their causes, and the others are attached', async ({ ui }) => {
  const large = fileStarting('%PDF-', 10 * 2 ** 20)
  await choose(ui, sample('letter.docx'), ['a.pdf', large], ['b.pdf', large], ['empty.txt', Buffer.alloc(0)])
  await expect(ui.getByRole('alert')).toHaveText(
    /Not attached: letter.docx, b.pdf, empty.txt.*Office document.*can total 18 MiB.*“empty.txt” is empty/,
  )
  await expect(chips(ui)).toHaveText(['a.pdfPDF · 10.5 MB'])
  await expectAccessible(ui)
})

test('of two compared models, only the one that cannot take a file fails', async ({ ui }) => {
  await button(ui, 'Compare').click()
  await choose(ui, sample('talk.wav'))
  await expect(chips(ui)).toHaveCount(1)
  await button(ui, 'Send').click()
  await expect(answer(ui, 'first')).toContainText(GREETING)
  await expect(answer(ui, 'second').getByRole('alert')).toContainText('audio')

  await sendMessage(ui, 'Never mind')
  await expect(answer(ui, 'second')).toContainText(GREETING)
  await expect(answer(ui, 'second')).toContainText('a note was sent in its place')
  await expect(answer(ui, 'first')).not.toContainText('a note was sent in its place')
})
