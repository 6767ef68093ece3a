import { expect, test } from 'vitest'
import { totalCost } from './costs.ts'

const paid = (cost_usd: number) => ({ cost_usd, cost_source: 'user', estimated: false, status: null }) as const
const unpriced = { cost_usd: null, cost_source: null, estimated: false, status: null }

test.each([
  [[paid(0.1), paid(0.2)], 0.3, 0],
  [[paid(0.1), unpriced], 0.1, 1],
  [[{ ...unpriced, status: 429 }, paid(0)], 0, 0],
  [[{ ...paid(0), status: 429 }, unpriced], null, 1],
  [[], null, 0],
])('a total is exact, and never takes unknown for zero (%#)', (requests, usd, unpriced_requests) => {
  expect(totalCost(requests)).toMatchObject({ usd, unpriced_requests })
})
