import { type Command, InvalidArgumentError, Option } from 'commander'
import { protocolOf } from '#main/protocols/table.ts'
import { DAY, HOUR, MINUTE } from '#main/store/call-log/spans.ts'
import type { Overview, Purpose, Totals } from '#shared/activity.ts'
import { parseProtocol } from '../arguments.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'
import { counted } from '../words.ts'

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY }
const UNKNOWN = 'unknown'

interface Since {
  text: string
  ms: number
}

interface Flags {
  since: Since
  purpose?: Purpose
  model?: string
  protocol?: string
  token?: string
  csv?: string
  force?: boolean
}

function parseSince(text: string): Since {
  const unit = UNITS[text.slice(-1)]
  if (!unit || !/^[1-9]\d{0,5}.$/.test(text))
    throw new InvalidArgumentError('Expected a time such as 30s, 15m, 1h or 7d.')
  return { text, ms: Number.parseInt(text) * unit }
}

const count = (value: number | null): string => value?.toLocaleString('en') ?? UNKNOWN
const time = (ms: number | null): string => (ms === null ? UNKNOWN : `${count(ms)} ms`)
/** Rounds down, so that 100% means all. */
const percent = (share: number | null): string =>
  share?.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1, roundingMode: 'floor' }) ?? UNKNOWN

const LINES: Record<string, (totals: Totals) => string> = {
  Calls: ({ calls }) => count(calls),
  Failed: ({ failed }) => count(failed),
  Cancelled: ({ cancelled }) => count(cancelled),
  Requests: ({ requests }) => count(requests),
  'Success rate': ({ success_rate }) => percent(success_rate),
  'Latency p50': ({ latency_p50_ms }) => time(latency_p50_ms),
  'Latency p95': ({ latency_p95_ms }) => time(latency_p95_ms),
  'First token p50': ({ ttft_p50_ms }) => time(ttft_p50_ms),
  'First token p95': ({ ttft_p95_ms }) => time(ttft_p95_ms),
  'Input tokens': ({ input_tokens }) => count(input_tokens),
  'Cached share': ({ cached_share }) => percent(cached_share),
  'Output tokens': ({ output_tokens }) => count(output_tokens),
  'Total tokens': ({ total_tokens }) => count(total_tokens),
}

function describe({ totals, rolling }: Overview, since: string): string {
  if (totals.requests === 0) return `No calls in the last ${since}.`
  const columns = [totals, ...Object.values(rolling)]
  const codes = Object.keys({ ...totals.errors, ...rolling['60m'].errors }) as (keyof Totals['errors'])[]
  return table([
    ['LAST', since, ...Object.keys(rolling)],
    ...Object.entries(LINES).map(([label, show]) => [label, ...columns.map(show)]),
    ...codes.toSorted().map((code) => [code, ...columns.map(({ errors }) => count(errors[code] ?? 0))]),
  ])
}

export function statsCommand(program: Command, run: Run): void {
  program
    .command('stats')
    .description('sum up the call log: calls, failures, speed and tokens')
    .addOption(
      new Option('--since <time>', 'how far back to look, such as 15m, 1h or 7d')
        .argParser(parseSince)
        .default(parseSince('24h'), '24h'),
    )
    .option('--purpose <purpose>', 'only calls made for this, such as gateway or command')
    .option('-m, --model <name>', 'only this model, which may have been deleted')
    .option('--protocol <id>', 'only this protocol', parseProtocol)
    .option('--token <name>', 'only calls made with this gateway token')
    .option('--csv <file>', 'write the requests to a file instead')
    .option('--force', 'with --csv, replace a file that is not an earlier export')
    .action(async ({ since, csv, force, protocol, purpose, model, token }: Flags, command: Command) => {
      // Imported late, because loading oRPC would slow down every other command.
      const { PURPOSES } = await import('#shared/activity.ts')
      if (purpose !== undefined && !PURPOSES.includes(purpose))
        command.error(`error: --purpose must be one of ${PURPOSES.join(', ')}.`)
      await run(async ({ app, workspace, output, signal }) => {
        const api_protocol = protocol === undefined ? undefined : protocolOf(protocol).id
        const filter = { workspace, period_ms: since.ms, api_protocol, purpose, model, token }
        if (csv !== undefined) {
          const file = await app.activity.exportCsv({ ...filter, path: csv, force }, signal)
          return output.result(file, () => `Wrote ${counted(file.rows, 'request')} to ${file.path}`)
        }
        const overview = await app.activity.overview(filter)
        output.result({ ...overview.totals, rolling: overview.rolling }, () => describe(overview, since.text))
      })
    })
}
