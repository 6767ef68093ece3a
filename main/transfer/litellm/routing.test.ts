import { expect, test } from 'vitest'
import { openDesk, reasons } from '../testing/desk.ts'

const entry = (model_name: string, model = `openai/${model_name}`, more = {}) => ({
  model_name,
  litellm_params: { model, api_key: 'none', ...more },
})
const model_list = [entry('a'), entry('b'), entry('c'), entry('vectors', 'openai/text-embedding-3-small')]
const config = (settings: object) => JSON.stringify({ model_list, ...settings })

test.each([
  [{ router_settings: { fallbacks: [{ a: ['c', 'b'] }, { a: ['b'] }] } }, { a: ['a-1', 'c', 'b'] }],
  [
    { litellm_settings: { fallbacks: [{ a: ['b'] }, { b: ['a', { model: 'c' }] }] } },
    { a: ['a-1', 'b-1', 'c'], b: ['b-1', 'a-1', 'c'] },
  ],
  [{ litellm_settings: { default_fallbacks: ['c'] } }, { a: ['a-1', 'c'], b: ['b-1', 'c'] }],
  [{ router_settings: { fallbacks: [{ '*': ['c'] }, { a: [] }] } }, { b: ['b-1', 'c'] }],
])('%j becomes routes, and a second import changes nothing', async (settings, routes) => {
  const desk = await openDesk()
  const report = await desk.importText(config(settings))
  expect(Object.fromEntries(report.routes.map(({ name, members }) => [name, members]))).toEqual(routes)
  expect(report.skipped).toEqual([])
  expect(await desk.models()).toHaveProperty('vectors')
  expect(await desk.importFile()).toMatchObject({ models: [], routes: [], changed_routes: [] })
})

test('a model that gains a fallback gives its name to the route', async () => {
  const desk = await openDesk()
  await desk.importText(config({}))
  const report = await desk.importText(config({ router_settings: { fallbacks: [{ a: ['b'] }] } }))
  expect(report).toMatchObject({ models: [], routes: [{ name: 'a', members: ['a-1', 'b'] }] })
})

test('fallbacks that cannot be carried are reported', async () => {
  const desk = await openDesk()
  const router_settings = { fallbacks: [{ a: ['gone'] }, { b: 'c' }], context_window_fallbacks: [{ a: ['b'] }] }
  const report = await desk.importText(config({ router_settings }))
  expect(report.routes).toEqual([])
  expect(reasons(report.skipped)).toEqual([
    'context_window_fallbacks: routing_not_read',
    'gone: fallback_unknown',
    'b: list_expected',
  ])
})

test.each([
  [
    { type: 'enabled', budget_tokens: 2048 },
    { thinking_style: 'budget', reasoning_budget: 2048 },
  ],
  [{ type: 'adaptive' }, { thinking_style: 'adaptive', reasoning_effort: 'high' }],
  [{ type: 'disabled' }, { reasoning_budget: 0 }],
])('thinking of %j holds at Anthropic itself', async (thinking, protocol_options) => {
  const desk = await openDesk()
  await desk.importText(JSON.stringify({ model_list: [entry('a', 'anthropic/claude', { thinking })] }))
  expect(await desk.models()).toMatchObject({ a: { protocol_options } })
})
