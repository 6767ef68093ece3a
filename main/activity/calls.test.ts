import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fixtureName, FIXTURES } from '#e2e/integration/drills/fixtures.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { rawCallLog, rawStore, refusalOf, scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { newCallId } from '#main/store/call-log/call-id.ts'
import { DAY, HOUR, MINUTE } from '#main/store/call-log/spans.ts'
import { Tally } from '#main/store/call-log/tally.ts'
import { withDatabase } from '#main/store/sqlite.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { insertWorkspace } from '#main/store/tables/workspaces.ts'
import { OUTCOMES } from '#shared/activity.ts'
import { BREAKDOWNS } from '#shared/spend.ts'
import { aCall, CANCELLED, RATE_LIMITED } from './testing/calls.ts'

const workspace = 'default'
const ALL = { workspace, period_ms: 30 * DAY }
const DOWN = { outcome: 'failed', error_code: 'MODEL_TIMEOUT', status: 504 }
const EMPTY = { outcome: 'empty', error_code: 'MODEL_EMPTY_OUTPUT' }
const UNKNOWN_NAME = { outcome: 'failed', error_code: 'MODEL_CONFIG_NOT_FOUND' }
const INVALID_JSON = { json: true, outcome: 'failed', error_code: 'MODEL_INVALID_JSON' }
const PROVIDER_OF = { a: 'p', b: 'p', c: 'q' }

const sum = (items, figure) => items.reduce((total, item) => total + (figure(item) ?? 0), 0)
const to = (model_name, fields = {}) => ({
  model_name,
  provider: PROVIDER_OF[model_name],
  provider_id: PROVIDER_OF[model_name],
  ...fields,
})
const through = (route) => ({ route, route_id: route && `id-${route}` })

function identified(requests, fields = {}, started_at = Date.now() - MINUTE) {
  const sent = requests.map((request, nth) => ({ started_at: started_at + nth * 4000, ...request }))
  return aCall(sent, { call_id: newCallId(started_at), started_at, ...fields })
}

async function csvOf(activity, filter) {
  const path = join(scratchFolder(), 'calls.csv')
  await activity.exportCsv({ ...filter, path })
  const [header, ...lines] = readFileSync(path, 'utf8')
    .slice(1)
    .trimEnd()
    .split('\r\n')
    .map((line) => line.split(','))
  return lines.map((cells) => Object.fromEntries(header.map((name, nth) => [name, cells[nth]])))
}

/** How a call looks under a filter, worked out from the call alone. Undefined if the filter leaves it out. */
function seenAs(call, filter) {
  const isOwn = ({ model_name, provider }) =>
    filter.model ? model_name === filter.model : !filter.provider || provider === filter.provider
  const last = call.requests.findLast(isOwn)
  if ((filter.model || filter.provider) && !last) return undefined
  const { outcome, error_code } = last === call.requests.at(-1) ? call : { ...last, outcome: 'failed' }
  const facts = {
    outcome,
    error_code,
    route: call.route,
    token: call.token,
    provider: last?.provider,
    unanswered: outcome === 'failed' || outcome === 'empty',
  }
  const isWanted = Object.keys(facts).every((name) => filter[name] === undefined || filter[name] === facts[name])
  const isInTime = call.started_at >= (filter.from ?? 0) && call.started_at < (filter.to ?? Infinity)
  return isWanted && isInTime ? { ...call, outcome, error_code, requests: call.requests.filter(isOwn) } : undefined
}

