import { deflateSync } from 'node:zlib'
import { afterAll, expect, test, vi } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { wordPdf } from '#main/verification/word-pdf.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import { PdfTexts } from './pdf-texts.ts'

const scratch = await makeScratch()
const worker = new WorkerThread({ version: '0', home: scratch.home, env: scratch.env })
afterAll(() => scratch.remove())

const LIMITS = { file_mib: 20, time_ms: 15_000, memory_mib: 320 }
const reader = (limits = {}) => new PdfTexts(worker, { ...LIMITS, ...limits }).readerFor(undefined)
const base64 = (text) => Buffer.from(text, 'latin1').toString('base64')

/** One page, whose content has been compressed twice. */
function pdfOf(content, trailer = '') {
  const stream = deflateSync(deflateSync(content, { level: 1 })).toString('latin1')
  return base64(`%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj
4 0 obj<</Length ${stream.length}/Filter[/FlateDecode/FlateDecode]>>stream\n${stream}\nendstream endobj
trailer<</Root 1 0 R${trailer}>>
%%EOF`)
}

test('a PDF is read once, however many ask for it', async () => {
  const runs = vi.spyOn(worker, 'runAlone')
  const [read, data] = [reader(), wordPdf('High water').toString('base64')]
  const texts = [...(await Promise.all([read(data), read(data)])), await read(data)]
  expect(texts).toEqual(Array(3).fill({ text: '[Page 1]\nHigh water' }))
  expect(runs).toHaveBeenCalledOnce()
})

test.each([
  ['broken', base64('%PDF-1.4 and no more')],
  ['no_text', pdfOf('0 0 9 9 re f')],
  [
    'encrypted',
    pdfOf('', `/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${'ab'.repeat(32)}>/U<${'cd'.repeat(32)}>>>`),
  ],
])('a PDF that is %s says so', async (problem, data) => {
  expect(await reader()(data)).toEqual({ problem })
})

test('past a limit on size, memory or time, it is given up', async () => {
  expect(await reader({ file_mib: 1 })('A'.repeat(1_500_000))).toEqual({ problem: 'too_large' })
  const bomb = pdfOf(Buffer.alloc(200 * 2 ** 20, ' '))
  expect(await reader({ memory_mib: 150 })(bomb)).toEqual({ problem: 'too_large' })
  expect(await reader({ time_ms: 20 })(bomb)).toEqual({ problem: 'too_slow' })
})

test('a cancelled reading is not remembered as a failure', async () => {
  const [texts, stop, data] = [new PdfTexts(worker), new AbortController(), wordPdf('Ebb').toString('base64')]
  const reading = texts.readerFor(stop.signal)(data)
  setImmediate(() => stop.abort())
  await expect(reading).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
  expect(await texts.readerFor(undefined)(data)).toEqual({ text: '[Page 1]\nEbb' })
})
