import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { DAY } from './call-log/spans.ts'
import { MAX_QUOTED_CALLS, QuotesFile } from './quotes-file.ts'

async function open() {
  const scratch = await makeScratch()
  const { home } = scratch
  const file = new QuotesFile(home)
  onTestFinished(() => (vi.useRealTimers(), file.close(), scratch.remove()))
  return { home, file }
}

test('words are gone from the disk after 7 days', async () => {
  const { home, file } = await open()
  vi.useFakeTimers({ toFake: ['Date'] })
  file.add([{ call_id: 'a', sealed: 'sealed-words' }])
  for (let day = 0; day < 7; day++) {
    expect(file.find('a')).toBe('sealed-words')
    vi.setSystemTime(Date.now() + DAY)
    file.deleteExpired()
  }
  expect(file.find('a')).toBeUndefined()
  for (const name of readdirSync(home)) expect(readFileSync(join(home, name)).includes('sealed-words')).toBe(false)
})

test('the oldest make room', async () => {
  const { file } = await open()
  file.add(Array.from({ length: MAX_QUOTED_CALLS + 1 }, (_, n) => ({ call_id: String(n), sealed: 'x' })))
  expect([file.find('0'), file.find('1')]).toEqual([undefined, 'x'])
})
