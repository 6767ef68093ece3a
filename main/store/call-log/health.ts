// The figures by which endpoints are judged: for the guard, and for each model's health by the hour.
import type { Purpose, RequestRecord } from '#shared/activity.ts'
import { blameFor } from '#shared/blame.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { BASELINE_PROTOCOL } from '#shared/health.ts'
import type { CallLogTransaction } from './file.ts'
import type { CallReader } from './reader.ts'
import type { CallSource } from './schema.ts'
import { hasRequests } from './sources.ts'
import { DAY, floorTo, HOUR, MINUTE, type Period, periodUntil } from './spans.ts'
import { Tally } from './tally.ts'

/** Probes, cancellations and callers' errors are left out. A route's member that was passed over counts as a call that failed. */
export interface GuardFigures {
  calls: number
  failed_calls: number
  requests: number
  /** Answered 429. */
  rate_limited_requests: number
  empty_requests: number
  json_calls: number
  failed_json_calls: number
  latency_p95_ms: number | null
  ttft_p95_ms: number | null
}

/** A workspace's Chat Completions traffic of one purpose over 7 days. */
export interface GuardBaseline extends GuardFigures {
  tenant_id: string
  purpose: Purpose
}

/** The last 15 minutes of one workspace, protocol, host and purpose. */
export interface GuardWindow extends GuardBaseline {
  api_protocol: string
  endpoint_host: string
}

export interface GuardSamples {
  windows: GuardWindow[]
  /** The part of `windows` that the last round had not seen. */
  fresh: GuardWindow[]
  baselines: GuardBaseline[]
}

/** The calls of each of the last 24 hours, by model id. The last hour is the one under way. An empty reply counts as failed. */
export type HourlyHealth = Record<string, { ok: number; failed: number }[]>

export interface RecentCalls extends Pick<
  CallSource,
  'tenant_id' | 'model_id' | 'model_name' | 'provider_id' | 'provider'
> {
  /** Newest first, each as this model saw it: one that a route took elsewhere has failed. */
  calls: (Pick<
    RequestRecord,
    'started_at' | 'outcome' | 'error_code' | 'status' | 'reported_model' | 'input_tokens' | 'warnings'
  > & { call_id: string })[]
}

const WINDOW_MS = 15 * MINUTE
const HEALTH_HOURS = 24

/** One look-up, so that an idle process need not read the samples. For up to 15 minutes it may wrongly say false. */
export function isGuardWindowEmpty({ prepare }: CallLogTransaction, now: number): boolean {
  const from = floorTo(now - WINDOW_MS, WINDOW_MS)
  return !prepare(`SELECT 1 FROM call_rollups WHERE span = ${WINDOW_MS} AND at BETWEEN ? AND ?`).get(from, now)
}

/** Times are in milliseconds since 1970. */
export function guardSamples(reader: CallReader, now: number, lastRound = -Infinity): GuardSamples {
  const windowsOf = (length: number): GuardWindow[] =>
    figuresBy(reader, periodUntil(now, length), isTraffic, ({ tenant_id, purpose, api_protocol, endpoint_host }) => ({
      tenant_id,
      purpose,
      api_protocol,
      endpoint_host,
    }))
  // The last round is in the future if the clock has been set back.
  const unseen = lastRound < now ? now - lastRound - 1 : Infinity
  return {
    windows: windowsOf(WINDOW_MS),
    fresh: windowsOf(Math.min(unseen, WINDOW_MS)),
    baselines: figuresBy(reader, periodUntil(now, 7 * DAY), isBaseline, ({ tenant_id, purpose }) => ({
      tenant_id,
      purpose,
    })),
  }
}

export function hourlyHealth(reader: CallReader, now: number): HourlyHealth {
  const health: HourlyHealth = {}
  for (let hour = 0; hour < HEALTH_HOURS; hour++) {
    const from = floorTo(now, HOUR) - (HEALTH_HOURS - 1 - hour) * HOUR
    const tallies: Record<string, Tally> = {}
    const period = { from, to: Math.min(from + HOUR, now + 1) }
    reader.tally(period, (source) => (isTraffic(source) ? (tallies[source.model_id] ??= new Tally()) : undefined))
    for (const [model_id, tally] of Object.entries(tallies)) {
      const calls = endpointCalls(tally)
      if (calls.ok + calls.failed === 0) continue
      const hours = (health[model_id] ??= Array.from({ length: HEALTH_HOURS }, () => ({ ok: 0, failed: 0 })))
      hours[hour] = calls
    }
  }
  return health
}

