import { expect, test } from 'vitest'
import { PromptCache } from './prompt.ts'

test('two callers that take turns both find their prompts cached', () => {
  const cache = new PromptCache()
  const read = (word: string) => cache.read({ system: `${word} `.repeat(2000), messages: [] })
  expect(['north', 'south', 'north', 'south'].map(read)).toEqual([0, 0, 2000, 2000])
})
