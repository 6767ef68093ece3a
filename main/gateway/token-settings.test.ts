import { expect, test } from 'vitest'
import { readBudget, readExpiry } from './token-settings.ts'

const NOW = Date.parse('2027-03-01T12:00')

test('a budget is a plain amount of dollars', () => {
  expect(['5', ' $0.50 ', '.25', '＄１０', 12.5].map(readBudget)).toEqual([5, 0.5, 0.25, 10, 12.5])
  for (const bad of [
    '',
    '-1',
    '0',
    'five',
    '1,5',
    '0x10',
    '1e3',
    '10³',
    '5 EUR',
    '9999999',
    -1,
    Number.NaN,
    Infinity,
  ]) {
    expect(() => readBudget(bad), String(bad)).toThrow(
      expect.objectContaining({ details: expect.objectContaining({ field: 'budget' }) }),
    )
  }
})

test.each([
  ['30d', NOW + 30 * 86_400_000],
  ['1.5h', NOW + 5_400_000],
  ['2027-03-01', Date.parse('2027-03-01T23:59:59.999')],
  ['2027-04-01 18:00', Date.parse('2027-04-01T18:00')],
  ['2027-04-01T18:00:00+08:00', Date.parse('2027-04-01T10:00Z')],
])('%s is an expiry', (typed, time) => {
  expect(readExpiry(typed, NOW)).toBe(new Date(time).toISOString())
})

test.each([
  '',
  '30',
  '-1d',
  '0d',
  '1y',
  '2027-02-28',
  '2028-02-30',
  '2028-13-01',
  '2028-01-01 25:00',
  '999999999999d',
  'May 5',
])('"%s" is no expiry', (typed) => {
  expect(() => readExpiry(typed, NOW)).toThrow(
    expect.objectContaining({ details: expect.objectContaining({ field: 'expires' }) }),
  )
})
