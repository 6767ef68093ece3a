// A user's facts under LiteLLM's names, in both directions. Its prices are for one token.
import { readUserFacts } from '#main/models/facts/user-facts.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { FactName, StatedFacts, UserRate } from '#shared/facts.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelKind } from '#shared/models.ts'
import { fault } from '../contents.ts'

const FACT_FIELDS = Object.entries({
  context_window: 'max_input_tokens',
  max_output: 'max_output_tokens',
  image: 'supports_vision',
  pdf: 'supports_pdf_input',
  audio: 'supports_audio_input',
  tools: 'supports_function_calling',
  search: 'supports_web_search',
}) as [Exclude<FactName, 'price'>, string][]

const RATE_FIELDS = Object.entries({
  input: 'input_cost_per_token',
  output: 'output_cost_per_token',
  cache_read: 'cache_read_input_token_cost',
  cache_write: 'cache_creation_input_token_cost',
  cache_write_1h: 'cache_creation_input_token_cost_above_1hr',
  reasoning: 'output_cost_per_reasoning_token',
}) as [UserRate, string][]

/** LiteLLM takes these in `litellm_params` too, and there they win. */
export const PRICE_FIELDS = RATE_FIELDS.map(([, field]) => field)

const times = (amount: number, factor: number): number => Number((amount * factor).toPrecision(12))

export function writeModelInfo(facts: StatedFacts): JsonObject {
  const info: JsonObject = {}
  for (const [rate, field] of RATE_FIELDS) {
    const amount = facts.price?.[rate]
    if (amount !== undefined) info[field] = times(amount, 1e-6)
  }
  for (const [name, field] of FACT_FIELDS) if (name in facts) info[field] = facts[name]
  return info
}

/** A fact that would be refused is left out with a note, since the model works without it. */
export function readModelInfo(
  info: JsonObject,
  params: JsonObject,
  kind: ModelKind,
  notes: ModelbayError[],
): StatedFacts {
  let facts: StatedFacts = {}
  const refused: string[] = []
  function add(name: FactName, value: unknown, fields: string[]): void {
    try {
      facts = readUserFacts(kind, facts, { [name]: value })
    } catch (error) {
      if (!(error instanceof ModelbayError)) throw error
      refused.push(...fields)
    }
  }

  for (const [name, field] of FACT_FIELDS) add(name, unquoted(info[field]), [field])
  const rates = RATE_FIELDS.map(([rate, field]) => ({ rate, field, amount: unquoted(params[field] ?? info[field]) }))
  const given = rates.filter(({ amount }) => amount !== undefined && amount !== null)
  const price = given.map(({ rate, amount }) => [rate, typeof amount === 'number' ? times(amount, 1e6) : amount])
  if (given.length > 0)
    add(
      'price',
      Object.fromEntries(price),
      given.map(({ field }) => field),
    )
  if (refused.length > 0) notes.push(fault('model_info', 'settings_left_out', { names: refused.join(', ') }))
  return facts
}

/** Python's YAML writes and reads `3e-06` as text. */
function unquoted(value: unknown): unknown {
  return typeof value === 'string' && value.trim() !== '' ? Number(value) : value
}
