import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { rawCallLog, rawStore, refusalOf, scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'
import { openLog } from '#main/log/logger.ts'
import { SettingsService } from '#main/settings/settings.ts'
import { csvCell } from '#main/store/call-log/csv.ts'
import { callLogOf } from '#main/store/call-log/file.ts'
import { DAY, HOUR, MINUTE, SPANS } from '#main/store/call-log/spans.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { deleteWorkspace, insertWorkspace } from '#main/store/tables/workspaces.ts'
import type { CallRecord, LogRow } from '#shared/activity.ts'
import { Activity } from './activity.ts'
import { CallLog, MAX_QUEUED_CALLS } from './call-log.ts'
import { aCall, CANCELLED, RATE_LIMITED } from './testing/calls.ts'

const NOW = Date.UTC(2026, 5, 15, 13, 37, 21, 456)
const ALL = { workspace: 'default', period_ms: 365 * DAY }

beforeEach(() => void vi.useFakeTimers({ now: NOW, toFake: ['Date', 'setInterval', 'clearInterval'] }))
afterEach(() => void vi.useRealTimers())

async function open(calls: CallRecord[] = [], home = scratchFolder()) {
  const { store, changes } = await scratchStore({ home })
  const settings = new SettingsService(store, changes)
  const warn = vi.fn()
  const platform = { version: '0', home, env: {} }
  const callLog = new CallLog({ store, changes, settings, platform, log: { ...openLog(home), warn } })
  onTestFinished(() => callLog.close())
  const activity = new Activity(store, callLog)
  const add = (more: CallRecord[]) => {
    for (const call of more) callLog.record(call)
    return callLog.flush()
  }
  await add(calls)
  const totals = async (filter = {}) => (await activity.overview({ ...ALL, ...filter })).totals
  const rowsIn = (table: string) => rawCallLog(home).prepare(`SELECT count(*) FROM ${table}`).pluck().get()
  return { home, store, changes, settings, callLog, activity, warn, add, totals, rowsIn }
}

test('calls, retries, failures and cancellations are told apart, and unknown usage stays unknown', async () => {
  const { totals } = await open([
    aCall([RATE_LIMITED, { input_tokens: 400, cache_read_tokens: 100, output_tokens: 0 }]),
    aCall([RATE_LIMITED]),
    aCall([CANCELLED], { token: 'editor' }),
  ])
  expect(await totals()).toMatchObject({
    calls: 3,
    failed: 1,
    cancelled: 1,
    requests: 4,
    success_rate: 0.5,
    cached_share: 0.25,
    output_tokens: 0,
    reasoning_tokens: null,
    ttft_p50_ms: null,
    errors: { MODEL_RATE_LIMITED: 1 },
  })
  expect(await totals({ token: 'editor' })).toMatchObject({ calls: 1, success_rate: null, input_tokens: null })
  expect(await totals({ purpose: 'command' })).toMatchObject({ calls: 0 })
})

test('counts are exact to the millisecond at both ends of any period, with or without fine roll-ups', async () => {
  const age = fc.oneof(...[...SPANS, 30 * DAY].map((span) => fc.integer({ min: -span, max: 2 * span })))
  const ages = [
    -1,
    0,
    5 * MINUTE,
    5 * MINUTE + 1,
    HOUR,
    HOUR + 1,
    ...(await fc.sample(age, { seed: 1, numRuns: 1500 })),
  ]
  const calls = ages.map((ms) => aCall([{ started_at: NOW - ms, input_tokens: 3 }]))
  const { activity, add, callLog } = await open(calls.slice(0, 700))
  await callLog.prune()
  await add(calls.slice(700))

  const within = (period: number) => ages.filter((ms) => ms >= 0 && ms <= period).length
  const period = fc.tuple(fc.constantFrom(...ages.filter((ms) => ms > 1)), fc.constantFrom(0, -1))
  await fc.assert(
    fc.property(period, async ([ms, off]) => {
      const { totals, rolling, series, step_ms } = await activity.overview({ ...ALL, period_ms: ms + off })
      expect(totals.calls).toBe(within(ms + off))
      expect(totals.input_tokens).toBe(3 * totals.calls)
      expect(Object.values(rolling).map((window) => window.calls)).toEqual([5, 15, 60].map((n) => within(n * MINUTE)))
      const inStep = (at: number) => within(Math.min(ms + off, NOW - at)) - within(NOW - at - step_ms)
      expect(series.map((step) => step.calls)).toEqual(series.map(({ at }) => inStep(at)))
      expect(series.length).toBeLessThanOrEqual(121)
    }),
    { seed: 2, numRuns: 60 },
  )
})

test('percentiles are within 2% and half a millisecond of the exact ones', async () => {
  const { add, totals } = await open()
  const time = fc.oneof(fc.nat(50), fc.nat(5000), fc.nat(DAY))
  let run = 0
  await fc.assert(
    fc.property(fc.array(time, { minLength: 1, maxLength: 200, size: 'max' }), async (times) => {
      const token = `run-${run++}`
      await add(
        times.map((ms, nth) => aCall([{ started_at: NOW - nth * HOUR, latency_ms: ms, ttft_ms: ms }], { token })),
      )
      const found = await totals({ token })
      for (const percent of [50, 95] as const) {
        const exact = times.toSorted((a, b) => a - b)[Math.ceil((times.length * percent) / 100) - 1] ?? NaN
        for (const estimate of [found[`latency_p${percent}_ms`], found[`ttft_p${percent}_ms`]])
          expect(Math.abs((estimate ?? NaN) - exact)).toBeLessThanOrEqual(0.02 * exact + 0.5)
      }
    }),
    { seed: 3, numRuns: 30 },
  )
})

test('a log larger than one write is counted once', async () => {
  const calls = Array.from({ length: 4500 }, (_, nth) =>
    aCall([{ started_at: NOW - (nth % 90) * DAY, model_name: `m${Math.floor(nth / 90)}` }]),
  )
  const { totals } = await open([...calls, ...Array.from({ length: 1200 }, () => aCall())])
  expect(await totals({ period_ms: 90 * DAY })).toMatchObject({ calls: 5700 })
})

test('the log pages newest first through requests of the same millisecond', async () => {
  const { activity, store } = await open(
    Array.from({ length: 300 }, (_, nth) => aCall([RATE_LIMITED, { model_name: `m${nth % 3}` }])),
  )
  const rows: LogRow[] = []
  let cursor: string | undefined
  do {
    const page = await store.calls.run('page', { ...ALL, cursor, now: NOW })
    rows.push(...page.rows)
    cursor = page.next ?? undefined
  } while (cursor)
  expect(rows.map(({ id }) => id)).toEqual(Array.from({ length: 600 }, (_, nth) => 600 - nth))
  expect(rows.slice(0, 2)).toEqual([
    expect.objectContaining({
      ...aCall([{ model_name: 'm2' }]).requests[0],
      id: 600,
      call_id: '599',
      attempt: 2,
      purpose: 'gateway',
      token: null,
    }),
    expect.objectContaining({ ...RATE_LIMITED, call_id: '599', attempt: 1 }),
  ])
  expect(await activity.choices(ALL)).toMatchObject({ models: ['a', 'm0', 'm1', 'm2'], tokens: [] })
  expect(await refusalOf(() => activity.calls({ ...ALL, cursor: 'x' }))).toMatchObject({ field: 'cursor' })
})

test("a route's member that was passed over has failed at its own host", async () => {
  const { store, activity, totals } = await open([
    aCall([RATE_LIMITED, RATE_LIMITED, { model_name: 'b' }]),
    aCall([{ outcome: 'failed', error_code: 'MODEL_EMPTY_OUTPUT' }, {}], { json: true }),
    aCall([CANCELLED]),
    aCall([RATE_LIMITED], { purpose: 'verification' }),
    aCall([{ started_at: NOW - 15 * MINUTE - 1 }]),
    aCall([{ started_at: NOW - 7 * DAY - 1 }]),
  ])
  const { windows, baselines } = await store.calls.run('guardSamples', { now: NOW })
  expect(windows.toSorted((a, b) => b.calls - a.calls)).toMatchObject([
    {
      endpoint_host: 'a.example',
      calls: 2,
      failed_calls: 1,
      requests: 4,
      rate_limited_requests: 2,
      empty_requests: 1,
      json_calls: 1,
      failed_json_calls: 0,
    },
    { endpoint_host: 'b.example', calls: 1, failed_calls: 0 },
  ])
  expect(baselines).toMatchObject([{ tenant_id: 'default', purpose: 'gateway', calls: 4 }])
  expect((await activity.health(ALL))['id-a']?.slice(22)).toEqual([
    { ok: 0, failed: 0 },
    { ok: 2, failed: 1 },
  ])
  expect(await totals({ purpose: 'gateway' })).toMatchObject({ calls: 5, failed: 0 })
})

test('a locked call log loses nothing up to the bound, and says how much it lost past it', async () => {
  const { home, add, totals, warn } = await open()
  const rival = rawCallLog(home).exec('BEGIN IMMEDIATE')
  await add(Array<CallRecord>(MAX_QUEUED_CALLS + 5).fill(aCall()))
  expect(await totals()).toMatchObject({ calls: 0 })
  rival.exec('COMMIT')
  expect(await totals()).toMatchObject({ calls: MAX_QUEUED_CALLS })
  expect(warn.mock.calls).toEqual([[{ calls: 5 }, expect.any(String)]])
})

test('calls are logged while the store is locked', async () => {
  const { home, add, totals } = await open()
  rawStore(home).exec('BEGIN IMMEDIATE')
  await add([aCall()])
  expect(await totals()).toMatchObject({ calls: 1 })
})

test('the worker thread writes, reads, exports and prunes the same log', async () => {
  const { callLog, settings, activity, add, totals, rowsIn } = await open([aCall()])
  callLog.useWorkerThread()
  await callLog.prune()
  await add([aCall([{ started_at: NOW - 8 * DAY }]), ...Array.from({ length: 2100 }, () => aCall())])
  expect(await totals()).toMatchObject({ calls: 2102 })
  expect(await activity.exportCsv({ ...ALL, path: join(scratchFolder(), 'calls.csv') })).toMatchObject({ rows: 2102 })
  expect(await refusalOf(() => activity.calls({ ...ALL, cursor: 'x' }))).toMatchObject({ field: 'cursor' })
  await settings.update({ retention_days: 7 })
  await callLog.prune()
  callLog.record(aCall())
  await callLog.close()
  expect(rowsIn('call_requests')).toBe(2102)
})

test.each<[string, number, (path: string) => void]>([
  ['missing', 0, (path) => rmSync(path)],
  ['emptied', 1, (path) => truncateSync(path, 0)],
  ['overwritten', 1, (path) => writeFileSync(path, 'some notes\n'.repeat(500))],
  ['scribbled on', 1, (path) => writeFileSync(path, readFileSync(path).fill(7, 3 * 4096))],
])('a call log that is %s makes way for a new one, and is kept', async (_, kept, spoil) => {
  const before = await open([aCall(), aCall()])
  await before.callLog.close()
  await before.store.close()
  spoil(callLogOf(join(before.home, STORE_FILE))!)

  const { home, totals } = await open([aCall()], before.home)
  expect(await totals()).toMatchObject({ calls: 1 })
  const files = readdirSync(home, { recursive: true, encoding: 'utf8' })
  expect(files.filter((name) => /^backups.calls-\w+\.db$/.test(name))).toHaveLength(kept)
})

test('closing waits for the lock and writes what is queued', async () => {
  const { home, callLog, rowsIn } = await open()
  const rival = rawCallLog(home).exec('BEGIN IMMEDIATE')
  callLog.record(aCall())
  setTimeout(() => rival.exec('COMMIT'), 50)
  await callLog.close()
  expect(rowsIn('call_requests')).toBe(1)
})

test('absurd usage is unknown, and costs no other call its row', async () => {
  const { totals } = await open([aCall([{ input_tokens: -1, output_tokens: 1e300, total_tokens: NaN }]), aCall()])
  expect(await totals()).toMatchObject({ calls: 2, input_tokens: null, output_tokens: null, total_tokens: null })
})

test('pruning takes expired calls out of the rows, the figures and the choices', async () => {
  const old = Array.from({ length: 700 }, (_, nth) =>
    aCall([{ started_at: NOW - 8 * DAY - nth * HOUR, model_name: 'old' }]),
  )
  const { settings, callLog, activity, add, totals, rowsIn } = await open()
  await callLog.prune()
  await add([...old, aCall([{ started_at: NOW - 7 * DAY }])])
  await settings.update({ retention_days: 7 })
  await callLog.prune()
  expect([(await totals()).calls, rowsIn('call_requests'), rowsIn('call_rollups')]).toEqual([1, 1, 4])
  expect((await activity.choices(ALL)).models).toEqual(['a'])
})

test('a clock far ahead erases nothing, however many calls are made meanwhile', async () => {
  const { callLog, add, totals } = await open([aCall([{ started_at: NOW - 80 * DAY }]), aCall([{ started_at: NOW }])])
  for (const ahead of [
    ...Array.from({ length: 60 }, (_, hours) => 365 * DAY + hours * HOUR),
    0,
    730 * DAY,
    -900 * DAY,
    400 * DAY,
  ]) {
    vi.setSystemTime(NOW + ahead)
    await add([aCall([{ started_at: Date.now() }], { token: 'meanwhile' })])
    await callLog.prune()
  }
  vi.setSystemTime(NOW)
  expect((await totals()).calls - (await totals({ token: 'meanwhile' })).calls).toBe(2)
})

test.each([1, 14])('after months away, old calls go on the fifth day of use, with uses %i days apart', async (step) => {
  const { callLog, rowsIn } = await open([aCall([{ started_at: NOW }])])
  const left = []
  for (let use = 0; use < 5; use++) {
    vi.setSystemTime(NOW + (200 + use * step) * DAY)
    await callLog.prune()
    left.push(rowsIn('call_requests'))
  }
  expect(left).toEqual([1, 1, 1, 1, 0])
})

test("a deleted workspace's calls go with it, and a new one of its name starts empty", async () => {
  const { store, callLog, add, totals, rowsIn } = await open()
  const call = aCall([{}], { tenant_id: 'team' })
  await store.write((db) => insertWorkspace(db, 'team'))
  await add(Array<CallRecord>(20_001).fill(call))
  expect([(await totals({ workspace: 'team' })).calls, (await totals()).calls]).toEqual([20_001, 0])
  await store.write((db) => deleteWorkspace(db, 'team'))
  await add([call])
  await store.write((db) => insertWorkspace(db, 'team'))
  expect(await totals({ workspace: 'team' })).toMatchObject({ calls: 0 })
  await callLog.prune()
  expect(['call_sources', 'call_requests', 'call_rollups'].map(rowsIn)).toEqual([0, 0, 0])
})

test('other processes hear of calls as activity, once a second, and miss no other write among them', async () => {
  const watcher = await open()
  const writer = await open([], watcher.home)
  const heard: string[] = []
  watcher.store.watch((topic) => heard.push(topic))
  await watcher.store.write((db) => insertWorkspace(db, 'own'))
  for (let tick = 0; tick < 4; tick++) {
    await writer.add([aCall()])
    vi.advanceTimersByTime(250)
  }
  expect(heard.splice(0)).toEqual(['activity'])
  await writer.store.write((db) => insertWorkspace(db, 'foreign'))
  await writer.add([aCall()])
  vi.advanceTimersByTime(2000)
  expect(heard).toEqual(['store', 'activity'])
})

test('the CSV is marked as UTF-8, and is never written into the data folder', async () => {
  const { home, activity } = await open([aCall([{ model_name: '模型, "a"', request_id: '=1+1' }])])
  const path = join(scratchFolder(), 'calls.csv')
  expect(await activity.exportCsv({ ...ALL, path })).toEqual({ path, rows: 1 })
  const [header, line] = readFileSync(path, 'utf8').split('\r\n')
  expect(header).toMatch(/^\uFEFFstarted_at,call_id,/)
  expect(line).toMatch(
    /^2026-06-15T13:37:21.456Z,1,1,gateway,,"模型, ""a""",.*,'=1\+1,,,,false,,,,,2026-.*Z,ok,,,,,1,,$/,
  )
  expect(await refusalOf(() => activity.exportCsv({ ...ALL, path: join(home, STORE_FILE) }))).toMatchObject({
    reason: 'file_in_data_folder',
  })
})

test('no cell starts a formula, whichever separator the spreadsheet splits at', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@＝ \t\r\n,;"a'.split('')) })
  await fc.assert(
    fc.property(text, (value) => {
      for (const cell of csvCell(value).split(/[,;\t\r\n]/)) expect(cell).not.toMatch(/^[\s"]*[=+\-@＝]/)
    }),
    { seed: 4, numRuns: 500 },
  )
  expect(csvCell('gpt-4o')).toBe('gpt-4o')
})
