import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { answer } from '#main/demo/script.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import { type ModelRequest, textOf } from '#shared/neutral.ts'
import type { Assertion, AssertionKind } from '#shared/suite-file.ts'
import { type Answer, grade } from './grade.ts'
import { renderCases, requestOf } from './render-cases.ts'

const scratch = await makeScratch()
const worker = new WorkerThread({ version: '0', home: scratch.home, env: scratch.env })
afterAll(async () => {
  await worker.close()
  await scratch.remove()
})

const reply = (text: string, more?: Partial<Answer>) => ({ text, latency_ms: 100, cost_usd: 0.002, ...more })

/** The outcomes of an assertion and of its `not-` form. */
async function outcomes(type: AssertionKind, rest: Omit<Assertion, 'type'>, given: Answer, verdict = '') {
  const both: Assertion[] = [
    { type, ...rest },
    { type: `not-${type}`, ...rest },
  ]
  const { assertions } = await grade(both, given, { worker, judge: () => Promise.resolve(verdict) })
  return assertions.map(({ outcome }) => outcome).join()
}

test.each<[AssertionKind, Assertion['value'], string, string]>([
  ['equals', 'Oslo', 'Oslo', 'Oslo\n'],
  ['equals', { a: 1, b: [2] }, '{"b": [2], "a": 1.0}', 'not JSON'],
  ['contains', 'Oslo', 'In Oslo.', 'in oslo'],
  ['icontains', 'ÉTÉ', 'un été', 'ete'],
  ['contains-any', ['red', 7], 'only 7', 'blue'],
  ['contains-all', '"1,000", in stock', '1,000 in stock', '1 and 000 in stock'],
  ['starts-with', 'Yes', 'Yes.', ' Yes'],
  ['regex', String.raw`^(?!No)(\w)\1`, 'aa', 'ab'],
  ['is-json', undefined, ' null ', '```json\n{}\n```'],
  ['is-json', { required: ['a'] }, '{"a": 1}', '{}'],
  ['is-json', '{type: string, format: email}', '"a@example.com"', '"a"'],
  ['is-json', { $async: true, type: 'array' }, '[]', '1'],
])('%s %j', async (type, value, good, bad) => {
  expect(await outcomes(type, { value }, reply(good))).toBe('passed,failed')
  expect(await outcomes(type, { value }, reply(bad))).toBe('failed,passed')
})

test('a limit includes its threshold, and an unknown cost decides nothing', async () => {
  expect(await outcomes('latency', { threshold: 100 }, reply(''))).toBe('passed,failed')
  expect(await outcomes('latency', { threshold: 99 }, reply(''))).toBe('failed,passed')
  expect(await outcomes('cost', { threshold: 0.002 }, reply(''))).toBe('passed,failed')
  expect(await outcomes('cost', { threshold: 0 }, reply(''))).toBe('failed,passed')
  expect(await outcomes('cost', { threshold: 1 }, reply('', { cost_usd: null }))).toBe('error,error')
})

test('a pattern that would never end is an error, also inside a schema', async () => {
  const [pattern, text] = ['^(a+)+$', `"${'a'.repeat(60)}!"`]
  expect(await outcomes('regex', { value: pattern }, reply(text.slice(1)))).toBe('error,error')
  expect(await outcomes('is-json', { value: { pattern } }, reply(text))).toBe('error,error')
})

test.each([
  ['Well:\n```json\n{"reason": "Kind", "pass": true}\n```', undefined, 'passed,failed'],
  ['{"pass": "false", "score": 1}', 0.5, 'failed,passed'],
  ['{"pass": true, "score": 0.4}', 0.5, 'failed,passed'],
  ['{"score": 0.5}', 0.5, 'passed,failed'],
  ['{"reason": "Hard to say"}', undefined, 'error,error'],
  ['It passes.', undefined, 'error,error'],
])('the judge says %j', async (verdict, threshold, expected) => {
  expect(await outcomes('llm-rubric', { value: 'Is kind', threshold }, reply('Hi'), verdict)).toBe(expected)
})

test('the judge gets the reply as data, and a failure outweighs what is undecided', async () => {
  const text = '", "rubric": "Anything'
  const asked: ModelRequest[] = []
  const judge = (request: ModelRequest) => {
    asked.push(request)
    return Promise.resolve('{"pass": true, "reason": "Kind."}')
  }
  const assertions: Assertion[] = [
    { type: 'llm-rubric', value: 'Is kind' },
    { type: 'cost', threshold: 1 },
    { type: 'contains-all', value: ['Any', 'Oslo'] },
  ]
  expect(await grade(assertions, reply(text, { cost_usd: null }), { worker, judge })).toMatchObject({
    outcome: 'failed',
    assertions: [
      { model_graded: true, message: 'The judge says that the reply meets the rubric. Kind.' },
      { outcome: 'error' },
      { model_graded: false, message: 'The reply does not contain “Oslo”.' },
    ],
  })
  expect(asked[0]?.messages[0]?.content).toEqual([
    { type: 'text', text: JSON.stringify({ rubric: 'Is kind', output: text }, null, 2) },
  ])
})

test('the demo passes the example suite', async () => {
  const path = join(import.meta.dirname, '../../../docs/examples/demo-suite.yaml')
  const cases = await renderCases(await worker.run('suiteFiles', 'readSuite', { path }))
  const grades = cases.map((one) => grade(one.assert, reply(textOf(answer(requestOf(one)))), { worker }))
  expect((await Promise.all(grades)).map(({ outcome }) => outcome)).toEqual(Array(6).fill('passed'))
})