test('tiles, charts, breakdowns, the log, stats and the CSV agree under every filter', async () => {
  await using bay = await openTestApp()
  const { activity, callLog } = bay.app
  const now = Date.now()
  const time = fc.oneof(fc.nat(2 * MINUTE), fc.nat(2 * HOUR), fc.nat(9 * DAY)).map((age) => now - MINUTE - age)
  const failure = fc.constantFrom(RATE_LIMITED, DOWN)
  const token = fc.constantFrom('editor', 'agent', null)
  const sent = fc
    .record({
      members: fc.shuffledSubarray(['a', 'b', 'c'], { minLength: 1 }),
      retries: fc.array(failure, { maxLength: 2 }),
      failure,
      end: fc.constantFrom({}, {}, EMPTY, CANCELLED, DOWN, 'bad JSON'),
      input_tokens: fc.nat(99),
      route: fc.constantFrom('main', 'spare'),
      token,
      time,
    })
    .map(({ members, retries, end, input_tokens, ...call }) => {
      const requests = members.flatMap((name, nth) => [
        ...retries.map((retry) => to(name, retry)),
        to(name, { input_tokens, ...(nth < members.length - 1 ? call.failure : end !== 'bad JSON' && end) }),
      ])
      const route = through(members.length > 1 ? call.route : null)
      return identified(requests, { token: call.token, ...route, ...(end === 'bad JSON' && INVALID_JSON) }, call.time)
    })
  const refused = fc
    .tuple(token, time, fc.integer({ min: 1, max: 40 }), fc.uuid())
    .map(([name, at, repeats, asked_for]) =>
      identified([], { ...UNKNOWN_NAME, token: name, route: null, repeats, asked_for }, at),
    )
  const calls = await fc.sample(fc.oneof(sent, sent, sent, refused), { seed: 1, numRuns: 320 })
  for (const call of calls) callLog.record(call)

  const edge = fc.constantFrom(...calls.map(({ started_at }) => started_at))
  const parts = [
    ['model', fc.constantFrom('a', 'b', 'c')],
    ['provider', fc.constantFrom('p', 'q')],
    ['outcome', fc.constantFrom(...OUTCOMES)],
    ['unanswered', fc.constant(true)],
    [
      'error_code',
      fc.constantFrom(...[RATE_LIMITED, DOWN, EMPTY, UNKNOWN_NAME, INVALID_JSON].map((end) => end.error_code)),
    ],
    ['route', fc.constantFrom('main', null)],
    ['token', token],
    ['from', edge],
    ['to', edge],
  ].map(([name, value]) => fc.tuple(fc.constant(name), value))
  const figuresOf = (seen) => {
    const count = (outcome) => sum(seen, (call) => (call.outcome === outcome ? (call.repeats ?? 1) : 0))
    const requests = sum(seen, (call) => call.requests.length)
    return {
      calls: sum(OUTCOMES, count),
      failed: count('failed'),
      cancelled: count('cancelled'),
      empty: count('empty'),
      requests,
    }
  }
  const seenUnder = (filter) => calls.flatMap((call) => seenAs(call, filter) ?? [])

  await fc.assert(
    fc.property(fc.array(fc.oneof(...parts), { maxLength: 3 }), async (entries) => {
      const filter = { ...ALL, ...Object.fromEntries(entries) }
      const seen = seenUnder(filter)
      const ids = seen.map(({ call_id }) => String(call_id)).toSorted()
      const { totals, series, step_ms, breakdowns } = await activity.overview(filter)
      expect(step_ms % 1000).toBe(0)
      expect(totals).toMatchObject(figuresOf(seen))
      expect(sum(Object.values(totals.errors), Number)).toBe(totals.failed)
      for (const bar of series)
        expect(bar).toMatchObject(
          figuresOf(seen.filter(({ started_at }) => started_at >= bar.at && started_at < bar.at + step_ms)),
        )
      expect(sum(series, (bar) => bar.calls)).toBe(totals.calls)
      for (const by of BREAKDOWNS) expect(sum(breakdowns[by], (group) => group.requests)).toBe(totals.requests)
      expect(sum(await activity.groups({ ...filter, by: 'day' }), (day) => day.calls)).toBe(totals.calls)
      for (const { key, ...group } of await activity.groups({ ...filter, by: 'model' }))
        if (key) expect(group).toMatchObject(figuresOf(seenUnder({ ...filter, model: key })))

      const listed = []
      let cursor
      do {
        const page = await activity.calls({ ...filter, cursor, limit: 70 })
        listed.push(...page.rows)
        cursor = page.next ?? undefined
      } while (cursor)
      expect(listed.map(({ call_id }) => call_id).toSorted()).toEqual(ids)
      for (const { call_id, outcome, requests } of listed) {
        const call = calls.find((each) => each.call_id === call_id)
        expect([outcome, requests]).toEqual([call.outcome, call.requests.length])
      }

      const lines = await csvOf(activity, filter)
      expect(new Set(lines.map(({ call_id }) => call_id))).toEqual(new Set(ids))
      expect(lines.filter(({ attempt }) => attempt !== '0')).toHaveLength(totals.requests)
      expect(sum(lines, (line) => Number(line.input_tokens))).toBe(totals.input_tokens ?? 0)
      for (const line of lines)
        expect(line.call_outcome).toBe(listed.find(({ call_id }) => call_id === line.call_id).outcome)
    }),
    { seed: 2, numRuns: 50 },
  )

  const from = now - HOUR
  for (const { flags, filter } of [
    { flags: ['--since', '30d', '--failed', '-m', 'a'], filter: { unanswered: true, model: 'a' } },
    { flags: ['--since', '30d', '--route', 'main', '--outcome', 'empty'], filter: { route: 'main', outcome: 'empty' } },
    {
      flags: ['--from', new Date(from).toISOString(), '--code', DOWN.error_code],
      filter: { from, error_code: DOWN.error_code },
    },
  ]) {
    const json = async (...words) => (await runBuiltCli([...words, ...flags, '--json'], bay.env)).json()
    expect(await json('stats')).toMatchObject(figuresOf(seenUnder(filter)))
    expect(await json('calls', '--limit', '999')).toEqual((await activity.calls({ ...ALL, ...filter })).rows)
  }
}, 60_000)

