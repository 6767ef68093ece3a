import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import type { RequestRecord } from '#shared/activity.ts'
import { MAX_UNPRICED_INPUT_TOKENS } from '#shared/inspection.ts'
import { Allowance, Unaffordable } from './allowance.ts'

const PRICE = { input: 3, output: 15 }
const SIZES = [60, 180, 500, 2000, 8000, 32_000, 100, 100, 20_000, 5000, 128_000, 1000]

/** Sends each prompt that the allowance permits, to an endpoint that bills as it likes. */
function spend(allowance: Allowance, { rate = 1, hidden = 0, output = 200, markup = 1, is_costed = true }) {
  for (const counted of SIZES) {
    const size = { input_tokens: counted, output_tokens: 200 }
    if (!allowance.canAfford(size)) continue
    allowance.require(size)
    const input_tokens = counted * rate + hidden
    const cost_usd = is_costed ? ((input_tokens * PRICE.input + output * PRICE.output) * markup) / 1e6 : null
    allowance.charge({ input_tokens, output_tokens: output, cost_usd, status: null } as RequestRecord, counted)
  }
  return allowance
}

it('keeps to the cap, whether tokens or stated costs are inflated, and with or without a price', () => {
  const endpoint = fc.record({
    rate: fc.integer({ min: 1, max: 8 }),
    hidden: fc.integer({ min: 0, max: 3000 }),
    output: fc.integer({ min: 10, max: 1000 }),
    markup: fc.integer({ min: 1, max: 4 }),
  })
  return fc.assert(
    fc.property(endpoint, fc.integer({ min: 15, max: 200 }), fc.boolean(), (bills, cents, is_priced) => {
      const { cost_usd } = spend(new Allowance(is_priced ? PRICE : undefined, cents / 100), bills)
      expect(cost_usd).toBeLessThanOrEqual(cents / 100)
    }),
    { seed: 1, numRuns: 500 },
  )
})

it('counts billed tokens where no cost is known', () => {
  const { cost_usd, input_tokens } = spend(new Allowance(undefined, 0.5), { rate: 5, is_costed: false })
  expect(cost_usd).toBeNull()
  expect(input_tokens).toBeLessThanOrEqual(MAX_UNPRICED_INPUT_TOKENS)
  expect(input_tokens).toBeGreaterThan(MAX_UNPRICED_INPUT_TOKENS / 2)
})

it('does not take a hidden prompt for a rate', () => {
  expect(spend(new Allowance(PRICE, 1), { hidden: 3000 }).requests).toBe(SIZES.length)
})

it('refuses what it cannot afford', () => {
  expect(() => new Allowance(PRICE, 0.01).require({ input_tokens: 4000, output_tokens: 0 })).toThrow(Unaffordable)
})

it('keeps to the cap on tokens where an endpoint reports zero for every prompt', () => {
  const allowance = spend(new Allowance(undefined, 0.5), { rate: 0, is_costed: false })
  expect(allowance.input_tokens).toBeGreaterThan(0)
  expect(allowance.canAfford({ input_tokens: MAX_UNPRICED_INPUT_TOKENS, output_tokens: 0 })).toBe(false)
})
