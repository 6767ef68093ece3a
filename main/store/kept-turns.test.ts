import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { DAY } from './call-log/spans.ts'
import { KEPT_TURNS_FILE, KeptTurns } from './kept-turns.ts'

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

test('a file made by the first release opens, and takes more turns', () => {
  const home = scratchFolder()
  const turn = { sealed: 'reasoning', expires_at: Date.now() + DAY }
  const released = `
    CREATE TABLE turns (id INTEGER PRIMARY KEY, expires_at INTEGER NOT NULL, sealed TEXT NOT NULL) STRICT;
    CREATE TABLE calls (key TEXT PRIMARY KEY, turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE) STRICT, WITHOUT ROWID;
    INSERT INTO turns VALUES (1, ${turn.expires_at}, 'reasoning');
    INSERT INTO calls VALUES ('old', 1)`
  new Sqlite(join(home, KEPT_TURNS_FILE)).exec(released).close()
  const turns = new KeptTurns(home)
  onTestFinished(() => turns.close())
  turns.add(['new'], turn)
  turns.deleteExpired()
  expect([turns.find('old'), turns.find('new')]).toEqual([turn, turn])
})

test('a turn that meets another process’s lock is written once that is gone', async () => {
  const home = scratchFolder()
  const turns = new KeptTurns(home)
  onTestFinished(() => turns.close())
  const turn = { sealed: 'reasoning', expires_at: Date.now() + DAY }
  turns.add(['first'], turn)
  const rival = new Sqlite(join(home, KEPT_TURNS_FILE)).exec('BEGIN IMMEDIATE')
  turns.add(['second'], turn)
  turns.deleteExpired()
  expect([turns.find('first'), turns.find('second')]).toEqual([turn, undefined])
  rival.close()
  await expect.poll(() => turns.find('second')).toEqual(turn)
})
