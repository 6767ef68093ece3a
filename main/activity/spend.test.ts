import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { fixtureName, FIXTURES, openApp } from '#e2e/integration/drills/fixtures.ts'
import { copyOfStore } from '#e2e/integration/drills/support.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { loggedRequests } from '#main/activity/testing/logged-requests.ts'
import type { App } from '#main/app.ts'
import { CSV_HEADER } from '#main/store/call-log/csv.ts'
import { DAY, HOUR } from '#main/store/call-log/spans.ts'
import { STORE_FILE } from '#main/store/store.ts'
import type { ActivityFilter, CallRecord, Totals } from '#shared/activity.ts'
import { BREAKDOWNS, type Grouping, GROUPINGS } from '#shared/spend.ts'
import { aCall, CANCELLED, RATE_LIMITED } from './testing/calls.ts'

const NOW = Date.UTC(2026, 10, 3, 13, 37, 21, 456)
const workspace = 'default'
const ALL = { workspace, period_ms: 3650 * DAY }

beforeEach(() => void vi.useFakeTimers({ now: NOW, toFake: ['Date'] }))
afterEach(() => void vi.useRealTimers().unstubAllEnvs())

function record({ callLog }: App, ...calls: CallRecord[]) {
  for (const call of calls) callLog.record(call)
}

async function costsBy({ activity }: App, by: Grouping) {
  return (await activity.groups({ ...ALL, by })).map(({ key, cost_usd }) => [key, cost_usd])
}

async function csvOf({ activity }: App, filter: ActivityFilter) {
  const { path } = await activity.exportCsv({ ...filter, path: join(scratchFolder(), 'calls.csv') })
  const [header = [], ...lines] = readFileSync(path, 'utf8')
    .trim()
    .split('\r\n')
    .map((line) => line.split(','))
  return lines.map((cells) => Object.fromEntries(header.map((name, nth) => [name, cells[nth] ?? ''])))
}

/** Adds decimal text, so that no rounding of the test's own can hide one in the log. */
function exactSum(amounts: (string | undefined)[]) {
  const nanos = amounts.filter(Boolean).map((amount) => {
    const [whole, fraction = ''] = amount!.split('.')
    return BigInt(whole + fraction.padEnd(9, '0'))
  })
  return nanos.length > 0 ? Number(`${nanos.reduce((a, b) => a + b)}e-9`) : null
}

test('a total says what it leaves out, what is estimated and what caching saved', async () => {
  await using bay = await openTestApp()
  record(
    bay.app,
    aCall([{ cost_usd: 0.1, cost_source: 'user', cache_saving_usd: 0.5 }]),
    aCall([{ ...CANCELLED, cost_usd: 0.2, cost_source: 'user', estimated: true, cache_saving_usd: -0.125 }]),
    aCall([{ model_name: 'relay', cost_usd: 0.4, cost_source: 'list_price' }]),
    aCall([{ model_name: 'local', cost_usd: 0, cost_source: 'local' }]),
    aCall([{ model_name: 'unpriced', estimated: true }]),
  )
  const totals = async (model?: string) => (await bay.app.activity.overview({ ...ALL, model })).totals
  expect(await totals()).toMatchObject({
    cost_usd: 0.7,
    unpriced_requests: 1,
    estimated_cost_usd: 0.6,
    estimated_requests: 2,
    cache_saving_usd: 0.375,
  })
  expect(await totals('local')).toMatchObject({ cost_usd: 0, estimated_cost_usd: 0, cache_saving_usd: null })
  expect(await totals('unpriced')).toMatchObject({ cost_usd: null, unpriced_requests: 1, estimated_cost_usd: null })
})

test('an absurd cost is unknown, and costs no other call its row', async () => {
  await using bay = await openTestApp()
  const absurd = [NaN, Infinity, -Infinity, 1e300].map((usd) => aCall([{ cost_usd: usd, cache_saving_usd: usd }]))
  record(bay.app, ...absurd, aCall([{ cost_usd: -1 }]), aCall([{ cost_usd: 1e-9 }]))
  const { totals } = await bay.app.activity.overview(ALL)
  expect(totals).toMatchObject({ calls: 6, cost_usd: 1e-9, unpriced_requests: 5, cache_saving_usd: null })
})

