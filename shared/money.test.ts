import { expect, test } from 'vitest'
import { DOLLARS, moneyFormat, readRate } from './money.ts'

test.each([
  [0, '$0.00'],
  [1234.567, '$1,234.57'],
  [0.5, '$0.50'],
  [0.3156, '$0.316'],
  [0.0315, '$0.0315'],
  [0.00002, '<$0.0001'],
  [-0.02, '-$0.02'],
])('%d dollars show as %s', (usd, shown) => {
  expect(moneyFormat(DOLLARS)(usd)).toBe(shown)
})

test('another currency is converted at its rate, and dollars never are', () => {
  expect(moneyFormat({ currency: 'CNY', currency_rate: 7 }, 'zh-CN')(2)).toBe('¥14.00')
  expect(moneyFormat({ currency: 'JPY', currency_rate: 150 })(0.001)).toBe('¥0.15')
  expect(moneyFormat({ currency: 'USD', currency_rate: 7 })(2)).toBe('$2.00')
})

test('a rate is read as people type it, unless it is unclear', () => {
  expect([' 7.1', '0,92', '７．１', '0,925'].map(readRate)).toEqual([7.1, 0.92, 7.1, 0.925])
  for (const text of ['', '0', '-7', '1,350', '1e3', '10³', '¥7']) expect(readRate(text), text).toBeUndefined()
})
