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

/** The tokens to spend on reasoning, or undefined to leave that to the model. An explicit limit caps it at half. */
export function reasoningBudget({ request, options }: BudgetContext): number | undefined {
  const effort = request.reasoning_effort
  const wanted = effort === 'none' ? 0 : (options.reasoning_budget ?? (effort && REASONING_BUDGETS[effort]))
  if (wanted === undefined) return undefined
  return Math.min(wanted, Math.floor((request.max_output_tokens ?? Infinity) / 2))
}

/** The token limit to send: the request's own, or room for the answer on top of the reasoning. */
export function tokenLimit(
  { request, answer_tokens }: Pick<WriteContext, 'request' | 'answer_tokens'>,
  budget = 0,
): number | undefined {
  return request.max_output_tokens ?? (answer_tokens === undefined ? undefined : answer_tokens + budget)
}

/** A client's budget as one of the efforts that every reasoning model takes. */
export function effortOfBudget(tokens: number): ReasoningEffort {
  return (['none', 'low', 'medium'] as const).find((effort) => tokens <= REASONING_BUDGETS[effort]) ?? 'high'
}
