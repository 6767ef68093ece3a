import { expect, test } from 'vitest'
import { allPassingBut, findingOf, inspectionOf } from '#e2e/support/inspections.ts'
import { NO_FACTS } from '#shared/facts.ts'
import type { Finding, PastInspection } from '#shared/inspection.ts'
import { DOLLARS } from '#shared/money.ts'
import { cardOf, type Report } from '#shared/report-card.ts'
import { ReportWording } from '#shared/report-wording.ts'
import { reportPage } from './report-page.ts'

const words = new ReportWording('en', DOLLARS)
const cut = findingOf('context', 'fault', { claimed: 128_000, measured: 2048 })
const old = { is_current: false, security_revision: 0 }

function reportOf(name: string, history: PastInspection[], input?: number): Report {
  const price = input === undefined ? null : ({ value: { input, output: input }, source: 'user' } as const)
  return { model: { id: name, name, model: 'gpt-4o', facts: { ...NO_FACTS, price } }, card: cardOf(history) }
}

const writing = (tokens_per_second: number) => [
  inspectionOf(
    allPassingBut(
      findingOf('speed', 'ok', { data: { speed: { ttft_ms: 300, tokens_per_second, runs: 5, failures: 0 } } }),
    ),
  ),
]

test.each<[string, Finding, string]>([
  ['of another check keeps', findingOf('identity', 'ok'), 'faulty'],
  [
    'that could not afford the check keeps',
    findingOf('context', 'unknown', { sentence: { key: 'unaffordable' } }),
    'faulty',
  ],
  ['that passes the check clears', findingOf('context', 'ok'), 'sound'],
])('a later inspection %s a fault', (_, later, standing) => {
  const card = cardOf([inspectionOf([later]), inspectionOf(allPassingBut(cut))])
  expect(card?.standing).toBe(standing)
  expect(card?.findings).toHaveLength(15)
})

test("an older configuration's findings fill no gap, and a few passes are no verdict", () => {
  const card = cardOf([inspectionOf([findingOf('identity', 'ok')]), inspectionOf(allPassingBut(cut), old)])
  expect(card).toMatchObject({ standing: 'inconclusive', findings: [{ id: 'identity' }] })
})

test('advice ranks only models without a fault, and only on figures that each has', () => {
  const cheat = reportOf('cheat', [inspectionOf(allPassingBut(cut))], 0.1)
  const moved = reportOf('moved', [inspectionOf(allPassingBut(), old)], 0.1)
  expect(words.advice([reportOf('a', writing(50), 1), reportOf('b', writing(90), 2), cheat, moved])).toEqual({
    verdict: 'ok',
    title: 'No fault found in a and b',
    lines: [
      'Of these, a has the lowest price.',
      'Of these, b has the fastest output.',
      'Faults were found in cheat.',
      'There are not enough results for moved.',
    ],
  })
  expect(words.advice([reportOf('a', writing(50), 1), reportOf('b', writing(55))]).lines).toEqual([])
  expect(words.advice([cheat, moved]).verdict).toBe('unknown')
})

test('what was not measured is unknown, and not zero', () => {
  const report = reportOf('a', [inspectionOf([cut])])
  const figures = [...words.speedAndPrice(report), ...words.agents(report.card)]
  expect(new Set(figures.map(({ text }) => text))).toEqual(new Set(['Unknown']))
})

test("a saved page keeps an endpoint's words as text, without its paths and queries", () => {
  const said =
    '<script>alert(1)</script> Cannot POST /tenant-7/v1 at https://relay.example/tenant-7?sig=abc or relay.example?sig=abc'
  const evidence = [{ key: 'failed_saying', params: { code: 'MODEL_NOT_FOUND', said } }]
  const history = [inspectionOf([findingOf('identity', 'fault', { measured: '"><img src=x>', evidence })])]
  const page = reportPage([reportOf('<b>a', history), reportOf('b', [])], new ReportWording('zh-CN', DOLLARS))
  expect(page).toContain('&#60;script&#62;alert(1)')
  expect(page).toContain('发现 1 个问题')
  expect(page).not.toMatch(/<script|<img|<b>a|tenant-7|sig=|href=|url\(/)
})
