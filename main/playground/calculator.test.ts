import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { calculate } from './calculator.ts'

test.each([
  ['2 + 3 * 4', 14],
  ['10 - 4 - 3', 3],
  ['2 ^ 3 ** 2', 512],
  ['-2 ^ 2', -4],
  ['2 ^ -1 * 4', 2],
  ['0.1 + .2', 0.3],
  ['(2 + 3) × sqrt(16) % 7', 6],
  ['1e3 * cos(PI)', -1000],
  ['2 ^ 53 - 1', Number.MAX_SAFE_INTEGER],
])('%s is %d', (expression, result) => {
  expect(calculate(expression)).toBe(result)
})

test.each(['', '1 +', '(1', '1 2', '1 / 0', 'constructor(1)', 'Math.PI', '('.repeat(100_000)])(
  'refuses what is not arithmetic (%#)',
  (expression) => expect(() => calculate(expression)).toThrow(/expression|finite/),
)

test('multiplies before it adds, whatever the signs', async () => {
  const number = fc.integer({ min: -9999, max: 9999 })
  await fc.assert(
    fc.property(number, number, number, async (a, b, c) => {
      expect(calculate(`${a}-${b}*${c}`)).toBe(a - b * c)
    }),
    { seed: 1 },
  )
})
