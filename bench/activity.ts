import { once } from 'node:events'
import { copyFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { Worker } from 'node:worker_threads'
import { fixtureName, FIXTURES } from '#e2e/integration/drills/fixtures.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { Activity } from '#main/activity/activity.ts'
import { CallLog } from '#main/activity/call-log.ts'
import { aCall, RATE_LIMITED } from '#main/activity/testing/calls.ts'
import { Changes } from '#main/events/changes.ts'
import { openLog } from '#main/log/logger.ts'
import { SettingsService } from '#main/settings/settings.ts'
import { newCallId } from '#main/store/call-log/call-id.ts'
import { callLogOf } from '#main/store/call-log/file.ts'
import { DAY, HOUR } from '#main/store/call-log/spans.ts'
import { withDatabase } from '#main/store/sqlite.ts'
import { openStore, STORE_FILE } from '#main/store/store.ts'
import type { ActivityFilter, CallRecord } from '#shared/activity.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { GROUPINGS } from '#shared/spend.ts'
import { cpuMs, elapsedMs, interleave, median, type Row, SCALE } from './harness/measure.ts'

const CALLS = 1_000_000 * SCALE
const CALLS_PER_SECOND = 5000
const MODELS = 36
const ROUTED_MODELS = 6
const PROVIDERS = 6
/** The dearest zone to sum by day: its midnight is as far as can be from the edges of the longer roll-ups. */
const TIME_ZONE = 'Asia/Kathmandu'
const CALLERS: Partial<CallRecord>[] = [
  { token: 'editor' },
  { token: 'agent' },
  { purpose: 'playground' },
  { purpose: 'command' },
]
const FILTERS: Omit<ActivityFilter, 'workspace'>[] = [
  ...[HOUR, DAY, 7 * DAY, 30 * DAY, 90 * DAY].map((period_ms) => ({ period_ms })),
  { period_ms: 90 * DAY, purpose: 'gateway' },
  { period_ms: 90 * DAY, model: 'model-7', token: 'agent' },
  { period_ms: 90 * DAY, outcome: 'ok' },
  { period_ms: 90 * DAY, outcome: 'failed' },
  { period_ms: 90 * DAY, outcome: 'failed', provider: 'provider-1' },
  { period_ms: 90 * DAY, route: 'main' },
  { period_ms: 90 * DAY, route: null },
  // Edges that no roll-up shares.
  { period_ms: 90 * DAY, from: Date.now() - 40 * DAY - 1, to: Date.now() - HOUR - 1 },
]
/** One call among them all ends so. */
const RARE = { outcome: 'failed', error_code: 'MODEL_INVALID_JSON' } as const

const below = (limit: number): number => Math.floor(Math.random() * limit)

function randomCall(time: number, model = below(MODELS), caller = below(CALLERS.length)): CallRecord {
  const started_at = Math.floor(time)
  const provider = `provider-${model % PROVIDERS}`
  const sent = {
    started_at,
    model_name: `model-${model}`,
    provider,
    provider_id: provider,
    request_id: `req_${below(1e15)}`,
  }
  const latency_ms = 200 * 100 ** Math.random()
  const usage = { input_tokens: below(9000), output_tokens: below(900), cache_read_tokens: below(2000) }
  const answered = {
    ...sent,
    ...usage,
    latency_ms,
    ttft_ms: latency_ms * Math.random(),
    cost_usd: below(5e7) / 1e9,
    cost_source: model % 4 === 0 ? ('list_price' as const) : ('catalogue' as const),
    cache_saving_usd: below(5e6) / 1e9,
    provider_response_id: `chatcmpl-${below(1e15)}`,
  }
  const refused = { ...sent, ...RATE_LIMITED }
  const elsewhere = { ...refused, model_name: 'first-member', provider: 'provider-0', provider_id: 'provider-0' }
  const route = model < ROUTED_MODELS ? 'main' : null
  const requests = [[refused], [refused, answered], route && [elsewhere, answered]][below(100)] ?? [answered]
  const call = {
    call_id: newCallId(started_at),
    started_at,
    asked_for: route ?? sent.model_name,
    route,
    route_id: route,
  }
  return aCall(requests, { ...call, ...CALLERS[caller] })
}

function slowestOf(timesByName: Record<string, number[]>): { note: string; measured: number } {
  return Object.entries(timesByName)
    .map(([note, times]) => ({ note, measured: median(times) }))
    .reduce((a, b) => (a.measured > b.measured ? a : b))
}

async function measure(days: number): Promise<Row[]> {
  await using scratch = await makeScratch()
  const { home, env } = scratch
  const [log, changes, platform] = [openLog(home), new Changes(), { version: '0.0.0', home, env }]
  const store = await openStore(home, log)
  const callLog = new CallLog({ store, changes, log, platform, settings: new SettingsService(store, changes) })
  const activity = new Activity(store, callLog)

  callLog.useWorkerThread()
  await callLog.prune()
  const start = Date.now() - days * DAY
  const rare = { ...randomCall(start + HOUR / 10), ...RARE }
  callLog.record(rare)
  for (let nth = 2; nth <= CALLS; nth++) {
    callLog.record(randomCall(start + HOUR / 10 + ((days * DAY - HOUR / 10) * nth) / CALLS))
    if (nth % CALLS_PER_SECOND === 0) await callLog.flush()
  }
  const { totals } = await activity.overview({ workspace, period_ms: (days + 1) * DAY })
  if (totals.calls !== CALLS) throw new Error(`The log counts ${totals.calls} of ${CALLS} calls.`)

  const onlyRare = { period_ms: 91 * DAY, error_code: RARE.error_code }
  const { rows: found } = await activity.calls({ workspace, ...onlyRare })
  if (found.length !== 1) throw new Error(`The filter finds ${found.length} calls instead of 1.`)

  const pages = [...FILTERS, onlyRare].map((fields) => {
    const filter = { workspace, ...fields }
    const load = (): Promise<unknown> =>
      Promise.all([activity.overview(filter), activity.calls(filter), activity.choices(filter)])
    return [JSON.stringify(fields), () => elapsedMs(load)] as const
  })
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const { guard, health, recent, byId, ...times } = await interleave(
    {
      ...Object.fromEntries(pages),
      guard: () => elapsedMs(() => store.calls.run('guardSamples', { now: Date.now() })),
      recent: () => elapsedMs(() => store.calls.run('recentCalls', { now: Date.now(), period_ms: 7 * DAY, limit: 30 })),
      byId: () => elapsedMs(() => activity.call({ workspace, call_id: rare.call_id ?? '' })),
      health: () => elapsedMs(() => activity.health({ workspace })),
    },
    5,
  )
  delay.disable()
  const byFilter: Record<string, number[]> = times
  const groupings = GROUPINGS.map(
    (by) => [`by ${by}`, () => elapsedMs(() => activity.groups({ workspace, period_ms: 90 * DAY, by }))] as const,
  )
  const byGrouping = await interleave(Object.fromEntries(groupings), 5)

  const writes: number[] = []
  for (let second = 0; second < 9; second++) {
    const calls = Array.from({ length: CALLS_PER_SECOND }, (_, nth) => randomCall(Date.now(), nth % 4, 0))
    const ms = await cpuMs(1, () => {
      for (const call of calls) callLog.record(call)
      return callLog.flush()
    })
    writes.push((1000 * ms) / CALLS_PER_SECOND)
  }
  await callLog.close()
  await store.close()

  const answer = { target: 200 * SCALE, unit: 'ms' }
  const rows: Row[] = [
    { work: 'Activity page, slowest filter', ...slowestOf(byFilter), ...answer },
    { work: 'Activity page, one failure', measured: median(byFilter[JSON.stringify(onlyRare)] ?? []), ...answer },
    { work: 'A call by its id', measured: median(byId), ...answer },
    { work: 'Recent calls of all models', measured: median(recent), ...answer },
    { work: 'Cost, slowest grouping', ...slowestOf(byGrouping), ...answer },
    { work: "Guard's samples", measured: median(guard), ...answer },
    { work: 'Health of all models', measured: median(health), ...answer },
    { work: 'Longest stall meanwhile', measured: delay.max / 1e6, target: 50, unit: 'ms' },
    { work: 'CPU to log a call, all threads', measured: median(writes), target: 10, unit: 'µs' },
    await measureMigration(home),
  ]
  return rows.map((row) => ({ ...row, work: `${row.work} (${CALLS.toLocaleString('en')} calls, ${days} d)` }))
}

/** Gives the calls to the released format's fixture, and upgrades it while another thread keeps trying the lock. */
async function measureMigration(filled: string): Promise<Row> {
  await using scratch = await makeScratch()
  const path = join(scratch.home, STORE_FILE)
  await copyFile(join(FIXTURES, fixtureName(6), STORE_FILE), path)
  withDatabase(path, (sqlite) => {
    sqlite.prepare('ATTACH ? AS calls').run(callLogOf(join(filled, STORE_FILE)))
    const namesIn = sqlite.prepare<string[], string>('SELECT name FROM pragma_table_info(?, ?)').pluck()
    for (const table of ['call_sources', 'call_requests', 'call_rollups']) {
      const columns = namesIn.all(table, 'calls').slice(0, namesIn.all(table, 'main').length)
      sqlite.exec(`DELETE FROM main.${table}; INSERT INTO main.${table} SELECT ${columns.join()} FROM calls.${table}`)
    }
    sqlite.exec("UPDATE main.call_requests SET ending = 'passed_over' WHERE ending = 'provider_passed_over'")
  })
  const megabytes = async (): Promise<string> => `${((await stat(path)).size / 1e6).toFixed(1)} MB`
  const before = await megabytes()

  const rival = new Worker(new URL('harness/lock-watcher.ts', import.meta.url), { workerData: path })
  await once(rival, 'message')
  const ms = await elapsedMs(async () => (await openStore(scratch.home, openLog(scratch.home))).close())
  rival.postMessage('stop')
  const [{ longestMs, totalMs }] = (await once(rival, 'message')) as [{ longestMs: number; totalMs: number }]
  const note = `${Math.round(longestMs)} ms at a stretch; ${before} to ${await megabytes()} in ${Math.round(ms)} ms`
  return { work: 'Write lock in the upgrade from format 6', measured: totalMs, target: 1000, unit: 'ms', note }
}

export default async function activityBenchmark(): Promise<Row[]> {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone
  process.env.TZ = TIME_ZONE
  try {
    return [...(await measure(90)), ...(await measure(1))]
  } finally {
    process.env.TZ = zone
  }
}
