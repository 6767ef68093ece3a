import { type Command, InvalidArgumentError, Option } from 'commander'
import { protocolOf } from '#main/protocols/table.ts'
import { DAY, HOUR, MINUTE } from '#main/store/call-log/spans.ts'
import type { ActivityFilter, Overview, Purpose, Totals } from '#shared/activity.ts'
import { type Group, type Grouping, GROUPINGS } from '#shared/spend.ts'
import { moneyFormat } from '#shared/money.ts'
import { parseProtocol } from '../arguments.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'
import { counted } from '../words.ts'

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY }
const UNKNOWN = 'unknown'

interface Since {
  text: string
  ms: ActivityFilter['period_ms']
}

type Money = (usd: number) => string
type Figure = (totals: Totals, money: Money) => string

interface Flags {
  since: Since
  purpose?: Purpose
  by?: Grouping
  model?: string
  provider?: string
  protocol?: string
  token?: string
  csv?: string
  force?: boolean
}

function parseSince(text: string): Since {
  if (text === 'today') return { text, ms: text }
  const unit = UNITS[text.slice(-1)]
  if (!unit || !/^[1-9]\d{0,5}.$/.test(text))
    throw new InvalidArgumentError('Expected a time such as 30s, 15m, 1h or 7d, or today.')
  return { text, ms: Number.parseInt(text) * unit }
}

const count = (value: number | null): string => value?.toLocaleString('en') ?? UNKNOWN
const time = (ms: number | null): string => (ms === null ? UNKNOWN : `${count(ms)} ms`)
/** Rounds down, so that 100% means all. */
const percent = (share: number | null): string =>
  share?.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1, roundingMode: 'floor' }) ?? UNKNOWN

const amount = (usd: number | null, money: Money): string => (usd === null ? UNKNOWN : money(usd))

const LINES = {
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
  Cost: ({ cost_usd }, money) => amount(cost_usd, money),
  'Of it estimated': ({ estimated_cost_usd }, money) => amount(estimated_cost_usd, money),
  'Unpriced requests': ({ unpriced_requests }) => count(unpriced_requests),
  'Saved by caching': ({ cache_saving_usd }, money) => amount(cache_saving_usd, money),
} satisfies Record<string, Figure>

const GROUP_COLUMNS: Record<string, Figure> = {
  COST: (totals, money) => `${totals.estimated_cost_usd ? '~' : ''}${LINES.Cost(totals, money)}`,
  REQUESTS: LINES.Requests,
  UNPRICED: LINES['Unpriced requests'],
  CALLS: LINES.Calls,
  FAILED: LINES.Failed,
  INPUT: LINES['Input tokens'],
  CACHED: LINES['Cached share'],
  OUTPUT: LINES['Output tokens'],
}

const noCalls = ({ text }: Since): string => (text === 'today' ? 'No calls today.' : `No calls in the last ${text}.`)

function describe({ totals, rolling }: Overview, since: Since, money: Money): string {
  if (totals.requests === 0) return noCalls(since)
  const columns = [totals, ...Object.values(rolling)]
  const codes = Object.keys({ ...totals.errors, ...rolling['60m'].errors }) as (keyof Totals['errors'])[]
  return table([
    ['LAST', since.text, ...Object.keys(rolling)],
    ...Object.entries<Figure>(LINES).map(([label, show]) => [label, ...columns.map((each) => show(each, money))]),
    ...codes.toSorted().map((code) => [code, ...columns.map(({ errors }) => count(errors[code] ?? 0))]),
  ])
}

function describeGroups(groups: Group<Totals>[], by: Grouping, since: Since, money: Money): string {
  if (groups.length === 0) return noCalls(since)
  const figures = table([
    [by.toUpperCase(), ...Object.keys(GROUP_COLUMNS)],
    ...groups.map((group) => [
      group.key ?? `(no ${by})`,
      ...Object.values(GROUP_COLUMNS).map((show) => show(group, money)),
    ]),
  ])
  const notes = [
    groups.some(({ estimated_cost_usd }) => estimated_cost_usd) && '~ includes estimates.',
    groups.some(({ unpriced_requests }) => unpriced_requests) && 'A cost leaves out the unpriced requests.',
    by === 'day' &&
      since.ms !== 'today' &&
      `Only the last ${since.text} are counted, so the first day may be cut short.`,
  ].filter(Boolean)
  return notes.length > 0 ? `${figures}\n\n${notes.join(' ')}` : figures
}

export function statsCommand(program: Command, run: Run): void {
  program
    .command('stats')
    .description('sum up the call log: calls, failures, speed, tokens and cost')
    .addOption(
      new Option('--since <time>', 'how far back to look, such as 15m, 1h, 7d or today')
        .argParser(parseSince)
        .default(parseSince('24h'), '24h'),
    )
    .addOption(new Option('--by <grouping>', 'give the figures for each of these').choices(GROUPINGS).conflicts('csv'))
    .option('--purpose <purpose>', 'only calls made for this, such as gateway or command')
    .option('-m, --model <name>', 'only this model, which may have been deleted')
    .option('--provider <name>', 'only this provider, which may have been deleted')
    .option('--protocol <id>', 'only this protocol', parseProtocol)
    .option('--token <name>', 'only calls made with this gateway token')
    .option('--csv <file>', 'write the requests to a file instead')
    .option('--force', 'with --csv, replace a file that is not an earlier export')
    .action(async ({ since, by, csv, force, protocol, purpose, model, provider, token }: Flags, command: Command) => {
      // Imported late, because loading oRPC would slow down every other command.
      const { PURPOSES } = await import('#shared/activity.ts')
      if (purpose !== undefined && !PURPOSES.includes(purpose))
        command.error(`error: --purpose must be one of ${PURPOSES.join(', ')}.`)
      await run(async ({ app, workspace, output, signal }) => {
        const api_protocol = protocol === undefined ? undefined : protocolOf(protocol).id
        const filter = { workspace, period_ms: since.ms, api_protocol, purpose, model, provider, token }
        if (csv !== undefined) {
          const file = await app.activity.exportCsv({ ...filter, path: csv, force }, signal)
          return output.result(file, () => `Wrote ${counted(file.rows, 'request')} to ${file.path}`)
        }
        const money = moneyFormat(await app.settings.get())
        if (by !== undefined) {
          const groups = await app.activity.groups({ ...filter, by })
          return output.result(groups, () => describeGroups(groups, by, since, money))
        }
        const overview = await app.activity.overview(filter)
        output.result({ ...overview.totals, rolling: overview.rolling }, () => describe(overview, since, money))
      })
    })
}
