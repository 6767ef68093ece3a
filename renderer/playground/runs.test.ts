import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_LENGTH, runsOf } from './runs.ts'

const longText = fc
  .array(fc.tuple(fc.constantFrom('word ', '😀', 'x', '\n', '\n\n', 'End. ', '- item\n'), fc.nat(900)), {
    maxLength: 12,
  })
  .map((parts) => parts.map(([part, times]) => part.repeat(times)).join(''))

test('runs are short, keep characters whole and lose nothing', async () => {
  await fc.assert(
    fc.property(longText, (text) => {
      const runs = runsOf(text)
      expect(runs.join('')).toBe(text)
      expect(runs.filter((run) => run.length > MAX_LENGTH || /\p{Surrogate}/u.test(run))).toEqual([])
    }),
    { seed: 1 },
  )
})
