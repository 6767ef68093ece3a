import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { table } from './table.ts'

test('a Chinese character takes two cells', () => {
  const rows = [
    ['通义', 'a'],
    ['qwen3', 'b'],
  ]
  expect(table(rows)).toBe('通义   a\nqwen3  b')
})

test('no cell can add a line or a control character', async () => {
  const cell = fc.string({ unit: fc.constantFrom('\u001b', '\u009b', '[', ']', '2', 'J', '\n', '\r', '\u0007', '字') })
  await fc.assert(
    fc.property(fc.array(cell), (row) => !/\p{Cc}/u.test(table([row]))),
    { seed: 1 },
  )
})
