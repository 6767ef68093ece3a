import { expect, test } from 'vitest'
import { joinSentences } from './sentences.ts'

test('puts a space between English sentences, and none between Chinese ones', () => {
  expect(joinSentences('It failed.', '', undefined, 'Try again.')).toBe('It failed. Try again.')
  expect(joinSentences(false, '调用失败。', '请重试。')).toBe('调用失败。请重试。')
})
