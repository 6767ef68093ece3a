import { parse } from 'csv-parse/sync'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { type ResultRow, resultsCsv, resultsJunit } from './write-results.ts'

const row = (more: Partial<ResultRow>): ResultRow => ({
  model_name: 'a',
  case_name: 'Capital',
  repeat: 1,
  prompt: 'Hi',
  outcome: 'passed',
  reply: '',
  reason: '',
  model_graded: false,
  latency_ms: 250,
  cost_usd: null,
  ...more,
})

test('in CSV a reply is never a formula, and an unknown cost is empty', () => {
  const csv = resultsCsv([row({ reply: '=1+1' }), row({ reply: 'a,"b"\nc', cost_usd: 1e-7 })])
  expect(parse(csv, { bom: true, columns: true })).toMatchObject([
    { reply: "'=1+1", cost_usd: '' },
    { reply: 'a,"b"\nc', cost_usd: '0.0000001' },
  ])
})

test('JUnit tells a wrong answer from an outage, and names each repeat', () => {
  const rows = [
    row({ outcome: 'failed', reason: 'No "x"', reply: '<b>\0' }),
    row({ outcome: 'error', reason: 'Down', repeat: 2, latency_ms: null }),
  ]
  expect(resultsJunit('s', rows)).toBe(`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="s" tests="2" failures="1" errors="1" time="0.250">
  <testsuite name="a" tests="2" failures="1" errors="1" time="0.250">
    <testcase classname="a" name="Capital" time="0.250">
      <failure message="No &#34;x&#34;">No &#34;x&#34;</failure>
      <system-out>&#60;b&#62;\uFFFD</system-out>
    </testcase>
    <testcase classname="a" name="Capital (2)">
      <error message="Down">Down</error>
    </testcase>
  </testsuite>
</testsuites>
`)
})

test('no text adds markup to JUnit, or a character that XML cannot hold', async () => {
  const junit = (text: string) =>
    resultsJunit(text, [row({ outcome: 'failed', model_name: text, case_name: text, reason: text, reply: text })])
  const markup = (xml: string) => xml.replaceAll(/&#\d+;|[^<>"&\p{Cs}\0\v\uFFFF]/gu, '')
  const unit = fc.constantFrom('<', '>', '"', '&', ']]>', '\0', '\v', '\uD800', '\uFFFF', '\n', 'a')
  const staysText = fc.property(fc.string({ unit, minLength: 1 }), (text) => {
    expect(markup(junit(text))).toBe(markup(junit('a')))
  })
  await fc.assert(staysText, { seed: 1 })
})
