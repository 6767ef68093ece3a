import { expect, test } from 'vitest'
import type { ModelView } from '#shared/models.ts'
import { filtered, NO_FILTER, sorted } from './view.ts'

const model = (name: string, ...capabilities: object[]) => ({ name, capabilities }) as ModelView
const names = (models: ModelView[]) => models.map(({ name }) => name)
const text = (latency_ms: number, success = true) => ({ id: 'text', latency_ms, success })

const MODELS = [
  model('m10', text(900)),
  model('m2', text(5), text(5, false)),
  model('M3', text(80), { id: 'image', success: false }),
]

test('names sort as people count, in any case', () => {
  expect(names(sorted(MODELS, { column: 'name', direction: 'ascending' }))).toEqual(['m2', 'M3', 'm10'])
})

test('a quick failure is never the fastest model', () => {
  expect(names(sorted(MODELS, { column: 'text', direction: 'ascending' }))).toEqual(['M3', 'm10', 'm2'])
  expect(names(sorted(MODELS, { column: 'text', direction: 'descending' }))).toEqual(['m10', 'M3', 'm2'])
})

test('an optional probe does not put a model among the failed', () => {
  expect(names(filtered(MODELS, { ...NO_FILTER, state: 'failed' }))).toEqual(['m2'])
})
