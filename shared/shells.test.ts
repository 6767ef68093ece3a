import { execFileSync } from 'node:child_process'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SHELLS } from './shells.ts'

const { POSIX, PowerShell } = SHELLS

test.skipIf(process.platform === 'win32')('a POSIX shell reads any name back as it was', async () => {
  const unit = fc.constantFrom(...'a1 \'"`$\\!*?~#;&|<>(){}=-’模'.split(''))
  const names = await fc.sample(fc.string({ unit }), { seed: 1, numRuns: 200 })
  const script = names.map((name) => `${POSIX.setVariable('NAME', name)}; printf '%s\\n' ${POSIX.word(name)} "$NAME"`)
  const printed = execFileSync('sh', { input: script.join('\n'), encoding: 'utf8' })
  expect(printed).toBe(names.map((name) => `${name}\n${name}\n`).join(''))
})

test.each([
  ['gpt-5.1', 'gpt-5.1'],
  ['1kb', "'1kb'"],
  ['-a.b', "'-a.b'"],
  ['$(date) @a, `b', "'$(date) @a, `b'"],
  ["it's ‘new’", "'it''s ‘‘new’’'"],
])('PowerShell gets %s as one word', (name, word) => {
  expect(PowerShell.word(name)).toBe(word)
})

test('PowerShell pipes JSON as ASCII', () => {
  expect(PowerShell.post('url', '"模’"')[0]).toContain(String.raw`'"\u6a21\u2019"' |`)
})
