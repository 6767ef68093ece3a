import { ABILITIES, type Fact, type Facts, type FactSource, isFree, shortTokens, USER_RATES } from '#shared/facts.ts'
import type { Price, TokenRates } from '#shared/prices.ts'

const SOURCES: Record<FactSource, string> = {
  user: 'set by you',
  measured: 'measured',
  endpoint: "from the endpoint's list",
  local: 'a local server',
  catalogue: 'from the built-in catalogue',
  list_price: "estimated from the vendor's list price",
}

const ABILITY_LABELS = { image: 'Images', pdf: 'PDFs', audio: 'Audio', tools: 'Tools', search: 'Web search' }

const dollars = (amount: number): string => `$${Number(amount.toPrecision(6))}`

function describeRates(rates: TokenRates): string {
  return USER_RATES.flatMap((name) => {
    const amount = rates[name]
    return amount === undefined ? [] : `${dollars(amount)} ${name.replaceAll('_', ' ')}`
  }).join(', ')
}

function describePrice(price: Price): string {
  if (isFree(price)) return 'free'
  const tiers = price.tiers?.map((tier) => `above ${shortTokens(tier.above)} tokens of input, ${describeRates(tier)}`)
  return [`${describeRates(price)} per million tokens`, ...(tiers ?? [])].join('; ')
}

/** For `show`. The window and the price are listed even where they are unknown. */
export function factRows(facts: Facts): [string, string | null][] {
  const sourced = <Value>(fact: Fact<Value> | null, describe: (value: Value) => string): string | null =>
    fact && `${describe(fact.value)} (${SOURCES[fact.source]})`
  const cut_at = facts.context_window?.cut_at
  const tokens = (count: number): string => `${count} tokens`
  return [
    ['Context window', sourced(facts.context_window, tokens) ?? 'unknown'],
    ['Cuts prompts', cut_at ? `without warning, after ${tokens(cut_at)} (${SOURCES.measured})` : null],
    ['Longest output', sourced(facts.max_output, tokens)],
    ['Price', sourced(facts.price, describePrice) ?? 'unknown'],
    ...ABILITIES.map((name): [string, string | null] => [
      ABILITY_LABELS[name],
      sourced(facts[name], (takes) => (takes ? 'yes' : 'no')),
    ]),
  ]
}

function cell<Value>(fact: Fact<Value> | null, describe: (value: Value) => string): string {
  return fact ? `${fact.source === 'list_price' ? '~' : ''}${describe(fact.value)}` : '-'
}

export function windowCell({ context_window }: Facts): string {
  return cell(context_window, shortTokens)
}

export function priceCell({ price }: Facts): string {
  return cell(price, (rates) => (isFree(rates) ? 'free' : `${dollars(rates.input)}/${dollars(rates.output)}`))
}
