import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import callReasons from '#locales/en/reasons/calls.json' with { type: 'json' }
import { PROTOCOLS } from '#main/protocols/table.ts'
import { ERROR_CODES } from '#shared/error-codes.ts'

/** The names that head no row of a table on this page. */
function missingFrom(page: string, names: string[]): string[] {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8')
  const firstCells = text.match(/^\|[^|]*/gm)?.join('') ?? ''
  return names.filter((name) => !firstCells.includes(`\`${name}\``))
}

test('the manual has a row for every error code and every reason of a failed call', () => {
  expect(missingFrom('errors.md', Object.keys({ ...ERROR_CODES, ...callReasons }))).toEqual([])
})

test('the manual has a row for every protocol and option', () => {
  const names = PROTOCOLS.flatMap(({ id, options }) => [id, ...Object.keys(options)])
  expect(missingFrom('protocols.md', names)).toEqual([])
})
