// The flags that choose calls from the log. `stats` and `calls` share them, so that they agree.
import { type Command, InvalidArgumentError, Option } from 'commander'
import { protocolOf } from '#main/protocols/table.ts'
import type { ActivityFilter, Outcome, Purpose } from '#shared/activity.ts'
import { ERROR_CODES } from '#shared/error-codes.ts'
import { durationMs, parseProtocol } from './arguments.ts'

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?(?:Z|[+-]\d\d:\d\d)?))?$/

interface Since {
  text: string
  ms: ActivityFilter['period_ms']
}

export interface FilterFlags {
  since?: Since
  from?: number
  to?: number
  failed?: boolean
  outcome?: Outcome
  code?: string
  model?: string
  route?: string
  provider?: string
  protocol?: string
  purpose?: Purpose
  token?: string
}

const DEFAULT_SINCE = parseSince('24h')

function parseSince(text: string): Since {
  const ms = text === 'today' ? text : durationMs(text)
  if (!ms) throw new InvalidArgumentError('Expected a time such as 30s, 15m, 1h or 7d, or today.')
  return { text, ms }
}

/** In local time, unless it names a zone. */
function parseTime(text: string): number {
  const [, day = '', clock = '00:00'] = TIME.exec(text) ?? []
  const time = Date.parse(`${day}T${clock}`)
  // `Date` would take February 30 for a day in March.
  if (!(time >= 0) || !new Date(day).toISOString().startsWith(day))
    throw new InvalidArgumentError('Expected a time such as 2026-06-15 or 2026-06-15T14:30.')
  return time
}

function parseCode(text: string): string {
  const code = text.toUpperCase()
  if (!Object.hasOwn(ERROR_CODES, code))
    throw new InvalidArgumentError('Expected an error code such as MODEL_RATE_LIMITED.')
  return code
}

export function withFilterFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--since <time>', 'how far back to look, such as 15m, 1h, 7d or today (default: 24h)')
        .argParser(parseSince)
        .conflicts(['from', 'to']),
    )
    .option('--from <time>', 'only calls from this time on, such as 2026-06-15T14:30', parseTime)
    .option('--to <time>', 'only calls before this time', parseTime)
    .addOption(new Option('--failed', 'only calls that failed or got an empty reply').conflicts('outcome'))
    .option('--outcome <outcome>', 'only calls with this outcome: ok, failed, cancelled or empty')
    .option('--code <code>', 'only calls that ended with this error code', parseCode)
    .option('-m, --model <name>', 'only calls to this model, even if it has been deleted')
    .option('--route <name>', 'only calls through this route')
    .option('--provider <name>', 'only calls to this provider, even if it has been deleted')
    .option('--protocol <id>', 'only calls that used this protocol', parseProtocol)
    .option('--purpose <purpose>', 'only calls with this purpose, such as gateway or command')
    .option('--token <name>', 'only calls made with this access token')
}

/** Ends the command if the flags make no sense. */
export async function checkFilterFlags({ purpose, outcome, from, to }: FilterFlags, command: Command): Promise<void> {
  // Imported late, because loading oRPC would slow down every other command.
  const { OUTCOMES, PURPOSES } = await import('#shared/activity.ts')
  if (purpose !== undefined && !PURPOSES.includes(purpose))
    command.error(`error: --purpose must be one of ${PURPOSES.join(', ')}.`)
  if (outcome !== undefined && !OUTCOMES.includes(outcome))
    command.error(`error: --outcome must be one of ${OUTCOMES.join(', ')}.`)
  if (from !== undefined && to !== undefined && from >= to) command.error('error: --from must be before --to.')
}

export function filterOf(flags: FilterFlags, workspace: string): ActivityFilter {
  const { from, to, failed, outcome, code, model, route, provider, protocol, purpose, token } = flags
  return {
    workspace,
    period_ms: sinceOf(flags)?.ms ?? Number.MAX_SAFE_INTEGER,
    unanswered: failed,
    error_code: code,
    api_protocol: protocol === undefined ? undefined : protocolOf(protocol).id,
    from,
    to,
    outcome,
    model,
    route,
    provider,
    purpose,
    token,
  }
}

/** Undefined where `--from` or `--to` gives the period. */
export function sinceOf({ since = DEFAULT_SINCE, from, to }: FilterFlags): Since | undefined {
  return from === undefined && to === undefined ? since : undefined
}

export function noCalls(flags: FilterFlags): string {
  const { failed, outcome, code, model, route, provider, protocol, purpose, token } = flags
  const isNarrowed = [failed, outcome, code, model, route, provider, protocol, purpose, token].some(Boolean)
  const since = sinceOf(flags)?.text
  const period = since === undefined ? 'in that time' : since === 'today' ? since : `in the last ${since}`
  return `No ${isNarrowed ? 'such ' : ''}calls ${period}.`
}
