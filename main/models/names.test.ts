import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readName, stemOf } from './names.ts'

test('a long name keeps the ending that tells it from its neighbours', () => {
  const family = `relay/${'very-long-'.repeat(10)}preview`
  expect(stemOf(`${family}-9`)).toMatch(/^relay\/very-long-.*~.*preview-9$/)
  expect(stemOf('relay/short')).toBe('relay/short')
})

test('any stem with a number is a valid name', async () => {
  const unit = fc.constantFrom('a', '模', '😀', '/')
  await fc.assert(
    fc.property(fc.string({ unit, minLength: 1, maxLength: 200, size: 'max' }), (name) => {
      const numbered = `${stemOf(name)}-1000000`
      expect([readName(numbered), numbered.isWellFormed()]).toEqual([numbered, true])
    }),
    { seed: 1 },
  )
})
