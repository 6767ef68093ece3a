// Reads the facts that a user states. Input is untrusted, and each refusal names its fact.
import {
  ABILITIES,
  FACT_NAMES,
  type FactName,
  type FactValues,
  isAmount,
  isTokenCount,
  MAX_FACT_TOKENS,
  MAX_PRICE_MULTIPLIER,
  MAX_RATE,
  type StatedFacts,
  USER_RATES,
} from '#shared/facts.ts'
import { isObject } from '#shared/json.ts'
import type { ModelKind } from '#shared/models.ts'
import type { Price } from '#shared/prices.ts'
import { invalid } from '../invalid.ts'

/** The facts after `patch` is laid over `saved`. Null clears one. */
export function readUserFacts(kind: ModelKind, saved: StatedFacts = {}, patch: unknown = {}): StatedFacts {
  if (!isObject(patch)) throw invalid('user_facts', 'field_wrong_type')
  if (!hasOnly(FACT_NAMES, patch)) throw invalid('user_facts', 'not_one_of', { known: FACT_NAMES.join(', ') })
  const facts = FACT_NAMES.map((name) => [name, readFact(name, patch[name], kind) ?? saved[name]] as const)
  return Object.fromEntries(facts.filter(([name, value]) => value !== undefined && patch[name] !== null))
}

export function readPriceMultiplier(value: unknown): number {
  if (value === null) return 1
  if (isAmount(value, MAX_PRICE_MULTIPLIER)) return value
  throw invalid('price_multiplier', 'multiplier_range', { max: MAX_PRICE_MULTIPLIER })
}

function readFact(name: FactName, value: unknown, kind: ModelKind): FactValues[FactName] | undefined {
  if (value === undefined || value === null) return undefined
  if (name === 'price') return readPrice(value, kind)
  if (ABILITIES.some((ability) => ability === name)) {
    if (typeof value === 'boolean') return value
    throw invalid(name, 'not_one_of', { known: 'true, false' })
  }
  if (isTokenCount(value)) return value
  throw invalid(name, 'token_count_range', { max: MAX_FACT_TOKENS })
}

function readPrice(value: unknown, kind: ModelKind): Price {
  if (!isObject(value) || !hasOnly(USER_RATES, value))
    throw invalid('price', 'price_malformed', { known: USER_RATES.join(', ') })
  const price: Partial<Price> = {}
  for (const rate of USER_RATES) {
    const amount = value[rate]
    if (isAmount(amount, MAX_RATE)) price[rate] = Math.abs(amount)
    else if (amount !== undefined) throw invalid('price', 'rate_range', { rate, max: MAX_RATE })
  }
  // An embedding model has no output to pay for.
  const { input, output = kind === 'embedding' ? 0 : undefined } = price
  if (input === undefined || output === undefined)
    throw invalid('price', 'price_incomplete', { rate: input === undefined ? 'input' : 'output' })
  return { input, output, ...price }
}

function hasOnly(known: readonly string[], given: object): boolean {
  return Object.keys(given).every((name) => known.includes(name))
}
