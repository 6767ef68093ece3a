import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_LENGTH, piecesOf, runsOf } from './pieces.ts'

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

test('prose of any shape comes in small pieces, and more text changes only the last', async () => {
  await fc.assert(
    fc.property(longText, longText, (text, more) => {
      const finished = piecesOf(text).slice(0, -1)
      const pieces = piecesOf(text + more)
      expect(pieces.slice(0, finished.length)).toEqual(finished)
      expect(pieces.filter(({ source }) => source.length > 2 * MAX_LENGTH + 1)).toEqual([])
    }),
    { seed: 1 },
  )
})

test('a code block keeps its blank lines and shorter fences, closed or not', () => {
  const code = { type: 'code', language: 'md', source: 'a\n\n```\nb', indented: false }
  expect(piecesOf('````md\na\n\n```\nb')).toEqual([code])
  expect(piecesOf('````md\na\n\n```\nb\n````\nAfter')).toEqual([code, { type: 'prose', source: 'After\n' }])
})

test('the rest of a list item after its code block is still prose', () => {
  const sources = piecesOf('1.  Run\n    ```\n    ls\n    ```\n    and look').map(({ source }) => source)
  expect(sources).toEqual(['1.  Run\n', 'ls', 'and look\n'])
})

test('every piece of a long table has its head', () => {
  const head = '| a | b |\n|---|---|\n'
  const pieces = piecesOf(head + '| 1 | 2 |\n'.repeat(500))
  expect(pieces.map(({ source }) => source.slice(0, head.length))).toEqual([head, head, head])
})
