import { type Command, Option } from 'commander'
import type { Overview, Totals } from '#shared/activity.ts'
import { type Group, type Grouping, GROUPINGS } from '#shared/spend.ts'
import { moneyFormat } from '#shared/money.ts'
import { checkFilterFlags, type FilterFlags, filterOf, noCalls, sinceOf, withFilterFlags } from '../log-filter.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'
import { counted } from '../words.ts'

const UNKNOWN = 'unknown'

type Money = (usd: number) => string
type Figure = (totals: Totals, money: Money) => string

interface Flags extends FilterFlags {
  by?: Grouping
  csv?: string
  force?: boolean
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
  Empty: ({ empty }) => count(empty),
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
  'Estimated part': ({ estimated_cost_usd }, money) => amount(estimated_cost_usd, money),
  'Unpriced requests': ({ unpriced_requests }) => count(unpriced_requests),
  'Saved by caching': ({ cache_saving_usd }, money) => amount(cache_saving_usd, money),
} satisfies Record<string, Figure>

const GROUP_COLUMNS: Record<string, Figure> = {
  COST: (totals, money) => `${totals.estimated_cost_usd ? '~' : ''}${LINES.Cost(totals, money)}`,
  REQUESTS: LINES.Requests,
  UNPRICED: LINES['Unpriced requests'],
  CALLS: LINES.Calls,
  FAILED: LINES.Failed,
  EMPTY: LINES.Empty,
  INPUT: LINES['Input tokens'],
  CACHED: LINES['Cached share'],
  OUTPUT: LINES['Output tokens'],
}

function describe({ totals, rolling }: Overview, flags: Flags, money: Money): string {
  if (totals.calls + totals.requests === 0) return noCalls(flags)
  const columns = [totals, ...Object.values(rolling)]
  const codes = Object.keys({ ...totals.errors, ...rolling['60m'].errors }) as (keyof Totals['errors'])[]
  return table([
    ['LAST', sinceOf(flags)?.text ?? 'chosen time', ...Object.keys(rolling)],
    ...Object.entries<Figure>(LINES).map(([label, show]) => [label, ...columns.map((each) => show(each, money))]),
    ...codes.toSorted().map((code) => [code, ...columns.map(({ errors }) => count(errors[code] ?? 0))]),
  ])
}

function describeGroups(groups: Group<Totals>[], by: Grouping, flags: Flags, money: Money): string {
  if (groups.length === 0) return noCalls(flags)
  const figures = table([
    [by.toUpperCase(), ...Object.keys(GROUP_COLUMNS)],
    ...groups.map((group) => [
      group.key ?? `(no ${by})`,
      ...Object.values(GROUP_COLUMNS).map((show) => show(group, money)),
    ]),
  ])
  const since = sinceOf(flags)
  const notes = [
    groups.some(({ estimated_cost_usd }) => estimated_cost_usd) && '~ includes estimates.',
    groups.some(({ unpriced_requests }) => unpriced_requests) && 'Costs leave out requests that have no price.',
    by === 'day' &&
      since &&
      since.ms !== 'today' &&
      `Only the last ${since.text} are counted, so the first day may be cut short.`,
  ].filter(Boolean)
  return notes.length > 0 ? `${figures}\n\n${notes.join(' ')}` : figures
}

export function statsCommand(program: Command, run: Run): void {
  withFilterFlags(program.command('stats'))
    .description('summarise the call log: calls, failures, speed, tokens and cost')
    .addOption(new Option('--by <grouping>', 'break the figures down by this').choices(GROUPINGS).conflicts('csv'))
    .option('--csv <file>', 'write the requests to a file instead')
    .option('--force', 'with --csv, overwrite the file even if it is not an earlier export')
    .action(async (flags: Flags, command: Command) => {
      await checkFilterFlags(flags, command)
      await run(async ({ app, workspace, output, signal }) => {
        const { by, csv, force } = flags
        const filter = filterOf(flags, workspace)
        if (csv !== undefined) {
          const file = await app.activity.exportCsv({ ...filter, path: csv, force }, signal)
          return output.result(file, () => `Wrote ${counted(file.rows, 'row')} to ${file.path}`)
        }
        const money = moneyFormat(await app.settings.get())
        if (by !== undefined) {
          const groups = await app.activity.groups({ ...filter, by })
          return output.result(groups, () => describeGroups(groups, by, flags, money))
        }
        const overview = await app.activity.overview(filter)
        output.result({ ...overview.totals, rolling: overview.rolling }, () => describe(overview, flags, money))
      })
    })
}
