import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, InvalidArgumentError, Option } from 'commander'
import type { ActivityFilter } from '#shared/activity.ts'
import { moneyFormat } from '#shared/money.ts'
import { checkFilterFlags, type FilterFlags, filterOf, noCalls, withFilterFlags } from '../log-filter.ts'
import type { Run, Session } from '../session.ts'

const LIMIT = { usual: 50, most: 10_000 }
const FOLLOW_INTERVAL_MS = 500

interface Flags extends FilterFlags {
  limit: number
  follow?: boolean
}

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > LIMIT.most)
    throw new InvalidArgumentError(`Expected a number from 1 to ${LIMIT.most}. For more, use \`stats --csv\`.`)
  return Number(text)
}

async function list({ app, output, workspace }: Session, flags: Flags): Promise<void> {
  const { describeCalls } = await import('../describe-calls.ts')
  const { rows, next } = await app.activity.calls({ ...filterOf(flags, workspace), limit: flags.limit })
  const money = moneyFormat(await app.settings.get())
  output.result(rows, () => (rows.length > 0 ? describeCalls(rows, money) : noCalls(flags)))
  if (next) output.remark(`These are the newest ${flags.limit}. Use --limit for more.`)
}

/** Prints the latest calls, oldest first, and then each new one, until the command is stopped. */
async function follow({ app, output, signal }: Session, filter: ActivityFilter, limit: number): Promise<void> {
  const { callLine } = await import('../describe-calls.ts')
  const money = moneyFormat(await app.settings.get())
  const latest = await app.activity.calls({ ...filter, limit })
  let news = { rows: latest.rows.toReversed(), mark: latest.mark }
  output.remark('Waiting for calls. Press Ctrl+C to stop.')
  for (;;) {
    for (const call of news.rows) output.result(call, () => callLine(call, money))
    await sleep(FOLLOW_INTERVAL_MS, undefined, { signal }).catch(() => undefined)
    if (signal.aborted) return
    news = await app.activity.callsAfter({ ...filter, mark: news.mark })
  }
}

async function show({ app, output, workspace }: Session, call_id: string): Promise<void> {
  const { describeCall } = await import('../describe-calls.ts')
  const { describeCapture } = await import('../describe-capture.ts')
  const call = await app.activity.call({ workspace, call_id })
  const money = moneyFormat(await app.settings.get())
  const capture = await (await app.capture()).read(workspace, call.call_id)
  output.result({ ...call, capture }, () =>
    [describeCall(call, money), ...(capture ? [describeCapture(capture)] : [])].join('\n\n'),
  )
}

export function callsCommand(program: Command, run: Run): void {
  const calls = withFilterFlags(program.command('calls'))
    .description('list calls, newest first, or show the details of one')
    .option('--limit <count>', 'how many to list', parseLimit, LIMIT.usual)
    .addOption(new Option('-f, --follow', 'keep printing calls as they end, from any process').conflicts('to'))
    .action(async (flags: Flags, command: Command) => {
      await checkFilterFlags(flags, command)
      await run((session) =>
        flags.follow ? follow(session, filterOf(flags, session.workspace), flags.limit) : list(session, flags),
      )
    })
  calls
    .command('show <id>')
    .description('show a call in detail: the models tried, automatic fixes, the endpoint’s errors and the cost')
    .action((id: string) => run((session) => show(session, id)))
}