test('the total, each grouping and each filter equal the sum of their lines in the CSV', async () => {
  await using bay = await openTestApp()
  const { activity } = bay.app
  const request = fc.tuple(
    fc.constantFrom({}, {}, RATE_LIMITED, CANCELLED),
    fc.record({
      started_at: fc.oneof(fc.nat(HOUR), fc.nat(6 * DAY)).map((age) => NOW - age),
      model_name: fc.constantFrom('a', 'b', 'c'),
      provider: fc.constantFrom('one', 'two', null),
      cost_usd: fc.option(
        fc.oneof(fc.nat(200), fc.nat()).map((nanos) => nanos / 1e9),
        { freq: 4 },
      ),
      cost_source: fc.constantFrom('user' as const, 'list_price' as const),
      estimated: fc.boolean(),
      cache_saving_usd: fc.option(fc.integer().map((nanos) => nanos / 1e9)),
    }),
  )
  const call = fc.tuple(fc.array(request, { minLength: 1, maxLength: 3 }), fc.constantFrom('editor', 'agent', null))
  const zone = fc.constantFrom('UTC', 'Asia/Kathmandu', 'America/St_Johns', 'Pacific/Chatham')

  const figuresOf = (lines: Record<string, string>[]): Partial<Totals> => ({
    requests: lines.length,
    cost_usd: exactSum(lines.map((line) => line.cost_usd)),
    unpriced_requests: lines.filter((line) => !line.cost_usd).length,
    estimated_cost_usd: exactSum(
      lines.map(
        (line) =>
          line.cost_usd && (line.estimated === 'true' || line.cost_source === 'list_price' ? line.cost_usd : '0'),
      ),
    ),
    cache_saving_usd: exactSum(lines.map((line) => line.cache_saving_usd)),
  })
  await fc.assert(
    fc.property(
      fc.array(call, { minLength: 20, maxLength: 40 }),
      fc.integer({ min: 1, max: 7 * DAY }),
      zone,
      async (calls, period_ms, timeZone) => {
        vi.stubEnv('TZ', timeZone)
        record(
          bay.app,
          ...calls.map(([requests, token]) =>
            aCall(
              requests.map(([end, own]) => ({ ...end, ...own })),
              { token },
            ),
          ),
        )
        const filter = { workspace, period_ms }
        const lines = await csvOf(bay.app, filter)
        const { totals, breakdowns } = await activity.overview(filter)
        expect(totals).toMatchObject(figuresOf(lines))

        const date = new Intl.DateTimeFormat('en-CA', { timeZone })
        const keyOf: Record<Grouping, (line: Record<string, string>) => unknown> = {
          model: (line) => line.model_name,
          provider: (line) => line.provider || line.endpoint_host,
          token: (line) => line.token || null,
          day: (line) => date.format(new Date(line.call_started_at!)),
        }
        for (const by of GROUPINGS) {
          const groups = await activity.groups({ ...filter, by })
          const expected = Map.groupBy(lines, keyOf[by])
          expect(groups).toHaveLength(expected.size)
          for (const group of groups) expect(group).toMatchObject(figuresOf(expected.get(group.key) ?? []))
          const failures = groups.reduce((sum, { errors }) => sum + (errors.MODEL_RATE_LIMITED ?? 0), 0)
          // A member that was passed over has a failure of its own.
          if (by === 'token' || by === 'day') expect(failures).toBe(totals.failed)
        }
        for (const by of BREAKDOWNS) {
          for (const { key, ...spend } of breakdowns[by].slice(-1))
            expect((await activity.overview({ ...filter, [by]: key })).totals).toMatchObject(spend)
        }
      },
    ),
    { seed: 5, numRuns: 15 },
  )
})

