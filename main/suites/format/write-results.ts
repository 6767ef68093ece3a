// A run's results for spreadsheets and for CI. In both, a reply is text and nothing more.
import type { ExportKind } from '#main/files/write-export.ts'
import { csvCell } from '#main/store/call-log/csv.ts'
import type { Outcome } from '#shared/suite-file.ts'

export interface ResultRow {
  model_name: string
  case_name: string
  /** From 1. */
  repeat: number
  prompt: string
  outcome: Outcome
  reply: string
  reason: string
  model_graded: boolean
  latency_ms: number | null
  cost_usd: number | null
}

const COLUMNS = [
  'model_name',
  'case_name',
  'repeat',
  'outcome',
  'reason',
  'model_graded',
  'latency_ms',
  'cost_usd',
  'prompt',
  'reply',
] as const satisfies (keyof ResultRow)[]

/** Without the byte order mark, Excel reads the file in the system's legacy encoding. */
export const RESULTS_CSV = { start: `\uFEFF${COLUMNS.join()}\r\n` } satisfies ExportKind
export const RESULTS_JUNIT = { start: '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ' } satisfies ExportKind

export function resultsCsv(rows: ResultRow[]): string {
  return RESULTS_CSV.start + rows.map((row) => `${COLUMNS.map((column) => csvCell(row[column])).join()}\r\n`).join('')
}

/** A `testsuite` for each model. A wrong answer is a `failure`, and no answer is an `error`. */
export function resultsJunit(suiteName: string, rows: ResultRow[]): string {
  const suites = [...Map.groupBy(rows, (row) => row.model_name)].flatMap(([model, own]) => {
    // CI systems merge tests of one name.
    const seen = new Map<string, number>()
    const cases = own.map((row) => {
      const count = (seen.get(row.case_name) ?? 0) + 1
      seen.set(row.case_name, count)
      return testCase(row, count > 1 ? `${row.case_name} (${count})` : row.case_name)
    })
    return [`  <testsuite ${totals(model, own)}>`, ...cases, '  </testsuite>']
  })
  return [`${RESULTS_JUNIT.start}${totals(suiteName, rows)}>`, ...suites, '</testsuites>\n'].join('\n')
}

function totals(name: string, rows: ResultRow[]): string {
  const count = (outcome: Outcome): number => rows.filter((row) => row.outcome === outcome).length
  const time = rows.reduce((sum, row) => sum + (row.latency_ms ?? 0), 0)
  return `name="${attribute(name)}" tests="${rows.length}" failures="${count('failed')}" errors="${count('error')}" time="${seconds(time)}"`
}

function testCase({ model_name, outcome, reason, reply, latency_ms }: ResultRow, name: string): string {
  const time = latency_ms === null ? '' : ` time="${seconds(latency_ms)}"`
  const tag = outcome === 'failed' ? 'failure' : 'error'
  return [
    `    <testcase classname="${attribute(model_name)}" name="${attribute(name)}"${time}>`,
    outcome !== 'passed' && `      <${tag} message="${attribute(reason)}">${escape(reason)}</${tag}>`,
    // Jenkins and GitLab would attach the file that such a marker names.
    reply && `      <system-out>${escape(reply.replaceAll('[[ATTACHMENT|', '[ [ATTACHMENT|'))}</system-out>`,
    '    </testcase>',
  ]
    .filter(Boolean)
    .join('\n')
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3)
const reference = (character: string): string => `&#${character.codePointAt(0)};`

/** XML cannot hold most control characters or half a surrogate pair, even escaped. */
function escape(text: string): string {
  return text.replaceAll(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD').replaceAll(/[&<>"\r]/g, reference)
}

const attribute = (text: string): string => escape(text).replaceAll(/[\t\n]/g, reference)
