// Describes logged calls. Much of the text comes from callers and endpoints, so it must not be able to forge a line.
import type { CallDetail, CallSummary } from '#shared/activity.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Usage } from '#shared/neutral.ts'
import { isEstimate } from '#shared/spend.ts'
import { table } from './table.ts'
import { plainLine, plainText } from './terminal-text.ts'
import { counted } from './words.ts'

type Money = (usd: number) => string
type Request = CallDetail['requests'][number]
type Call = CallSummary | CallDetail
type Fact = [label: string, value: string | false | null]

const LONGEST_NAME_IN_LIST = 40
const INDENT = '   '

/** Swedish dates read as 2026-06-15 14:30:00. */
const localTime = (time: number): string => new Date(time).toLocaleString('sv')
const duration = (ms: number): string => `${ms.toLocaleString('en')} ms`
const joined = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join(', ')

function amount(usd: number | null, estimated: boolean, money: Money): string | null {
  return usd === null ? null : `${estimated ? '~' : ''}${money(usd)}`
}

function tokens({ input_tokens, output_tokens, cache_read_tokens }: Usage): string {
  const part = (count: number | null, what: string): string | false =>
    count !== null && `${count.toLocaleString('en')} ${what}`
  return joined(part(input_tokens, 'in'), part(cache_read_tokens || null, 'of them cached'), part(output_tokens, 'out'))
}

function target({ route, model_name, asked_for }: Call): string {
  if (route !== null || model_name !== null) return [route, model_name].filter(Boolean).join(' → ')
  if (asked_for === null) return '-'
  return `"${asked_for.length > LONGEST_NAME_IN_LIST ? `${asked_for.slice(0, LONGEST_NAME_IN_LIST)}…` : asked_for}"`
}

function note({ error_code, passed_over, failed_requests, outcome, repeats, warnings }: Call): string {
  return joined(
    outcome !== 'cancelled' && error_code,
    ...passed_over.map((member) => `failed over from ${member.model_name} (${member.error_code})`),
    outcome === 'ok' &&
      passed_over.length === 0 &&
      failed_requests > 0 &&
      `after ${counted(failed_requests, 'failed request')}`,
    repeats > 1 && counted(repeats, 'time'),
    warnings === 'prompt_cut' && 'the prompt was cut',
  )
}

function cellsOf(call: CallSummary, money: Money): string[] {
  return [
    localTime(call.started_at),
    call.call_id,
    call.outcome,
    target(call),
    call.token ?? `(${call.purpose})`,
    call.duration_ms === null ? '-' : duration(call.duration_ms),
    amount(call.cost_usd, call.estimated, money) ?? '-',
    note(call),
  ]
}

export function describeCalls(calls: CallSummary[], money: Money): string {
  const head = ['TIME', 'ID', 'OUTCOME', 'MODEL', 'CALLER', 'TOOK', 'COST', 'NOTE']
  return `${table([head, ...calls.map((call) => cellsOf(call, money))])}\n\nFor the details of a call, run \`modelbay calls show ID\`.`
}

export function callLine(call: CallSummary, money: Money): string {
  return table([cellsOf(call, money)])
}

export function describeCall(call: CallDetail, money: Money): string {
  const summary = facts([
    ['Call', call.call_id],
    ['Time', localTime(call.started_at)],
    ['Outcome', joined(call.outcome, note(call))],
    ['Caller', call.token === null ? call.purpose : `the access token ${call.token}`],
    ['Asked for', call.asked_for],
    ['Route', call.route],
    ['Model', call.model_name],
    ['Took', call.duration_ms !== null && duration(call.duration_ms)],
    ['Tokens', tokens(call)],
    ['Cost', call.requests.length > 0 && (amount(call.cost_usd, call.estimated, money) ?? 'unknown')],
  ])
  const requests = call.requests.map((request, index) => describeRequest(request, index + 1, call, money))
  const sent = requests.length > 0 ? requests : ['Nothing was sent to an endpoint.']
  return [summary, diagnosis(call), ...sent].filter(Boolean).join('\n\n')
}

function diagnosis({ problem, error_code, outcome }: CallDetail): string | undefined {
  const error = problem ?? (error_code && new ModelbayError(error_code).toJSON())
  if (!error || outcome === 'cancelled') return undefined
  return [error.message, error.field && `Field: ${error.field}`, error.hint]
    .flatMap((line) => (line ? plainLine(line) : []))
    .join('\n')
}

function describeRequest(request: Request, number: number, call: CallDetail, money: Money): string {
  const { model_name, provider, endpoint_host, key_position, status, error_code, ttft_ms, endpoint_said } = request
  const outcome = joined(request.outcome, status !== null && `HTTP ${status}`, error_code)
  const details = facts([
    [
      'Sent to',
      joined(provider !== endpoint_host && provider, endpoint_host, key_position !== null && `key ${key_position}`),
    ],
    ['Sent', number > 1 && `${duration(request.started_at - call.started_at)} into the call`],
    ['Took', joined(duration(request.latency_ms), ttft_ms !== null && `first token after ${duration(ttft_ms)}`)],
    ['Automatic fixes', request.mends],
    ['Adjusted', request.adjusted],
    ['Tokens', tokens(request)],
    ['Cost', amount(request.cost_usd, isEstimate(request), money)],
    ['Stopped', request.stop_reason],
    ['Answered as', request.reported_model],
    ['Request id', request.request_id],
  ])
  const said = endpoint_said ? `\nThe endpoint said:\n${plainText(endpoint_said).replaceAll(/^/gm, '> ')}` : ''
  return `${number}. ${plainLine(model_name)}: ${outcome}\n${`${details}${said}`.replaceAll(/^/gm, INDENT)}`
}

/** A table of the facts that have a value. */
function facts(all: Fact[]): string {
  return table(all.flatMap(([label, value]) => (value ? [[label, value]] : [])))
}
