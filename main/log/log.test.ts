import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { LOG_FILE, MAX_LOG_BYTES, openLog } from './logger.ts'
import { scrub } from './scrub.ts'

test.each([
  ['Authorization: Bearer abcdefgh12345', 'Authorization: Bearer [hidden]'],
  ['x-api-key: abc', 'x-api-key: [hidden]'],
  ['{"api_key":"abc","n":1}', '{"api_key":"[hidden]","n":1}'],
  [`key sk-${'a'.repeat(20)} or AIza${'b'.repeat(30)}`, 'key [hidden] or [hidden]'],
  ['GET https://me:pw@models.example/v1?team=a&b=c failed', 'GET https://[hidden]@models.example/v1?[hidden] failed'],
  ['{"max_tokens":32,"task":"ask-a-question-of-the-model"}', '{"max_tokens":32,"task":"ask-a-question-of-the-model"}'],
])('by pattern, %s becomes %s', (text, scrubbed) => {
  expect(scrub(text)).toBe(scrubbed)
})

test('a known secret is hidden in each spelling, and whole where it contains another', () => {
  expect(scrub('a"b/c a\\"b/c a%22b%2Fc one-two', ['a"b/c', 'one', 'one-two', ''])).toBe(
    '[hidden] [hidden] [hidden] [hidden]',
  )
})

test('a line is scrubbed JSON, and holds none of an error’s words', async () => {
  const home = scratchFolder()
  const log = openLog(home)
  await log.flush()
  expect(readdirSync(home)).toEqual([])

  const cause = Object.assign(new TypeError('private\n    at private'), { code: 'E_SOME', body: 'private' })
  log.error({ err: new Error('private', { cause }), url: 'https://models.example/?private' }, 'Failed')
  await log.flush()
  const line = readFileSync(join(home, LOG_FILE), 'utf8')
  expect(line).not.toContain('private')
  expect(JSON.parse(line)).toMatchObject({ msg: 'Failed', err: { cause: { type: 'TypeError', code: 'E_SOME' } } })
})

test('the log keeps two files of bounded size', async () => {
  const home = scratchFolder()
  const log = openLog(home)
  for (let count = 0; count < 35; count++) log.info('x '.repeat(MAX_LOG_BYTES / 20))
  await log.flush()
  expect(readdirSync(home)).toEqual([LOG_FILE, `${LOG_FILE}.1`])
  for (const file of readdirSync(home)) expect(statSync(join(home, file)).size).toBeLessThan(MAX_LOG_BYTES * 1.2)
})

// Work that grows with the square of these would not end within the runner's limit.
test.each(['eyJ-', 'http://', 'https://a', 'sk-', 'Bearer ', 'token=', 'ab*', 'a-'])(
  '4 MB of %j is scrubbed in linear time',
  (unit) => {
    expect(scrub(`${unit.repeat(4_000_000 / unit.length)} sk-abcdefghijklmnopqrstuvwxyz`)).toMatch(/\[hidden\]$/)
  },
)
