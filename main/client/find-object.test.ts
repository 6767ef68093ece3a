import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findObject } from './find-object.ts'

test.each([
  ['```json\n{"n": 3}\n```', { n: 3 }],
  ['Use {braces} or {} like so: {"n": "}\\"{"} and done.', { n: '}"{' }],
  ['[{"n": 3}]', undefined],
  ['{"outer": {"n": 3}, "cut', undefined],
  ['No.', undefined],
])('in %j', (text, expected) => expect(findObject(text)).toEqual(expected))

test('any object is found in any prose without braces', async () => {
  const prose = fc.string().map((text) => `Say ${text.replaceAll(/[{}]/g, '')}`)
  await fc.assert(
    fc.property(prose, fc.dictionary(fc.string(), fc.jsonValue()), prose, (before, value, after) => {
      const json = JSON.stringify(value)
      expect(findObject(before + json + after)).toEqual(JSON.parse(json))
    }),
    { seed: 1 },
  )
})
