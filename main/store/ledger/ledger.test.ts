import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { PERIODS } from '#shared/budgets.ts'
import { ENTRY_BYTES } from './entries.ts'
import { Ledger, ledgerName } from './ledger.ts'

function setUp() {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const home = scratchFolder()
  const open = (id = 'token') => {
    const ledger = new Ledger(home, id)
    onTestFinished(() => ledger.close())
    return ledger
  }
  return { open, file: join(home, ledgerName('token')) }
}

const setClock = (local: string) => vi.setSystemTime(new Date(local))
const spent = (ledger: Ledger) => PERIODS.map((per) => ledger.spentIn(per))

test('every writer sees at once what all have spent in the day, the month and ever', async () => {
  const { open } = setUp()
  const step = fc.record({ writer: fc.nat(2), hours: fc.constantFrom(0, 0, 1, 13, 400), nanos: fc.nat(1e10) })
  let run = 0
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 20 }), async (steps) => {
      setClock('2027-01-30T12:00')
      const id = `run-${run++}`
      const ledgers = [open(id), open(id), open(id)]
      const made: { at: Date; nanos: number }[] = []
      for (const { writer, hours, nanos } of steps) {
        vi.setSystemTime(Date.now() + hours * 3_600_000)
        const now = new Date()
        ledgers[writer]!.add(nanos)
        made.push({ at: now, nanos })
        await nextTurn()
        const starts = [new Date(now).setHours(0, 0, 0, 0), +new Date(now.getFullYear(), now.getMonth()), 0]
        const sums = starts.map((start) => made.reduce((sum, cost) => sum + (+cost.at >= start ? cost.nanos : 0), 0))
        const other = ledgers[(writer + 1) % 3]!
        expect(spent(other)).toEqual(sums)
        expect(PERIODS.map((per) => other.tallies()[per].nanos)).toEqual(sums)
      }
    }),
    { seed: 16, numRuns: 15 },
  )
})

test('the file grows by the day, not by the call or the second', () => {
  const { open, file } = setUp()
  setClock('2027-03-01T08:00')
  const ledger = open()
  for (let call = 0; call < 20; call++) {
    ledger.add(1)
    ledger.add(null)
    vi.advanceTimersByTime(400)
  }
  vi.advanceTimersByTime(1000)
  expect(statSync(file).size).toBe(ENTRY_BYTES)
  expect(open().tallies().day).toEqual({ nanos: 20, unpriced_requests: 20 })
})

test("a writer's own costs count within the same turn", () => {
  const ledger = setUp().open()
  expect(ledger.spentIn('day')).toBe(0)
  ledger.add(5)
  expect(ledger.spentIn('day')).toBe(5)
})

test('setting the clock back, and right again, refills nothing', async () => {
  const ledger = setUp().open()
  setClock('2027-03-01T08:00')
  ledger.add(5)
  await nextTurn()
  setClock('2027-02-28T08:00')
  expect(spent(ledger)).toEqual([5, 5, 5])
  setClock('2027-03-01T09:00')
  expect(spent(ledger)).toEqual([5, 5, 5])
})

test('a clock that was years ahead holds a daily budget back for one day only', async () => {
  const ledger = setUp().open()
  setClock('2099-01-01T08:00')
  ledger.add(5)
  await nextTurn()
  setClock('2027-03-01T08:00')
  expect(spent(ledger)).toEqual([5, 5, 5])
  setClock('2027-03-02T08:00')
  expect(spent(ledger)).toEqual([0, 5, 5])
})

test.each([
  ['a changed bit', (bytes: Buffer) => bytes.fill(bytes[18]! ^ 1, 18, 19)],
  ['a cut', (bytes: Buffer) => bytes.subarray(0, 20)],
  ['a wipe', (bytes: Buffer) => bytes.fill(0)],
])('%s is not read as zero, and costs are kept until the file is deleted', async (_, harm) => {
  const { open, file } = setUp()
  const ledger = open()
  ledger.add(5)
  await ledger.close()
  writeFileSync(file, harm(readFileSync(file)))
  ledger.add(2)
  expect(() => ledger.spentIn('total')).toThrow('damaged')
  expect(() => ledger.tallies()).toThrow('damaged')
  rmSync(file)
  expect(ledger.spentIn('total')).toBe(2)
})

test('what could not be written is written later, and the zeros of a power cut do no harm', async () => {
  const { open, file } = setUp()
  mkdirSync(file, { recursive: true })
  const ledger = open()
  ledger.add(5)
  await nextTurn()
  expect(() => ledger.spentIn('day')).toThrow(/EISDIR|EPERM/)
  vi.advanceTimersByTime(3000)
  rmSync(file, { recursive: true })
  vi.advanceTimersByTime(1000)
  appendFileSync(file, Buffer.alloc(ENTRY_BYTES))
  expect(spent(open())).toEqual([5, 5, 5])
})
