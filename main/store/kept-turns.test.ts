import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { DAY } from './call-log/spans.ts'
import { KeptTurns } from './kept-turns.ts'

const NOW = Date.UTC(2026, 5, 15, 12)

test('a leap of the clock deletes no turn until five days of use confirm it', () => {
  vi.useFakeTimers({ now: NOW, toFake: ['Date'] })
  const turns = new KeptTurns(scratchFolder())
  onTestFinished(() => {
    turns.close()
    vi.useRealTimers()
  })
  turns.add(['call'], { sealed: 'reasoning', expires_at: NOW + 7 * DAY })
  const survives = (daysAhead: number[]) => {
    for (const days of daysAhead) {
      vi.setSystemTime(NOW + days * DAY)
      turns.deleteExpired()
    }
    vi.setSystemTime(NOW)
    return turns.find('call') !== undefined
  }
  expect(survives([365, 365, 365, 365, 365, 366, 0, 365])).toBe(true)
  expect(survives([366, 367, 368, 369])).toBe(false)
})
