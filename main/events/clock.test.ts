import { afterEach, expect, test, vi } from 'vitest'

afterEach(() => void vi.restoreAllMocks().useRealTimers())

/** As after a suspension: the clock has moved on, and then the timers that are due all fire. */
async function suspendable() {
  vi.useFakeTimers().resetModules()
  const { Watchdog } = await import('#main/protocols/driver/watchdog.ts')
  const now = performance.now.bind(performance)
  const suspend = (ms) => {
    const woke = now() + ms
    vi.spyOn(performance, 'now').mockImplementation(() => Math.max(woke, now()))
    vi.advanceTimersByTime(ms)
  }
  return { Watchdog, suspend }
}

test.each([{ silence_ms: 10_000 }, { silence_ms: 60_000, total_ms: 10_000 }])(
  'a suspension does not count against %j, but the time around it does',
  async (limits) => {
    const { Watchdog, suspend } = await suspendable()
    const { signal } = new Watchdog({ connect_ms: 1000, ...limits }, undefined)
    vi.advanceTimersByTime(4000)
    suspend(600_000)
    vi.advanceTimersByTime(5000)
    expect(signal.aborted).toBe(false)
    vi.advanceTimersByTime(8000)
    expect(signal.reason).toMatchObject({ code: 'MODEL_TIMEOUT' })
  },
)
