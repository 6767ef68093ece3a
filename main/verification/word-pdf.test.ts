import { extractText } from 'unpdf'
import { expect, test } from 'vitest'
import { wordPdf } from './word-pdf.ts'

test('a PDF reader finds the words, and the raw bytes do not show them', async () => {
  const pdf = wordPdf('The order number is K1234567')
  expect((await extractText(new Uint8Array(pdf))).text).toEqual(['The order number is K1234567'])
  expect(pdf.includes('1234567')).toBe(false)
})

test('its table gives the place of each object', () => {
  const pdf = wordPdf('Hello').toString('latin1')
  const starts = Array.from(pdf.matchAll(/^(\d{10}) 00000 n/gm), ([, at]) => pdf.slice(Number(at), Number(at) + 7))
  expect(starts).toEqual([1, 2, 3, 4, 5].map((n) => `${n} 0 obj`))
})
