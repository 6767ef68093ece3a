// Cases in a spreadsheet: a column for each variable, and `__expected` for what the reply must be.
import { CsvError, type Info, parse } from 'csv-parse/sync'
import type { JsonObject } from '#shared/json.ts'
import { ASSERTION_KINDS, MAX_CASES, variablesOf } from '#shared/suite-file.ts'
import type { SourceFile } from './folder.ts'
import { Place } from './place.ts'
import { checkCaseSize } from './render-cases.ts'

const DELIMITERS = [',', ';', '\t', '|']
/** How far down the header may be, under a title. */
const HEADER_ROWS = 20
const EXPECTED = /^__expected\d*$/
const LABEL = /^__(metric$|metadata)/

/**
 * promptfoo's other assertions. They are listed so that they are refused, not taken for text that the reply must equal.
 */
const OTHER_KINDS = `agent-rubric answer-relevance bleu classifier contains-(?:html|json|sql|xml) context-[a-z]+
  conversation-relevance eval factuality finish-reason fn g-eval gleu guardrails icontains-a(?:ll|ny)
  is-(?:html|refusal|sql|xml|valid-[a-z-]+) javascript levenshtein max-score meteor model-graded-[a-z]+ moderation numeric-match
  perplexity(?:-score)? pi python rouge-[lns] ruby search-rubric select-best similar skill-used tool-call-f1
  trace-[a-z-]+ trajectory webhook word-count`.split(/\s+/)
const TYPED_CELL = new RegExp(
  String.raw`^((?:not-)?(?:${[...ASSERTION_KINDS, 'grade', ...OTHER_KINDS].join('|')}))(?:\(([\d.]+)\))?(?::([^]*))?$`,
)

interface Row {
  cells: string[]
  place: Place
}

/** Each row as a case, in the shape that it has in YAML. `variables` are those that the prompts use. */
export function readCsvCases(file: SourceFile, variables: string[]): { value: JsonObject; place: Place }[] {
  // A cell may use the variables of other columns.
  const used = new Set([...variables, ...variablesOf([file.text])])
  const byLowerCase = new Map([...used].map((name) => [name.toLowerCase(), name]))
  const columnOf = (heading: string): string => {
    const name = heading.trim()
    if (used.has(name)) return name
    return name.startsWith('__') ? name.toLowerCase() : (byLowerCase.get(name.toLowerCase()) ?? name)
  }
  const isKnown = (heading: string): boolean =>
    variables.includes(columnOf(heading)) || EXPECTED.test(columnOf(heading))
  const [header, ...rows] = readTable(file, isKnown)
  if (!header) return []
  const columns = header.cells.slice(0, header.cells.findLastIndex(Boolean) + 1).map(columnOf)
  checkCaseSize(columns.length, 0, header.place)
  checkColumns(columns, used, header.place)

  return rows.map(({ cells, place }) => {
    if (cells.some((cell, index) => !columns[index] && cell.trim())) throw place.fault('suite_csv_extra_cell')
    const named = columns.map((column, index) => [column, cells[index] ?? ''] as const)
    const value = {
      description: cells[columns.indexOf('__description')] || undefined,
      vars: Object.fromEntries(named.filter(([column]) => column && !column.startsWith('__'))),
      assert: named.flatMap(([column, cell]) => (EXPECTED.test(column) && cell.trim() ? assertionIn(cell.trim()) : [])),
    }
    return { value, place }
  })
}

function checkColumns(columns: string[], used: Set<string>, place: Place): void {
  const hasExpected = columns.some((column) => EXPECTED.test(column))
  const seen = new Set<string>()
  for (const name of columns) {
    if (name === '' || EXPECTED.test(name) || LABEL.test(name)) continue
    if (name.startsWith('__') && name !== '__description') throw place.unsupported(name)
    if (seen.has(name)) throw place.fault('suite_csv_repeated_column', { name })
    seen.add(name)
    // Left as a variable, it would let every reply pass.
    if (!hasExpected && /^_?expected\d*$/i.test(name) && !used.has(name))
      throw place.fault('suite_csv_expected', { name })
  }
}

function assertionIn(cell: string): JsonObject {
  const [, type, threshold, value] = TYPED_CELL.exec(cell) ?? []
  // A single word, such as "python" or "cost", is an answer.
  if (!type || (type === cell && !type.includes('-'))) return { type: 'equals', value: cell }
  return { type: type.replace(/grade$/, 'llm-rubric'), value: value?.trim(), threshold }
}

/** The header and the rows under it, split by the delimiter that makes the most sense of the header. */
function readTable({ name, text }: SourceFile, isKnown: (heading: string) => boolean): Row[] {
  // Excel's `sep=;` line and a pasted code fence are emptied, not removed, so that line numbers hold.
  const lines = text.replaceAll(/\r\n?/g, '\n').replace(/^"?sep=."?(?=\n)/i, '')
  const file = { name, text: lines.startsWith('```') ? lines.trimEnd().replaceAll(/^```\w*|```$/g, '') : lines }
  const readings = DELIMITERS.map((delimiter) => {
    const top = parseRows(file, delimiter, { to: HEADER_ROWS, skip_records_with_error: true })
    const known = top.map(({ cells }) => cells.filter(isKnown).length)
    const score = Math.max(0, ...known)
    const start = Math.max(0, known.indexOf(score))
    const header = top[start]?.cells ?? []
    const width = header.length
    // Typed by hand, with a space after each separator.
    const ltrim = delimiter !== '\t' && width > 1 && header.slice(1).every((cell) => cell.startsWith(' '))
    return { delimiter, score, start, width, ltrim, overflows: top.some(({ cells }) => cells.length > width) }
  })
  const best = readings.reduce((a, b) =>
    (b.score - a.score || b.width - a.width || Number(a.overflows) - Number(b.overflows)) > 0 ? b : a,
  )
  return parseRows(file, best.delimiter, { to: HEADER_ROWS + MAX_CASES + 1, ltrim: best.ltrim }).slice(best.start)
}

function parseRows(
  { name, text }: SourceFile,
  delimiter: string,
  options: { to: number; ltrim?: boolean; skip_records_with_error?: true },
): Row[] {
  const rows: Row[] = []
  let lastLine = 0
  const on_record = (cells: string[], { lines }: Info): string[] => {
    const breaks = cells.join('').split('\n').length - 1
    rows.push({ cells, place: Place.named(`${name}:${lines - breaks}`) })
    lastLine = lines
    return cells
  }
  const lenient = { relax_quotes: true, relax_column_count: true, skip_records_with_empty_values: true }
  try {
    parse(text, { ...options, ...lenient, delimiter, on_record })
  } catch (error) {
    throw error instanceof CsvError ? Place.named(`${name}:${lastLine + 1}`).fault('suite_csv_quote') : error
  }
  return rows
}
