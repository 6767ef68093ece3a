import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import type { CallRecord } from '#shared/activity.ts'
import { BURST, Refusals } from './refusals.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

let made = 0
function refusal(fields: Partial<CallRecord> = {}): CallRecord {
  const caller = { tenant_id: 'default', purpose: 'gateway', token: 'tool', json: false } as const
  const failure = { outcome: 'failed', error_code: 'MODEL_CONFIG_NOT_FOUND' } as const
  return { ...caller, ...failure, call_id: `call-${made++}`, repeats: 1, requests: [], ...fields }
}

function setUp() {
  const rows: CallRecord[] = []
  return { rows, refusals: new Refusals((row) => rows.push(row)) }
}

test('every refusal is counted once, by the row whose id it was given, which claims nothing false of it', () => {
  const step = fc.record({
    token: fc.constantFrom('a', 'b'),
    asked_for: fc.nat(40).map(String),
    error_code: fc.constantFrom('MODEL_CONFIG_NOT_FOUND' as const, 'GATEWAY_BUSY' as const),
    pause: fc.constantFrom(0, 0, 0, 0, 0, 0, 1, 300),
  })
  const property = fc.property(fc.array(step, { maxLength: 400, size: 'max' }), (steps) => {
    const { rows, refusals } = setUp()
    const ids = steps.map(({ pause, ...fields }) => (vi.advanceTimersByTime(pause), refusals.add(refusal(fields))))
    vi.runAllTimers()
    expect(new Set(rows.map(({ call_id }) => call_id))).toEqual(new Set(ids))
    for (const row of rows) {
      const counted = steps.filter((_, at) => ids[at] === row.call_id)
      expect(row.repeats).toBe(counted.length)
      for (const { token, error_code, asked_for } of counted)
        expect([row.token, row.error_code, row.asked_for ?? asked_for]).toEqual([token, error_code, asked_for])
    }
  })
  void fc.assert(property, { seed: 18, numRuns: 30 })
})

test("an hour's flood of ever new names makes few rows, and hides no other token's refusal", () => {
  const { rows, refusals } = setUp()
  for (let n = 0; n < 36_000; n++) {
    refusals.add(refusal({ asked_for: `name-${n}` }))
    vi.advanceTimersByTime(100)
  }
  refusals.add(refusal({ token: 'quiet' }))
  expect(rows.at(-1)?.token).toBe('quiet')
  refusals.flush()
  expect(rows.length).toBeLessThan(BURST + 1800)
  expect(rows.reduce((sum, { repeats = 1 }) => sum + repeats, 0)).toBe(36_001)
})
