import type { ExportKind } from '#main/files/write-export.ts'
import type { LogRow } from '#shared/activity.ts'

const COLUMNS = [
  'started_at',
  'call_id',
  'attempt',
  'purpose',
  'token',
  'model_name',
  'api_protocol',
  'request_kind',
  'endpoint_host',
  'stream',
  'outcome',
  'error_code',
  'status',
  'stop_reason',
  'latency_ms',
  'ttft_ms',
  'input_tokens',
  'output_tokens',
  'total_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'reasoning_tokens',
  'provider_response_id',
  'request_id',
  'adjusted',
  'cost_usd',
  'cost_source',
  'estimated',
  'cache_saving_usd',
  'provider',
  'reported_model',
  'warnings',
  'call_started_at',
  'call_outcome',
  'call_error_code',
  'route',
  'asked_for',
  'passed_over',
  'repeats',
  'key_position',
  'mends',
] as const satisfies (keyof LogRow)[]

/** Without the byte order mark, Excel reads the file in the system's legacy encoding. */
export const CSV_HEADER = `\uFEFF${COLUMNS.join()}\r\n`

/** Only the columns of the first release, so that its exports are recognised too. */
export const CSV_EXPORT: ExportKind = { start: CSV_HEADER.slice(0, CSV_HEADER.indexOf(',cost_usd')) }

/** Also after a separator: a spreadsheet that splits at semicolons or tabs disregards our quotes. */
const FORMULA_START = /(?<=^|[,;\t\r\n])(?=[\s\p{Cc}"]*[=+\-@＝＋－＠])/gu

const isoTime = (time: number): string => new Date(time).toISOString()

export function csvLine(row: LogRow): string {
  const unsent = row.attempt === 0 && { stream: null, latency_ms: null }
  const cells = {
    ...row,
    ...unsent,
    started_at: isoTime(row.started_at),
    call_started_at: isoTime(row.call_started_at),
  }
  return `${COLUMNS.map((column) => csvCell(cells[column])).join()}\r\n`
}

export function csvCell(value: string | number | boolean | null | undefined): string {
  // Only dollars have a fraction, and the smallest would otherwise be written as 1e-9.
  if (typeof value === 'number' && !Number.isInteger(value)) return value.toFixed(9).replace(/0+$/, '')
  if (typeof value !== 'string') return String(value ?? '')
  const text = value.replace(FORMULA_START, "'")
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}
