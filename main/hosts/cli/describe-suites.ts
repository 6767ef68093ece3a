import { NOT_RUN, rowOf, type RunReport } from '#main/suites/report.ts'
import type { CostTotal } from '#shared/costs.ts'
import { localMinute } from '#shared/local-time.ts'
import { type Currency, moneyFormat } from '#shared/money.ts'
import type { PlacedResult, RunSummary, Score, SuiteListing } from '#shared/suites.ts'
import { costFieldsOf } from './cost-fields.ts'
import { table } from './table.ts'
import { plainLine } from './terminal-text.ts'
import { counted } from './words.ts'

const MOST_LISTED = 30
const EXCERPT_LENGTH = 200
const SHORT_ID_LENGTH = 8

function describeCost(cost: CostTotal, currency: Currency): string {
  const { cost_usd, cost_estimated } = costFieldsOf(cost)
  return cost_usd === null ? 'unknown' : `${cost_estimated ? 'about ' : ''}${moneyFormat(currency)(cost_usd)}`
}

function passRate({ passed, failed, errors, not_run }: Score): string {
  return `${passed}/${passed + failed + errors + not_run}`
}

function changesOf({ regressed, fixed }: Score): string {
  return [regressed > 0 && `${regressed} newly failing`, fixed > 0 && `${fixed} newly passing`]
    .filter(Boolean)
    .join(', ')
}

function excerpt(text: string): string {
  const line = plainLine(
    text
      .slice(0, 4 * EXCERPT_LENGTH)
      .replaceAll(/\s+/g, ' ')
      .trim(),
  )
  return line.length > EXCERPT_LENGTH ? `${line.slice(0, EXCERPT_LENGTH).toWellFormed()}…` : line
}

/** New failures come first. The same error is listed once for each model, however many cases had it. */
function describeProblems(report: RunReport): string[] {
  const isNew = ({ column, row, result }: PlacedResult): boolean =>
    result.outcome === 'failed' && report.before[column]?.[row] === 'passed'
  const problems = report.results.filter(({ result }) => result.outcome !== 'passed')
  const alike = Map.groupBy(
    problems.toSorted((a, b) => Number(isNew(b)) - Number(isNew(a))),
    ({ column, row, result: { error, outcome } }) => `${column} ${outcome} ${error?.code ?? row}`,
  )
  const listed = [...alike.values()].slice(0, MOST_LISTED).map((group) => {
    const first = group[0] as PlacedResult
    const { model_name, case_name, outcome, reason, reply, model_graded } = rowOf(report, first)
    const others = new Set(group.map(({ row }) => row)).size - 1
    const notes = [
      others > 0
        ? `and ${counted(others, 'other case')}`
        : report.repeat > 1 && `${group.length} of ${report.repeat} times`,
      isNew(first) && 'passed before',
      model_graded && 'model-graded',
    ].filter(Boolean)
    const title = `${outcome.toUpperCase()}  ${model_name}: ${case_name}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`
    return [plainLine(title), plainLine(reason), reply && `Reply: ${excerpt(reply)}`].filter(Boolean).join('\n  ')
  })
  const more = alike.size - listed.length
  return more > 0 ? [...listed, `And ${more} more, which --csv and --json list.`] : listed
}

export function describeReport(report: RunReport, currency: Currency): string {
  const { status, models, judge } = report
  const not_run = models.reduce((sum, score) => sum + score.not_run, 0)
  const scores = table([
    ['MODEL', 'PASSED', 'FAILED', 'ERRORS', 'COST', 'MEDIAN TIME', models.some(changesOf) ? 'SINCE THE LAST RUN' : ''],
    ...models.map((score) => [
      score.model_name,
      passRate(score),
      String(score.failed),
      String(score.errors),
      describeCost(score.cost, currency),
      score.latency_p50_ms === null ? 'unknown' : `${score.latency_p50_ms} ms`,
      changesOf(score),
    ]),
  ])
  return [
    ...describeProblems(report),
    scores,
    judge &&
      `Rubrics were model-graded by ${plainLine(judge.model_name)}. Its cost: ${describeCost(judge.cost, currency)}.`,
    not_run > 0 && `${NOT_RUN[status]} ${counted(not_run, 'result')} ${not_run === 1 ? 'is' : 'are'} missing.`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

export function describeSuites(suites: SuiteListing[]): string {
  if (suites.length === 0) return 'No suites. Add one with `modelbay suite import FILE`.'
  return table([
    ['NAME', 'CASES', 'LAST RUN', 'PASSED'],
    ...suites.map(({ name, cases, last_run }) => [
      name,
      String(cases),
      last_run ? localMinute(last_run.started_at) : 'never',
      last_run?.models.map((score) => `${score.model_name} ${passRate(score)}`).join(', ') ?? '',
    ]),
  ])
}

export function describeHistory(runs: RunSummary[], currency: Currency): string {
  if (runs.length === 0) return 'No runs.'
  return table([
    ['RUN', 'STARTED', 'STATUS', 'MODEL', 'PASSED', 'COST', 'CHANGES'],
    ...runs.flatMap(({ id, started_at, status, is_scheduled, models }) => {
      const run = [
        id.slice(0, SHORT_ID_LENGTH),
        localMinute(started_at),
        `${status}${is_scheduled ? ', scheduled' : ''}`,
      ]
      return models.map((score, index) => [
        ...run.map((text) => (index === 0 ? text : '')),
        score.model_name,
        passRate(score),
        describeCost(score.cost, currency),
        changesOf(score),
      ])
    }),
  ])
}
