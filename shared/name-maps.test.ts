import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { matcherOf } from './name-maps.ts'

test.each([
  ['gpt-4o', 'GPT-4o', true],
  ['gpt-4o', 'gpt-4o-mini', false],
  ['gpt-4.1', 'gpt-4x1', false],
  ['*haiku*', 'claude-haiku-4-5', true],
  ['ab*ba', 'aba', false],
  ['opus[1m]', 'opus[1m]', true],
])('%s against %s is %s', (pattern, name, matches) => {
  expect(matcherOf(pattern)(name)).toBe(matches)
})

test('a pattern matches what the same regular expression does', async () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 })
  await fc.assert(
    fc.property(textOf('a', 'b', '*'), textOf('a', 'b', 'A'), (pattern, name) => {
      expect(matcherOf(pattern)(name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`, 'i').test(name))
    }),
    { seed: 1, numRuns: 3000 },
  )
})