test("a member's failures count under it, with the route's name, and the call counts once", async () => {
  await using bay = await openTestApp()
  const { activity, callLog } = bay.app
  const { store } = await scratchStore({ home: bay.home })
  const call = () => identified([to('a', DOWN), to('c', { key_position: 2, mends: 'drop_seed' })], through('main'))
  const calls = [call(), call(), call()]
  for (const each of calls) callLog.record(each)

  const { totals, breakdowns } = await activity.overview(ALL)
  expect(totals).toMatchObject({ calls: 3, failed: 0 })
  expect(breakdowns.model).toMatchObject([
    { key: 'a', failed: 3 },
    { key: 'c', failed: 0 },
  ])
  const passed_over = [{ model_name: 'a', error_code: DOWN.error_code }]
  const story = { outcome: 'ok', route: 'main', model_name: 'c', passed_over, duration_ms: 4100 }
  expect((await activity.calls({ ...ALL, model: 'a', outcome: 'failed' })).rows).toMatchObject([story, story, story])
  expect(await activity.call({ workspace, call_id: calls[1].call_id })).toMatchObject({
    ...story,
    requests: calls[1].requests,
  })
  expect(await store.calls.run('recentCalls', { now: Date.now(), period_ms: DAY, limit: 2 })).toMatchObject([
    { model_name: 'a', calls: [DOWN, DOWN] },
    { model_name: 'c', calls: [{ outcome: 'ok' }, { outcome: 'ok' }] },
  ])
})

test('a call is found only by its own id, in its own workspace', async () => {
  await using bay = await openTestApp()
  const { activity, callLog } = bay.app
  const { store } = await scratchStore({ home: bay.home })
  const call = identified([{}])
  callLog.record(call)
  await store.write((db) => insertWorkspace(db, 'team'))
  const wrong = ['', '1', 'x', newCallId(call.started_at)].map((call_id) => ({ workspace, call_id }))
  for (const input of [...wrong, { workspace: 'team', call_id: call.call_id }])
    expect(await refusalOf(() => activity.call(input))).toMatchObject({ code: 'CALL_NOT_FOUND' })
})

test('names that callers choose add no source and no roll-up', async () => {
  await using bay = await openTestApp()
  const at = Date.now()
  for (let nth = 0; nth < 500; nth++)
    bay.app.callLog.record(identified([], { ...UNKNOWN_NAME, asked_for: `${nth}`.padEnd(9000) }, at))
  await bay.app.callLog.flush()
  const figure = (query) => rawCallLog(bay.home).prepare(query).pluck().get()
  expect(figure('SELECT count(*) FROM call_sources')).toBe(1)
  expect(figure('SELECT count(*) FROM call_rollups')).toBe(7)
  expect(figure('SELECT max(length(asked_for)) FROM call_requests')).toBe(256)
  expect(await bay.app.activity.choices(ALL)).toMatchObject({ models: [], providers: [], has_calls: true })
})

test('history follows a renamed route, also when another takes its old name', async () => {
  await using bay = await openTestApp()
  const { activity, callLog } = bay.app
  for (const route_id of ['old', 'old', 'new']) callLog.record(identified([{}], { route_id, route: 'main' }))
  rawStore(bay.home).exec(
    `INSERT INTO routes (id, tenant_id, name) VALUES ('old', 'default', 'renamed'), ('new', 'default', 'main')`,
  )
  expect((await activity.calls({ ...ALL, route: 'renamed' })).rows).toMatchObject([
    { route: 'renamed' },
    { route: 'renamed' },
  ])
  expect((await activity.overview({ ...ALL, route: 'main' })).totals.calls).toBe(1)
})

