import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import Sqlite from 'better-sqlite3'
import { makeScratch } from '#e2e/support/scratch.ts'
import { Activity } from '#main/activity/activity.ts'
import { CallLog } from '#main/activity/call-log.ts'
import { aCall, RATE_LIMITED } from '#main/activity/testing/calls.ts'
import { Changes } from '#main/events/changes.ts'
import { openLog } from '#main/log/logger.ts'
import { SettingsService } from '#main/settings/settings.ts'
import { guardSamples } from '#main/store/call-log/samples.ts'
import { DAY, HOUR } from '#main/store/call-log/spans.ts'
import { connect } from '#main/store/connect.ts'
import { openStore, STORE_FILE } from '#main/store/store.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import type { ActivityFilter, CallRecord } from '#shared/activity.ts'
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
    provider_response_id: `chatcmpl-${below(1e15)}`,
  }
  const refused = { ...sent, ...RATE_LIMITED }
  return aCall([[refused], [refused, answered]][below(100)] ?? [answered], CALLERS[caller])
}

async function measure(days: number): Promise<Row[]> {
  await using scratch = await makeScratch()
  const { home, env } = scratch
  const [log, changes] = [openLog(home), new Changes()]
  const store = await openStore(home, log)
  const callLog = new CallLog({ store, changes, log, settings: new SettingsService(store, changes) })
  const activity = new Activity({ store, callLog, platform: { version: '0.0.0', home, env } })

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
      guard: () => elapsedMs(() => guardSamples(store, Date.now())),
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
    { work: 'CPU to log a call', measured: median(writes), target: 10, unit: 'µs' },
    await measureMigration(home),
  ]
  return rows.map((row) => ({ ...row, work: `${row.work} (${CALLS.toLocaleString('en')} calls, ${days} d)` }))
}

/** The backup runs while another connection keeps taking the write lock, and the migration is all that follows it. */
async function measureMigration(home: string): Promise<Row> {
  const path = join(home, STORE_FILE)
  const next = { version: MIGRATIONS.length + 1, name: 'next', up: 'ALTER TABLE call_requests ADD COLUMN next TEXT' }
  const rival = new Sqlite(path, { timeout: 0 })
  const log = openLog(home)
  let [reports, lockedMs] = [0, 0]
  const onProgress = (): void => {
    rival.exec('BEGIN IMMEDIATE; COMMIT')
    reports++
  }
  const info = (...[fields]: unknown[]): void => void (lockedMs = (fields as { duration_ms: number }).duration_ms)
  const ms = await elapsedMs(async () =>
    (await connect(path, [...MIGRATIONS, next], { ...log, info }, { onProgress })).close(),
  )
  rival.close()
  const megabytes = Math.round((await stat(path)).size / 1e6)
  const note = `${megabytes} MB in ${Math.round(ms)} ms, with ${reports} reports of progress`
  return { work: 'Write lock in a backup and migration', measured: lockedMs, target: 1000 * SCALE, unit: 'ms', note }
}

export default async function activityBenchmark(): Promise<Row[]> {
  return [...(await measure(90)), ...(await measure(1))]
}
