import type { PromptMessage } from '#shared/suite-file.ts'
import { NO_RESULT, type PlacedResult, type RunGrid, type RunTotals } from '#shared/suites.ts'
import type { Evaluation } from './evaluation.ts'
import type { ResultRow } from './format/write-results.ts'

/** All of a run, for the command line and for files. */
export interface RunReport extends RunTotals, Pick<RunGrid, 'labels' | 'before'> {
  /** By row. */
  messages: PromptMessage[][]
  /** By model, row and repeat. */
  results: PlacedResult[]
}

/** Why results are missing. */
export const NOT_RUN: Record<RunTotals['status'], string> = {
  running: 'The run is still under way.',
  stopped: 'The run was stopped.',
  capped: 'The run reached its cost cap.',
  finished: 'The run ended early.',
}

export function reportOf(evaluation: Evaluation, before: RunGrid['before']): RunReport {
  const { plan, tallies } = evaluation
  return {
    ...evaluation.totals(before),
    before,
    labels: plan.cases.map(({ name }) => name),
    messages: plan.cases.map(({ messages }) => messages),
    results: tallies.flatMap(({ results }, column) =>
      results.flatMap((repeats, row) =>
        repeats.flatMap((result, attempt) => (result ? { column, row, attempt, result } : [])),
      ),
    ),
  }
}

export function rowOf(
  { models, labels, messages }: RunReport,
  { column, row, attempt, result }: PlacedResult,
): ResultRow {
  const { outcome, reply, assertions, error, latency_ms, cost_usd } = result
  const sent = messages[row] ?? []
  const relevant = assertions.filter((each) => outcome === 'passed' || each.outcome !== 'passed')
  const reason = error
    ? `${reply === null ? '' : 'The reply could not be graded. '}${error.message} (${error.code}) ${error.hint}`
    : relevant.flatMap(({ message }) => message || []).join(' ')
  return {
    model_name: models[column]?.model_name ?? '',
    case_name: labels[row] ?? '',
    repeat: attempt + 1,
    prompt: sent.map(({ role, content }) => (sent.length > 1 ? `${role}: ${content}` : content)).join('\n\n'),
    outcome,
    reply: reply ?? '',
    reason,
    model_graded: assertions.some(({ model_graded }) => model_graded),
    latency_ms,
    cost_usd,
  }
}

/** What did not run is an error here, so that a file of half a run cannot pass for a whole one. */
export function rowsOf(report: RunReport): ResultRow[] {
  const { models, labels, repeat, status } = report
  const placeOf = (column: number, row: number, attempt: number): number =>
    (column * labels.length + row) * repeat + attempt
  const results = new Map(
    report.results.map(({ column, row, attempt, result }) => [placeOf(column, row, attempt), result]),
  )
  return models.flatMap((_model, column) =>
    labels.flatMap((_label, row) =>
      Array.from({ length: repeat }, (_, attempt) => {
        const result = results.get(placeOf(column, row, attempt))
        const written = rowOf(report, { column, row, attempt, result: result ?? NO_RESULT })
        return result ? written : { ...written, reason: `Not run. ${NOT_RUN[status]}` }
      }),
    ),
  )
}