test('following the log misses no call, however long ago it began, and repeats none', async () => {
  await using bay = await openTestApp()
  const { activity, callLog } = bay.app
  callLog.record(identified([DOWN]))
  const filter = { ...ALL, unanswered: true }
  const { mark } = await activity.calls(filter)
  const calls = [0, 3 * HOUR, 3 * DAY].map((age) => identified([DOWN, DOWN], {}, Date.now() - age))
  for (const call of [...calls, identified([{}])]) callLog.record(call)
  const news = await activity.callsAfter({ ...filter, mark })
  expect(news.rows.map(({ call_id }) => call_id)).toEqual(calls.map(({ call_id }) => call_id))
  expect((await activity.callsAfter({ ...filter, mark: news.mark })).rows).toEqual([])
})

test('the calls of format 6 keep their ids and figures, and obey the new filters', async () => {
  const home = scratchFolder()
  const path = join(home, STORE_FILE)
  copyFileSync(join(FIXTURES, fixtureName(6), STORE_FILE), path)
  const at = Date.now() - HOUR
  withDatabase(path, (sqlite) => {
    sqlite.exec(`
      DELETE FROM call_requests; DELETE FROM call_rollups; UPDATE call_log_state SET last_id = 6, fine_from = ${at + DAY};
      CREATE TEMP TABLE kept AS SELECT * FROM call_sources LIMIT 1; DELETE FROM call_sources`)
    for (const [id, name] of [
      [1, 'a'],
      [2, 'b'],
    ])
      sqlite.exec(
        `UPDATE kept SET id = ${id}, model_id = '${name}', model_name = '${name}'; INSERT INTO call_sources SELECT * FROM kept`,
      )
    const insert = sqlite.prepare(`
      INSERT INTO call_requests (source_id, started_at, id, attempt, stream, json, outcome, error_code, ending, call_error_code, latency_ms)
      VALUES (?, ?, ?, ?, 0, 0, ?, ?, ?, ?, 100)`)
    const down = ['failed', DOWN.error_code]
    const rows = [
      [1, 1, 'ok', null, 'ok', null],
      [1, 1, ...down, 'passed_over', null],
      [2, 2, 'ok', null, 'ok', null],
      [1, 1, 'ok', null, null, null],
      [1, 2, 'ok', null, 'failed', INVALID_JSON.error_code],
      [2, 1, ...down, ...down],
    ]
    rows.forEach(([source, ...rest], nth) => insert.run(source, at, nth + 1, ...rest))
    const unreported = Object.fromEntries(['cost_nanos', 'cache_saving_nanos'].map((name) => [name, null]))
    for (const source of [1, 2]) {
      const tally = new Tally()
      for (const row of sqlite.prepare('SELECT * FROM call_requests WHERE source_id = ?').all(source))
        tally.addRequest({ ...row, ...unreported })
      for (const span of [15 * MINUTE, 2 * HOUR, 12 * HOUR, DAY])
        sqlite
          .prepare('INSERT INTO call_rollups VALUES (?, ?, ?, ?, ?)')
          .run(span, at - (at % span), source, ...tally.pack())
    }
  })

  const { store } = await scratchStore({ home })
  const ask = (name, fields) => store.calls.run(name, { period_ms: 9 * DAY, now: Date.now() + 2 * DAY, ...fields })
  const idsOf = async (filter) => (await ask('calls', filter)).rows.map(({ call_id }) => call_id)
  expect((await ask('overview')).totals).toMatchObject({ calls: 4, failed: 2, requests: 6 })
  expect((await ask('overview', { outcome: 'ok' })).totals).toMatchObject({ calls: 2, failed: 0, requests: 3 })
  expect(await idsOf({ outcome: 'failed' })).toEqual(['6', '4'])
  expect(await idsOf({ outcome: 'failed', model: 'a' })).toEqual(['4', '2'])
  expect(await ask('call', { call_id: '2' })).toMatchObject({ requests: [{ model_name: 'a' }, { model_name: 'b' }] })
  expect(await ask('call', { call_id: '3' })).toBeUndefined()
})
