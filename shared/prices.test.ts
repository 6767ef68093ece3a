import { expect, test } from 'vitest'
import { type Price, scaled, tariffAt } from './prices.ts'

test('a multiplier changes every amount, and no condition', () => {
  const price = (unit: number): Price => ({
    input: unit,
    output: unit,
    per_search: unit,
    tiers: [{ above: 200_000, input: unit, output: unit }],
    service_tiers: { flex: { input: unit, output: unit } },
    schedule: [{ from: 5, daily: [30, 990], input: unit, output: unit }],
  })
  expect(scaled(price(3), 0.1)).toEqual(price(0.3))
})

test.each([
  ['2030-01-01T12:00Z', 1],
  ['2030-01-01T22:00Z', 3],
  ['2030-01-02T01:59Z', 3],
  ['2030-01-02T02:00Z', 2],
])('at %s, the last tariff that holds is used', (time, input) => {
  const schedule: Price['schedule'] = [
    { from: Date.parse('2030-01-02'), input: 2, output: 0 },
    { daily: [22 * 60, 2 * 60], input: 3, output: 0 },
  ]
  expect(tariffAt({ input: 1, output: 0, schedule }, Date.parse(time)).input).toBe(input)
})
