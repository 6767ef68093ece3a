import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { chooseHosted, chooseLocal } from './choose-models.ts'

test.each([
  [
    'whisper-1 gpt-4o gpt-5.1-2025-11-13 gpt-5.1 gpt-5.2-pro gpt-5.1-codex gpt-5-nano gpt-5-mini gpt-image-1 o3 tts-1',
    'gpt-5.1 gpt-5-mini',
  ],
  [
    'claude-opus-4-6 claude-3-7-sonnet-20250219 claude-sonnet-4-20250514 claude-sonnet-4-5 claude-haiku-4-5',
    'claude-sonnet-4-5 claude-haiku-4-5',
  ],
  [
    'gemini-embedding-001 gemini-2.0-flash gemini-2.5-flash gemini-2.5-pro gemini-3-pro-preview',
    'gemini-2.5-pro gemini-2.5-flash',
  ],
  [
    'x/unknown openai/gpt-5 qwen/qwen3-8b:free anthropic/claude-sonnet-4.5 anthropic/claude-haiku-4.5',
    'anthropic/claude-sonnet-4.5 anthropic/claude-haiku-4.5 openai/gpt-5',
  ],
  ['deepseek-chat deepseek-reasoner', 'deepseek-chat deepseek-reasoner'],
])('of %s, it chooses %s', (listed, chosen) => {
  expect(chooseHosted(listed.split(' '))).toEqual(chosen.split(' '))
})

test('of a local server, it takes the first three that chat and run here', () => {
  const ids = ['nomic-embed-text', 'glm-4.6:cloud', 'bge-m3', 'qwen3:8b', 'gemma3', 'phi4', 'llama3']
  expect(chooseLocal(ids)).toEqual(['qwen3:8b', 'gemma3', 'phi4'])
})

test('any list gives at most three of its own ids', () => {
  const isFew = fc.property(fc.array(fc.string()), (ids) => {
    const chosen = chooseHosted(ids)
    expect(chosen.length).toBeLessThanOrEqual(3)
    expect(ids).toEqual(expect.arrayContaining(chosen))
  })
  return fc.assert(isFew, { seed: 1 })
})
