import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { isSameModel, namesAModel } from './model-names.ts'

test.each([
  ['gpt-4o', 'gpt-4o-2024-08-06'],
  ['chatgpt-4o-latest', 'openai/gpt-4o'],
  ['gpt-35-turbo', 'gpt-3.5-turbo-0125'],
  ['gpt-4-turbo-preview', 'gpt-4-0125-preview'],
  ['gpt-5.6', 'gpt-5.6-sol'],
  ['o3-mini-high', 'o3-mini-2025-01-31'],
  ['openai.gpt-oss-120b-1:0', 'gpt-oss:120b'],
  ['claude-sonnet-4-0', 'claude-sonnet-4-20250514'],
  ['claude-sonnet-4-5[1m]', 'anthropic/claude-4.5-sonnet-20250929'],
  ['claude-3-5-sonnet-latest', 'us.anthropic.claude-3-5-sonnet-20241022-v2:0'],
  ['claude-sonnet-3.5', 'claude-3-5-sonnet-v2@20241022'],
  ['sonnet', 'claude-sonnet-4-5-thinking'],
  ['gemini-flash-latest', 'models/gemini-2.5-flash-preview-09-2025'],
  ['gemini-2.0-flash', 'gemini-2.0-flash-001'],
  ['deepseek-chat', 'deepseek-ai/DeepSeek-V3.1'],
  ['deepseek-reasoner', 'deepseek-v4-flash'],
  ['deepseek/deepseek-r1:free', 'us.deepseek.r1-v1:0'],
  ['mistral-large-latest', 'mistral-large-2411'],
  ['mistral-medium-3', 'mistral-medium-3-5'],
  ['grok-4-fast', 'grok-4-fast-non-reasoning'],
  ['llama3.1:8b', 'C:\\models\\Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf'],
  ['llama-3.1-405b', 'accounts/fireworks/models/llama-v3p1-405b-instruct'],
  ['qwen3-235b-a22b', 'Qwen/Qwen3-235B-A22B-Instruct-2507-FP8'],
  ['tiny:latest', '/models/tiny.gguf'],
])('%s is %s', (one, other) => {
  expect([isSameModel(one, other), isSameModel(other, one)]).toEqual([true, true])
})

test.each([
  ['gpt-4o', 'gpt-4o-mini-2024-07-18'],
  ['gpt-4o', 'gpt-4'],
  ['gpt-4.1-mini', 'gpt-4.1-nano'],
  ['gpt-5', 'gpt-5.1'],
  ['gpt-5.6', 'gpt-5.6-luna'],
  ['o3', 'o3-mini'],
  ['gpt-oss-120b', 'gpt-oss-20b'],
  ['claude-sonnet-4-5', 'claude-haiku-4-5'],
  ['claude-sonnet-4-5', 'claude-sonnet-4-20250514'],
  ['claude-sonnet-4-5', 'glm-4-flash'],
  ['gemini-2.5-pro', 'gemini-2.5-flash'],
  ['gemini-2.5-flash', 'gemini-2.5-flash-lite'],
  ['grok-4', 'grok-4-fast'],
  ['deepseek-reasoner', 'deepseek-r1-distill-qwen-7b'],
  ['deepseek-v4-pro', 'deepseek-v4-flash'],
  ['qwen-max', 'qwen-turbo'],
  ['llama3.1:70b', 'llama3.1:8b'],
  ['our-model', 'our-model-mini'],
  ['甲', '乙'],
])('%s is not %s', (one, other) => {
  expect([isSameModel(one, other), isSameModel(other, one)]).toEqual([false, false])
})

test('a deployment, a router and a bare family name no model', () => {
  const ids = ['prod-east-2', 'openrouter/auto', 'gpt-5-auto', 'claude', 'default', 'qwen2.5-7b', 'deepseek-chat']
  expect(ids.filter(namesAModel)).toEqual(['qwen2.5-7b', 'deepseek-chat'])
})

test('the order of two ids never matters', async () => {
  const id = fc.array(fc.constantFrom('gpt', 'deepseek', 'chat', 'mini', '4', '8b', '-', '.', '/', ':', 'é'))
  await fc.assert(
    fc.property(id, id, (a, b) => isSameModel(a.join(''), b.join('')) === isSameModel(b.join(''), a.join(''))),
    { seed: 1 },
  )
})
