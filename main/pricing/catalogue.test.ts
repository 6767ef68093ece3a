import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CATALOGUE_VERSION, lookUpModel } from './catalogue.ts'

const RELAY = 'https://relay.example/v1'

test('the version follows the installed package', () => {
  const { version } = JSON.parse(readFileSync('node_modules/@pydantic/genai-prices/package.json', 'utf8'))
  expect(CATALOGUE_VERSION.split('/')[0]).toBe(version)
})

test.each([
  ['https://api.openai.com/v1', 'gpt-4o', 2.5],
  ['https://API.openai.com:443/v1', 'GPT-4o', 2.5],
  ['https://api.openai.com/v1', 'text-embedding-3-small', 0.02],
  ['https://api.anthropic.com', 'claude-sonnet-4-5-20250929', 3],
  ['https://generativelanguage.googleapis.com', 'models/gemini-2.5-flash', 0.3],
  ['https://generativelanguage.googleapis.com', 'gemma-3-27b-it', 0],
  ['https://mine.openai.azure.com/openai/v1', 'gpt-4o', 2.5],
  ['https://api.moonshot.ai/v1', 'kimi-k2-0905-preview', 0.6],
])('%s is the vendor of %s', async (url, model, input) => {
  expect(await lookUpModel(url, model)).toMatchObject({ source: 'catalogue', price: { input } })
})

test.each([
  'https://api.openai.com.relay.example/v1',
  'https://api.openai.company.example/v1',
  'https://api.openai.com@relay.example/v1',
  'https://relay.example/api.openai.com/v1',
  'https://relay.example/x.googleapis.com',
  'https://googleapis.com.relay.example',
  'https://api.moonshot.relay.example/v1',
  'https://openai.azure.com.relay.example',
  'http://127.0.0.1:8000/v1',
  'not a URL',
])('%s is no vendor', async (url) => {
  for (const model of ['gpt-4o', 'gemini-2.5-flash', 'kimi-k2'])
    expect(await lookUpModel(url, model)).toMatchObject({ source: 'list_price' })
})

test.each([
  ['gpt-4o', 2.5],
  ['openai/gpt-4o', 2.5],
  ['gpt-4o-2024-05-13', 5],
  ['gpt-4o-mini', 0.15],
  ['anthropic/claude-sonnet-4.5', 3],
  ['claude-sonnet-4-20250514', 3],
  ['claude-opus-4-5-20251101-thinking', 5],
  ['gemini-2.5-pro-preview-05-06', 1.25],
  ['text-embedding-3-large', 0.13],
])('a relay gets the list price of %s', async (model, input) => {
  expect(await lookUpModel(RELAY, model)).toMatchObject({ source: 'list_price', price: { input } })
})

test.each([
  'm',
  '',
  'deepseek-r1-distill-qwen-7b',
  'deepseek-r1:8b',
  'claude-opus-4-10',
  'claude-3-5-sonnet-roleplay-8b',
  'my-moderation-model',
  'openai/gpt-4o:free',
  'mistral-large-2999',
  'gemma-4-31b-it',
  'whisper-1',
])('a relay gets no price for "%s"', async (model) => {
  expect((await lookUpModel(RELAY, model))?.price ?? null).toBeNull()
})

test('an entry has the window, the tiers and the fees', async () => {
  expect(await lookUpModel('https://api.anthropic.com', 'claude-sonnet-4-5')).toEqual({
    source: 'catalogue',
    context_window: 200_000,
    price: {
      input: 3,
      output: 15,
      cache_read: 0.3,
      cache_write: 3.75,
      cache_write_1h: 6,
      per_search: 0.01,
      tiers: [{ above: 200_000, input: 6, output: 22.5, cache_read: 0.6, cache_write: 7.5, cache_write_1h: 12 }],
    },
  })
})

test('a price starts as it is now, and keeps only the changes that are to come', async () => {
  const at = async (day: string) => (await lookUpModel('https://api.openai.com', 'gpt-5.6-sol', Date.parse(day)))?.price
  expect(await at('2026-08-01')).toMatchObject({ input: 5, schedule: [{ from: Date.parse('2026-08-21'), input: 4 }] })
  expect(await at('2026-09-01')).toMatchObject({ input: 4 })
  expect(await at('2026-09-01')).not.toHaveProperty('schedule')
})
