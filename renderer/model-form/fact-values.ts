// The user's facts as the form's text, and back. Blank is unset.
import { numberIn } from '#renderer/core/number-in.ts'
import { ABILITIES, type Ability, type FactsPatch, type StatedFacts, USER_RATES, type UserRate } from '#shared/facts.ts'
import type { Price } from '#shared/prices.ts'

export const TOKEN_FACTS = ['context_window', 'max_output'] as const

export type FactTexts = Record<(typeof TOKEN_FACTS)[number] | Ability | UserRate, string>

export function factTextsOf({ price, ...others }: StatedFacts = {}): FactTexts {
  const values = { ...others, ...price }
  const texts = [...TOKEN_FACTS, ...ABILITIES, ...USER_RATES].map((name) => [name, String(values[name] ?? '')])
  return Object.fromEntries(texts) as FactTexts
}

export function factsPatchOf(texts: FactTexts): FactsPatch {
  const patch: FactsPatch = {}
  for (const name of TOKEN_FACTS) patch[name] = numberIn(texts[name]) ?? null
  for (const name of ABILITIES) patch[name] = texts[name] ? texts[name] === 'true' : null
  const price: Partial<Price> = {}
  for (const name of USER_RATES) if (texts[name].trim()) price[name] = numberIn(texts[name])
  // The core refuses a price that lacks a rate.
  return { ...patch, price: Object.keys(price).length > 0 ? (price as Price) : null }
}
