import { mkdir } from 'node:fs/promises'
import { expect, onTestFinished, test } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { DAY } from '../call-log/spans.ts'
import { CapturesFile } from './captures-file.ts'

async function open(limits?) {
  const scratch = await makeScratch()
  await mkdir(scratch.home, { recursive: true })
  const file = new CapturesFile(scratch.home, limits)
  onTestFinished(() => (file.close(), scratch.remove()))
  const add = (call_id, fields = {}) =>
    file.add({ call_id, workspace: 'w', token_id: 't', started_at: Date.now(), outline: null, sealed: 'x', ...fields })
  return { file, add }
}

test('a call is gone after a day', async () => {
  const { file, add } = await open()
  add('old', { started_at: Date.now() - DAY })
  add('new')
  expect([file.find('w', 'old'), file.count('w'), file.delete(), file.delete()]).toEqual([undefined, 1, 1, 0])
})

test.each([
  [{ bytes: 400_000, calls: 100 }, 3],
  [{ bytes: 2 ** 30, calls: 2 }, 2],
])('the oldest calls make room within %o', async (limits, kept) => {
  const { file, add } = await open(limits)
  for (const id of 'abcdef') add(id, { sealed: 'x'.repeat(100_000) })
  expect([file.count('w'), file.find('w', 'a'), file.find('w', 'f')?.call_id]).toEqual([kept, undefined, 'f'])
})
