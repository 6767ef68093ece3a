import type { ReasoningEffort } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'
import type { WriteContext } from './request-format.ts'

const REASONING_BUDGETS: Record<ReasoningEffort, number> = {
  none: 0,
  minimal: 256,
  low: 1024,
  medium: 4096,
  high: 8192,
  xhigh: 16_384,
  max: 32_768,
}

type BudgetContext = Pick<WriteContext<CommonOptions & { reasoning_budget?: number }>, 'request' | 'options'>

/** The reasoning budget in tokens, or undefined to leave it to the model. It is at most half of an explicit limit. */
export function reasoningBudget({ request, options }: BudgetContext): number | undefined {
  const effort = request.reasoning_effort
  const wanted = effort === 'none' ? 0 : (options.reasoning_budget ?? (effort && REASONING_BUDGETS[effort]))
  if (wanted === undefined) return undefined
  return Math.min(wanted, Math.floor((request.max_output_tokens ?? Infinity) / 2))
}

/** The output limit to send: the request's own, or else `answer_tokens` plus the reasoning budget. */
export function tokenLimit(
  { request, answer_tokens }: Pick<WriteContext, 'request' | 'answer_tokens'>,
  budget = 0,
): number | undefined {
  return request.max_output_tokens ?? (answer_tokens === undefined ? undefined : answer_tokens + budget)
}

/** Converts a client's reasoning budget to one of the efforts that every reasoning model accepts. */
export function effortOfBudget(tokens: number): ReasoningEffort {
  return (['none', 'low', 'medium'] as const).find((effort) => tokens <= REASONING_BUDGETS[effort]) ?? 'high'
}
