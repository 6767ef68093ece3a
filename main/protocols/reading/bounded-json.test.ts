import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findObject } from '#main/client/find-object.ts'
import { readSchema, readTools } from '#main/client/read-definitions.ts'
import { parseBounded } from './bounded-json.ts'

const digits = (maxLength) => fc.stringMatching(new RegExp(`^[0-9]{0,${maxLength}}[1-9]$`), { size: 'medium' })
const long = fc.oneof(
  fc.bigInt({ min: -(2n ** 80n), max: 2n ** 80n }).map(String),
  fc.tuple(fc.bigInt({ min: 1n, max: 2n ** 40n }), digits(30)).map(([whole, fraction]) => `${whole}.${fraction}`),
)

test('numbers are written back with the digits that they came with, in short texts and long ones', async () => {
  await fc.assert(
    fc.property(fc.array(long, { maxLength: 5 }), fc.constantFrom(0, 2000), (numbers, padding) => {
      const text = `{"note":"${'9'.repeat(padding)}\\"","list":[${numbers.join(',')}]}`
      expect(JSON.stringify(parseBounded(text))).toBe(text)
      expect(JSON.stringify(findObject(`Here: ${text}`))).toBe(text)
    }),
    { seed: 13, numRuns: 500 },
  )
})

test('whatever JavaScript itself wrote is read as plain values', async () => {
  await fc.assert(
    fc.property(fc.array(fc.jsonValue()), (values) => {
      const text = JSON.stringify(values)
      expect(parseBounded(text)).toStrictEqual(JSON.parse(text))
    }),
    { seed: 13 },
  )
})

test('a typed tool or schema keeps its digits, and a long id is an integer to it', async () => {
  const schema = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}'
  expect(JSON.stringify(await readTools(`[{"name": "f", "parameters": ${schema},}] // mine`))).toContain(schema)
  const { validator } = await readSchema(schema)
  expect(JSON.stringify(validator.parse(findObject('{"id":1234567890123456789}')))).toBe('{"id":1234567890123456789}')
})
