// Which source each of a model's facts comes from.
import type { ModelConfig } from '#main/store/schema.ts'
import { FACT_NAMES, type Facts, type FactSource, NO_FACTS, type StatedFacts } from '#shared/facts.ts'
import { FREE, scaled, tariffAt } from '#shared/prices.ts'
import { PRESETS } from '../presets.ts'

const LOCAL_PRESETS = new Set<string | null>(PRESETS.filter(({ local }) => local).map(({ id }) => id))

/** Ollama passes such models on to its paid service, which can also be called directly. */
const OLLAMA_CLOUD_MODEL = /[:-]cloud$/
const OLLAMA_CLOUD_URL = /^https:\/\/(?:[\w-]+\.)?ollama\.com(?:[/:?]|$)/i

const NOT_SHOWN = new Set(['schedule', 'service_tiers', 'from', 'daily'])

function runsLocally({ provider_preset, model, base_url }: ModelConfig): boolean {
  if (provider_preset === 'ollama') return !OLLAMA_CLOUD_MODEL.test(model) && !OLLAMA_CLOUD_URL.test(base_url)
  return LOCAL_PRESETS.has(provider_preset)
}

/** A local server has the window that it was started with, so the catalogue says nothing about it. */
function lastResort(model: ModelConfig): [FactSource, StatedFacts] {
  if (runsLocally(model)) return ['local', { price: FREE }]
  const { source = 'catalogue', facts = {} } = model.catalogued ?? {}
  return [source, { ...facts, price: facts.price && scaled(facts.price, model.price_multiplier) }]
}

export function factsOf(model: ModelConfig): Facts {
  const { user_facts, measured_facts, listed_facts } = model
  const sources: [FactSource, StatedFacts][] = [
    ['user', user_facts],
    ['measured', measured_facts],
    ['endpoint', listed_facts],
    lastResort(model),
  ]
  const facts = { ...NO_FACTS }
  for (const name of FACT_NAMES) {
    const found = sources.find(([, stated]) => stated[name] !== undefined)
    if (found) Object.assign(facts, { [name]: { value: found[1][name], source: found[0] } })
  }
  const { context_window: measured = Infinity } = measured_facts
  if (measured < (user_facts.context_window ?? 0)) facts.context_window = { value: measured, source: 'measured' }
  if (measured_facts.silent_cut && facts.context_window) facts.context_window.cut_at = measured
  return facts
}

/** Lists carry thousands of these, so a price leaves out its other times and service tiers. */
export function factsToShow(model: ModelConfig): Facts {
  const facts = factsOf(model)
  if (!facts.price) return facts
  const rates = Object.entries(tariffAt(facts.price.value, Date.now())).filter(([name]) => !NOT_SHOWN.has(name))
  return { ...facts, price: { ...facts.price, value: { ...FREE, ...Object.fromEntries(rates) } } }
}
