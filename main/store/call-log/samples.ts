import type { Purpose } from '#shared/activity.ts'
import { blameFor } from '#shared/blame.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { BASELINE_PROTOCOL } from '#shared/health.ts'
import type { CallSource } from './schema.ts'
import { CallScan } from './scan.ts'
import { listSources } from './sources.ts'
import { DAY, MINUTE, type Period, periodUntil } from './spans.ts'
import { Tally } from './tally.ts'
import type { Store } from '../store.ts'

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

const WINDOW_MS = 15 * MINUTE

/** Times are in milliseconds since 1970. */
export async function guardSamples(store: Store, now: number, lastRound = -Infinity): Promise<GuardSamples> {
  const sources = (await store.read((db) => listSources(db, {}))).filter(isTraffic)
  const chat = sources.filter(
    ({ api_protocol, request_kind }) => api_protocol === BASELINE_PROTOCOL && request_kind !== 'embeddings',
  )
  const baselineKey = ({ tenant_id, purpose }: CallSource): Omit<GuardBaseline, keyof GuardFigures> => ({
    tenant_id,
    purpose,
  })
  const windowsOf = (length: number): Promise<GuardWindow[]> =>
    figuresBy(store, sources, periodUntil(now, length), (source) => ({
      ...baselineKey(source),
      api_protocol: source.api_protocol,
      endpoint_host: source.endpoint_host,
    }))
  // The last round lies ahead where the clock has been set back.
  const unseen = lastRound < now ? now - lastRound - 1 : Infinity
  return {
    windows: await windowsOf(WINDOW_MS),
    fresh: await windowsOf(Math.min(unseen, WINDOW_MS)),
    baselines: await figuresBy(store, chat, periodUntil(now, 7 * DAY), baselineKey),
  }
}

/** Health is judged by real use, not by probes. */
export function isTraffic({ purpose }: CallSource): boolean {
  return purpose !== 'verification'
}

/** Calls as their endpoint saw them: being passed over is a failure, even if another member then answered. */
export function endpointCalls(tally: Tally): { ok: number; failed: number } {
  const excused = Object.entries(tally.errors).filter(([code]) => blameFor(code as ErrorCode) !== 'endpoint')
  const failed = excused.reduce((rest, [, count]) => rest - count, tally.count('failed'))
  return { ok: tally.count('ok'), failed: failed + tally.count('passed_over') }
}

async function figuresBy<Key extends object>(
  store: Store,
  sources: CallSource[],
  period: Period,
  keyOf: (source: CallSource) => Key,
): Promise<(Key & GuardFigures)[]> {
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
  await new CallScan(store, sources).tally(period, (source) => bySource.get(source) ?? join(source))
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
