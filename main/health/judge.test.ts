import { expect, test } from 'vitest'
import type { GuardWindow } from '#main/store/call-log/health.ts'
import type { RolloutState } from '#main/store/tables/rollouts.ts'
import { DEFAULT_SETTINGS, type Settings } from '#shared/settings.ts'
import { judge, resumed } from './judge.ts'

type Figures = Partial<GuardWindow>

const MINUTE = 60_000
const HEALTHY: GuardWindow = {
  tenant_id: 'default',
  api_protocol: 'openai_responses',
  endpoint_host: 'relay.example',
  purpose: 'gateway',
  calls: 10_000,
  failed_calls: 0,
  requests: 10_000,
  rate_limited_requests: 0,
  empty_requests: 0,
  json_calls: 10_000,
  failed_json_calls: 0,
  latency_p95_ms: 1000,
  ttft_p95_ms: 200,
}
const FAILING = [{ failed_calls: 500 }]
const LIMITED = [{ rate_limited_requests: 900 }]
const SLOW = { latency_p95_ms: 9000 }
const STRICT = { guard_slowdown_pauses: true }

function guard(baseline?: Figures, settings: Partial<Settings> = {}) {
  const run = {
    now: 0,
    state: undefined as RolloutState | undefined,
    /** Gives the kind of alert that the round raises. */
    round: (windows: Figures[], minutes = 5) => {
      run.now += minutes * MINUTE
      const baselines = baseline ? [{ ...HEALTHY, ...baseline }] : []
      const figures = windows.map((window) => ({ ...HEALTHY, ...window }))
      const samples = { windows: figures, fresh: figures, baselines }
      const [judgement] = judge(samples, { ...DEFAULT_SETTINGS, ...settings }, run.state ? [run.state] : [], run.now)
      run.state = judgement?.after
      return judgement?.news?.kind
    },
  }
  return run
}

/** What two rounds of the same traffic come to. */
function outcome(windows: Figures[], baseline?: Figures, settings?: Partial<Settings>) {
  const run = guard(baseline, settings)
  run.round(windows)
  run.round(windows)
  const rules = run.state?.breaches.map(({ rule }) => rule).join()
  return rules ? `${rules} ${run.state?.pause ? 'pauses' : 'warns'}` : 'fine'
}

test.each<[string, keyof GuardWindow, number, Figures?, Partial<Settings>?]>([
  ['success_rate', 'failed_calls', 200],
  ['success_rate', 'failed_calls', 7, undefined, { guard_min_success_percent: 99.93 }],
  ['success_drop', 'failed_calls', 300, { failed_calls: 100 }, { guard_min_success_percent: 50 }],
  ['rate_limited', 'rate_limited_requests', 500],
  ['rate_limited', 'rate_limited_requests', 7, undefined, { guard_max_rate_limited_percent: 0.07 }],
  ['empty_output', 'empty_requests', 100],
  ['json_failed', 'failed_json_calls', 200],
  ['latency', 'latency_p95_ms', 1500, {}, STRICT],
  ['first_token', 'ttft_p95_ms', 300, {}, STRICT],
  ['latency', 'latency_p95_ms', 1150, {}, { ...STRICT, guard_max_slowdown: 1.15 }],
  ['first_token', 'ttft_p95_ms', 115, { ttft_p95_ms: 15 }, STRICT],
])('%s allows %s of %d and no more', (rule, figure, limit, baseline, settings) => {
  expect(outcome([{ [figure]: limit }], baseline, settings)).toBe('fine')
  expect(outcome([{ [figure]: limit + 1 }], baseline, settings)).toBe(`${rule} pauses`)
})

test('exactly 98% is no breach of either success rule, at any size', () => {
  for (let failed_calls = 1; failed_calls < 500; failed_calls++) {
    expect(outcome([{ calls: failed_calls * 50, failed_calls }], {})).toBe('fine')
  }
})