test.each([
  ['a half-hour zone', 'Asia/Kolkata', '2026-10-30', '2026-10-29T18:30Z', 24],
  ['the day that the clocks go back', 'America/New_York', '2026-11-01', '2026-11-01T04:00Z', 25],
  ['a change of half an hour', 'Australia/Lord_Howe', '2026-10-04', '2026-10-03T13:30Z', 23.5],
  ['a day without a midnight', 'America/Santiago', '2026-09-06', '2026-09-06T04:00Z', 23],
])('a day is local, to the millisecond: %s', async (_, zone, date, start, hours) => {
  vi.stubEnv('TZ', zone)
  await using bay = await openTestApp()
  const [from, to] = [Date.parse(start), Date.parse(start) + hours * HOUR]
  record(bay.app, ...[from - 1, from, to - 1, to].map((started_at, nth) => aCall([{ started_at, cost_usd: 2 ** nth }])))
  expect(await costsBy(bay.app, 'day')).toEqual([
    [expect.any(String), 1],
    [date, 6],
    [expect.any(String), 8],
  ])
  vi.setSystemTime(to - 1)
  expect(await bay.app.activity.spendToday()).toMatchObject({ cost_usd: 6 })
  vi.setSystemTime(from)
  expect((await bay.app.activity.overview({ workspace, period_ms: 'today' })).totals).toMatchObject({ cost_usd: 2 })
})

test('spend follows a renamed model and provider, and outlives them', async () => {
  await using bay = await openTestApp()
  const { models, providers, activity } = bay.app
  const { id, provider_id } = await models.create(workspace, {
    name: 'old',
    api_protocol: 'openai_chat_completions',
    base_url: 'http://127.0.0.1:9/v1',
    model: 'm',
    keys: ['test-key'],
  })
  const named = (name: string) => aCall([{ model_id: id, model_name: name, provider_id, provider: name, cost_usd: 1 }])
  record(bay.app, named('old'))
  await models.edit(workspace, { id }, { name: 'new' })
  await providers.edit(workspace, { id: provider_id }, { name: 'new' })
  expect([await costsBy(bay.app, 'model'), await costsBy(bay.app, 'provider')]).toEqual([[['new', 1]], [['new', 1]]])

  record(bay.app, named('new'))
  await models.remove(workspace, { id })
  await providers.remove(workspace, { id: provider_id })
  expect([await costsBy(bay.app, 'model'), await costsBy(bay.app, 'provider')]).toEqual([[['new', 2]], [['new', 2]]])
  expect(await activity.choices(ALL)).toMatchObject({ models: ['new'], providers: ['new'], tokens: [] })
})

test('the calls of the released format stay unpriced, and go by their host', async () => {
  vi.setSystemTime(Date.UTC(2030, 0))
  const app = await openApp(copyOfStore(join(FIXTURES, fixtureName(6), STORE_FILE)))
  const rows = await loggedRequests(app, ALL)
  const [first] = rows
  expect(first).toMatchObject({ provider: null, cost_usd: null, estimated: false })
  expect((await app.activity.overview(ALL)).totals).toMatchObject({ cost_usd: null, unpriced_requests: rows.length })
  expect(await costsBy(app, 'provider')).toContainEqual([first!.endpoint_host, null])

  // This one joins a roll-up that the released version packed.
  record(app, aCall([{ ...first, cost_usd: 0.25 }], { purpose: first!.purpose, token: first!.token }))
  expect((await app.activity.overview(ALL)).totals).toMatchObject({ cost_usd: 0.25, unpriced_requests: rows.length })
  await app.close()
})

test('an export from before there were costs is still replaced without asking', async () => {
  await using bay = await openTestApp()
  const path = join(scratchFolder(), 'calls.csv')
  writeFileSync(path, CSV_HEADER.replace(/(?<=adjusted).*/, ''))
  await bay.app.activity.exportCsv({ ...ALL, path })
  expect(readFileSync(path, 'utf8')).toMatch(
    /,adjusted,cost_usd,cost_source,estimated,cache_saving_usd,provider,reported_model,warnings,/,
  )
})