/** The last calls of each model that has any. Probes, cancellations and callers' errors are left out. */
export function recentCalls(reader: CallReader, period: Period, limit: number): RecentCalls[] {
  const judged = reader.sources.filter((source) => isTraffic(source) && reflectsOnModel(source))
  return [...Map.groupBy(judged, ({ model_id }) => model_id).values()].flatMap((sources) => {
    const rows = reader.endings(period, limit, undefined, sources)
    if (!rows[0]) return []
    const { tenant_id, model_id, model_name, provider_id, provider } = reader.sourceOf(rows[0].source_id)
    const calls = rows.map((row) => {
      const { call_id, started_at, status, reported_model, input_tokens, warnings, ...call } = reader.logRowOf(row)
      const error_code = call.passed_over ?? call.call_error_code
      const outcome = error_code === 'MODEL_EMPTY_OUTPUT' ? 'empty' : call.passed_over ? 'failed' : call.call_outcome
      return { call_id, started_at, outcome, error_code, status, reported_model, input_tokens, warnings } as const
    })
    return { tenant_id, model_id, model_name, provider_id, provider, calls }
  })
}

function reflectsOnModel({ model_error, outcome, error_code }: CallSource): boolean {
  if (model_error) return blameFor(model_error) !== 'caller'
  return outcome !== 'cancelled' && (error_code === null || blameFor(error_code) === 'endpoint')
}

/** Health is judged by real use, not by probes, nor by calls that never reached the endpoint. */
function isTraffic(source: CallSource): boolean {
  return source.purpose !== 'verification' && source.purpose !== 'inspection' && hasRequests(source)
}

function isBaseline(source: CallSource): boolean {
  return isTraffic(source) && source.api_protocol === BASELINE_PROTOCOL && source.request_kind !== 'embeddings'
}

/** Calls as their endpoint saw them: being passed over is a failure, even if another member then answered. */
function endpointCalls(tally: Tally): { ok: number; failed: number } {
  const excused = Object.entries(tally.failures('call').errors).filter(
    ([code]) => blameFor(code as ErrorCode) !== 'endpoint',
  )
  const failed = excused.reduce((rest, [, count]) => rest - count, tally.count('failed'))
  return { ok: tally.count('ok'), failed: failed + tally.count('empty') + tally.count('passed_over') }
}

function figuresBy<Key extends object>(
  reader: CallReader,
  period: Period,
  isWanted: (source: CallSource) => boolean,
  keyOf: (source: CallSource) => Key,
): (Key & GuardFigures)[] {
  const groups = new Map<string, { key: Key; tally: Tally }>()
  const bySource = new Map<CallSource, Tally>()
  const join = (source: CallSource): Tally => {
    const key = keyOf(source)
    const name = JSON.stringify(key)
    const group = groups.get(name) ?? { key, tally: new Tally() }
    groups.set(name, group)
    bySource.set(source, group.tally)
    return group.tally
  }
  reader.tally(period, (source) => (isWanted(source) ? (bySource.get(source) ?? join(source)) : undefined))
  return [...groups.values()]
    .map(({ key, tally }) => ({ ...key, ...figuresOf(tally) }))
    .filter(({ requests }) => requests > 0)
}

function figuresOf(tally: Tally): GuardFigures {
  const { ok, failed } = endpointCalls(tally)
  return {
    calls: ok + failed,
    failed_calls: failed,
    requests: tally.count('requests') - tally.count('cancelled_requests'),
    rate_limited_requests: tally.count('rate_limited_requests'),
    empty_requests: tally.count('empty_requests'),
    json_calls: tally.count('json_calls'),
    failed_json_calls: tally.count('failed_json_calls'),
    latency_p95_ms: tally.percentile('latency', 95),
    ttft_p95_ms: tally.percentile('ttft', 95),
  }
}
