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
import { callLogOf } from '#main/store/call-log/file.ts'
import { DAY, HOUR } from '#main/store/call-log/spans.ts'
import { withDatabase } from '#main/store/sqlite.ts'
import { openStore, STORE_FILE } from '#main/store/store.ts'
import { type ActivityFilter, type CallRecord, UNPRICED } from '#shared/activity.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { cpuMs, elapsedMs, interleave, median, type Row, SCALE } from './harness/measure.ts'

const CALLS = 1_000_000 * SCALE
const CALLS_PER_SECOND = 5000
const MODELS = 36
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
]

const below = (limit: number): number => Math.floor(Math.random() * limit)

function randomCall(started_at: number, model = below(MODELS), caller = below(CALLERS.length)): CallRecord {
  const sent = { started_at, model_name: `model-${model}`, request_id: `req_${below(1e15)}` }
  const latency_ms = 200 * 100 ** Math.random()
  const usage = { input_tokens: below(9000), output_tokens: below(900), cache_read_tokens: below(2000) }
  const answered = {
    ...sent,
    ...usage,
    latency_ms,
    ttft_ms: latency_ms * Math.random(),
    provider: null,
    ...UNPRICED,
    provider_response_id: `chatcmpl-${below(1e15)}`,
  }
  const refused = { ...sent, ...RATE_LIMITED }
  return aCall([[refused], [refused, answered]][below(100)] ?? [answered], CALLERS[caller])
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
  for (let nth = 1; nth <= CALLS; nth++) {
    callLog.record(randomCall(start + HOUR / 10 + ((days * DAY - HOUR / 10) * nth) / CALLS))
    if (nth % CALLS_PER_SECOND === 0) await callLog.flush()
  }
  const { totals } = await activity.overview({ workspace, period_ms: (days + 1) * DAY })
  if (totals.calls !== CALLS) throw new Error(`The log counts ${totals.calls} of ${CALLS} calls.`)

  const pages = FILTERS.map((fields) => {
    const filter = { workspace, ...fields }
    const load = (): Promise<unknown> =>
      Promise.all([activity.overview(filter), activity.log(filter), activity.choices(filter)])
    return [JSON.stringify(fields), () => elapsedMs(load)] as const
  })
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const { guard, health, ...byFilter } = await interleave(
    {
      ...Object.fromEntries(pages),
      guard: () => elapsedMs(() => store.calls.run('guardSamples', { now: Date.now() })),
      health: () => elapsedMs(() => activity.health({ workspace })),
    },
    5,
  )
  delay.disable()
  const filtered = Object.entries<number[]>(byFilter).map(([note, times]) => ({ note, measured: median(times) }))
  const slowest = filtered.reduce((a, b) => (a.measured > b.measured ? a : b))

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
    { work: 'Activity page, slowest filter', ...slowest, ...answer },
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
    for (const table of ['call_sources', 'call_requests', 'call_rollups'])
      sqlite.exec(`DELETE FROM main.${table}; INSERT INTO main.${table} SELECT * FROM calls.${table}`)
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
  return [...(await measure(90)), ...(await measure(1))]
}