test.each<[string, string, Figures[], Figures?, Partial<Settings>?]>([
  ['99 calls', 'success_rate warns', [{ calls: 99, failed_calls: 99 }]],
  ['100 calls', 'success_rate pauses', [{ calls: 100, failed_calls: 3 }]],
  [
    '100 calls of two purposes',
    'success_rate pauses',
    [
      { calls: 50, failed_calls: 3 },
      { calls: 50, purpose: 'command' },
    ],
  ],
  ['no JSON calls', 'fine', [{ json_calls: 0 }]],
  ['slowness by default', 'latency warns', [SLOW], {}],
  ['a baseline of 99', 'latency warns', [SLOW], { calls: 99 }, STRICT],
  ['a baseline of 100', 'latency pauses', [SLOW], { calls: 100 }, STRICT],
  ['a drop from a baseline of 99', 'success_drop warns', FAILING, { calls: 99 }, { guard_min_success_percent: 50 }],
  ['a zero baseline', 'latency warns', [SLOW], { latency_p95_ms: 0 }, STRICT],
  ['no baseline', 'fine', [SLOW], undefined, STRICT],
  ['a baseline without times', 'fine', [SLOW], { latency_p95_ms: null }, STRICT],
  ['a baseline of another purpose', 'fine', [SLOW], { purpose: 'command' }, STRICT],
  ['a baseline of another workspace', 'fine', [SLOW], { tenant_id: 'other' }, STRICT],
  [
    'Chat Completions',
    'success_rate warns',
    [{ ...SLOW, failed_calls: 9000, api_protocol: 'openai_chat_completions' }],
    {},
    STRICT,
  ],
])('%s: %s', (_, expected, windows, baseline, settings) => {
  expect(outcome(windows, baseline, settings)).toBe(expected)
})

test('only the same serious breach in consecutive rounds pauses', () => {
  const pausesAfter = (...rounds: [Figures[], number?][]) => {
    const run = guard()
    return rounds.map((round) => run.round(...round)).includes('paused')
  }
  expect(pausesAfter([FAILING])).toBe(false)
  expect(pausesAfter([FAILING], [LIMITED], [FAILING])).toBe(false)
  expect(pausesAfter([FAILING], [[{}]], [FAILING])).toBe(false)
  expect(pausesAfter([FAILING], [[]], [FAILING])).toBe(false)
  expect(pausesAfter([[{ calls: 99, failed_calls: 9 }]], [FAILING])).toBe(false)
  expect(pausesAfter([FAILING], [FAILING, 16])).toBe(false)
  expect(pausesAfter([FAILING], [FAILING, 15])).toBe(true)
})

test('a warning is not repeated until its rule has been quiet for an hour', () => {
  const { round } = guard({})
  expect([round([SLOW]), round([SLOW]), round([]), round([SLOW], 54)]).toEqual([
    'warning',
    undefined,
    undefined,
    undefined,
  ])
  expect([round([SLOW], 60), round(LIMITED)]).toEqual(['warning', 'warning'])
})

test.each<[string, Figures[]]>([
  ['healthy traffic', [{}]],
  ['no traffic', []],
  ['traffic that only warns', [SLOW]],
])('with %s, only the user resumes, 60 minutes after the last breach', (_, traffic) => {
  const run = guard({})
  expect([run.round(FAILING), run.round(FAILING), run.round(FAILING)]).toEqual(['warning', 'paused', undefined])
  const from = run.now + 60 * MINUTE
  for (let n = 0; n < 11; n++) run.round(traffic)
  expect(() => resumed(run.state, from - 1)).toThrow(expect.objectContaining({ code: 'MODEL_ROLLOUT_PAUSED' }))
  expect(resumed(run.state, from).pause).toBeNull()
  run.round(traffic, 600)
  expect(run.state?.pause).toMatchObject({ since: 10 * MINUTE })
})

test('setting the clock back does not lengthen a pause', () => {
  const run = guard()
  run.round(FAILING)
  run.round(FAILING)
  run.round([{}], -600)
  expect(resumed(run.state, run.now + 60 * MINUTE).pause).toBeNull()
})
