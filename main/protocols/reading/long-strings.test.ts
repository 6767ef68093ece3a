import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseBounded } from './bounded-json.ts'
import { parseBody, serializeBody } from './long-strings.ts'

const SEED = { seed: 20_270_102, numRuns: 300 }
const PADDING = 'padding '.repeat(1100)

const piece = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('"', '\\', '\\"', '":', '\n', '\ud83d', '读'))
const long = fc.tuple(piece, fc.integer({ min: 0, max: 300 }), piece).map(([a, n, b]) => a + 'x'.repeat(n) + b)
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: 'small' },
    long,
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(fc.oneof(long, fc.constant('__proto__')), tie('value'), { maxKeys: 4 }),
  ),
}))
const escapeAll = (json) =>
  json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
const spelt = fc.tuple(value, fc.constantFrom(0, 2), fc.boolean()).map(([content, indent, escapes]) => {
  const json = JSON.stringify({ PADDING, content }, null, indent)
  return Buffer.from(escapes ? escapeAll(json) : json)
})

test('a body is read and written as plain JSON would be, the first time and again', async () => {
  await fc.assert(
    fc.property(spelt, (bytes) => {
      const expected = JSON.stringify(parseBounded(bytes.toString()))
      for (const body of [parseBody(bytes), parseBody(bytes)]) {
        expect(JSON.stringify(body)).toBe(expected)
        const written = serializeBody(body)
        expect(written).toBeInstanceOf(Buffer)
        expect(JSON.stringify(parseBounded(written.toString()))).toBe(expected)
      }
    }),
    SEED,
  )
})

test('a damaged body is read or refused exactly as plain JSON would be', async () => {
  await fc.assert(
    fc.property(spelt, fc.nat(), fc.constantFrom(...Buffer.from('"\\:,\0x'), 0xff), (bytes, from, byte) => {
      parseBody(bytes)
      bytes[bytes.length - 1 - (from % (bytes.length - PADDING.length))] = byte
      expect(JSON.stringify(parseBody(bytes))).toBe(JSON.stringify(parseBounded(bytes.toString())))
    }),
    SEED,
  )
})

test('strings that differ in one character are never taken for each other', () => {
  const texts = Array.from({ length: 200 }, (_, at) => `${'a'.repeat(at)}b${'a'.repeat(199 - at)}`)
  const body = parseBody(Buffer.from(JSON.stringify({ texts })))
  expect(body).toEqual({ texts })
  const edited = { texts: texts.map((text) => text.replace('b', 'c')).concat(texts) }
  expect(JSON.parse(serializeBody(edited).toString())).toEqual(edited)
})

test('a body stays whole while later ones push its strings out, and long numbers keep their digits', () => {
  const json = `{"id":12345678901234567890123,"text":"${PADDING}"}`
  const body = parseBody(Buffer.from(json))
  for (let megabytes = 0; megabytes < 20; megabytes++) {
    const text = String(megabytes).padEnd(2 ** 20 + megabytes, '.')
    expect(serializeBody(parseBody(Buffer.from(`["${text}"]`))).toString() === `["${text}"]`).toBe(true)
    expect(serializeBody(body).toString()).toBe(json)
  }
})
