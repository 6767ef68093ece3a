import { expect, test } from 'vitest'
import { estimateTokens } from './estimate-tokens.ts'

const of = (...content) =>
  estimateTokens({ messages: [{ role: 'user', content }] }) -
  estimateTokens({ messages: [{ role: 'user', content: [] }] })
const file = (media_type, text) => ({
  type: 'file',
  source: { media_type, data: Buffer.from(text).toString('base64') },
})

test('text counts by its bytes, also in a text document', () => {
  expect(of({ type: 'text', text: '模'.repeat(700) })).toBe(600)
  expect(of(file('text/csv', '模'.repeat(700)))).toBe(600)
})

test('a PDF counts by its pages, or by its size if it hides them', () => {
  const scan = 'x'.repeat(500_000)
  expect(of(file('application/pdf', `<</Type/Pages>><</Type /Page>><</Type/Page/Parent>>${scan}`))).toBe(4000)
  expect(of(file('application/pdf', scan))).toBe(20_000)
})

test('the Base64 of media is not text, also in a tool result', () => {
  const content = [
    file('audio/mpeg', 'x'.repeat(1_000_000)),
    { ...file('image/png', 'x'.repeat(1_000_000)), type: 'image' },
  ]
  expect(of({ type: 'tool_result', tool_call_id: '', content })).toBe(2000 + 1500)
})

test("a call's arguments count whatever their names are, and signatures do not", () => {
  const call = { type: 'tool_call', id: '', name: '', input: { source: 'x'.repeat(337) } }
  expect(of({ ...call, native: { issuer: 'i', data: { signature: 'x'.repeat(9000) } } })).toBe(100)
})
