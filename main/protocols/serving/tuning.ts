// The client's tuning wins over the model's. What is not a number is left for the endpoint to refuse.
import { approximate } from '#shared/json.ts'
import type { ForwardTarget } from './adapter.ts'

/** Where nobody sets a limit and the protocol demands one. Agents send none, and a small one cuts their work. */
export const AGENT_ANSWER_TOKENS = 32_000

type Tuning = Pick<ForwardTarget, 'temperature' | 'max_output_tokens'>

export function tunedTemperature(asked: unknown, { temperature }: Tuning): unknown {
  return asked ?? temperature ?? undefined
}

/** The client's token limit, held to the model's. */
export function tunedLimit(asked: unknown, { max_output_tokens }: Tuning): unknown {
  const limit = approximate(asked)
  if (typeof limit === 'number' && limit > (max_output_tokens ?? Infinity)) return max_output_tokens
  return asked ?? max_output_tokens ?? undefined
}
