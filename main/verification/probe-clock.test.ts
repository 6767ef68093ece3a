import { expect, test } from 'vitest'
import { ProbeClock } from './probe-clock.ts'

const PROBE = { silence_ms: 20_000 }

function clockAt(settings) {
  const time = { now: 0 }
  return { time, clock: new ProbeClock(settings, () => time.now) }
}

test('remote probes share 90 s, and one that no longer fits is not started', () => {
  const { time, clock } = clockAt({ loopback: false })
  expect(clock.limitsFor(PROBE)).toEqual({ connect_ms: 5000, silence_ms: 20_000, total_ms: 25_000 })
  time.now = 80_000
  expect(clock.limitsFor(PROBE).total_ms).toBe(10_000)
  time.now = 86_000
  expect(clock.limitsFor(PROBE)).toBeUndefined()
})

test('a model that reasons first gets a fresh 90 s', () => {
  const { time, clock } = clockAt({ loopback: false })
  time.now = 86_000
  clock.restart()
  expect(clock.limitsFor(PROBE)).toMatchObject({ silence_ms: 90_000, total_ms: 90_000 })
})

test.each([
  [{ loopback: true }, 180_000],
  [{ loopback: true, timeout_ms: 2000 }, 2000],
  [{ loopback: false, timeout_ms: 300_000 }, 300_000],
])('%j gives each probe %i ms, with no overall deadline', (settings, expected) => {
  const { time, clock } = clockAt(settings)
  time.now = 1_000_000
  expect(clock.limitsFor(PROBE)).toMatchObject({ silence_ms: expected, total_ms: expected })
})
