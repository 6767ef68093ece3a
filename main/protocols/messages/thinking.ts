import type { Anthropic } from '@anthropic-ai/sdk'
import { object, objects } from '../reading/loose.ts'
import { reasoningBudget } from '../sending/reasoning-budget.ts'
import type { WriteContext } from '../sending/request-format.ts'
import { EFFORTS, isThinking } from './mappings.ts'
import type { MessagesOptions } from './options.ts'

export const MIN_BUDGET = 1024

/** A message in Anthropic's format, from `writeMessages` or from a gateway client. */
type WireMessage = { role?: unknown; content?: unknown }

interface Thinking {
  thinking?: Anthropic.ThinkingConfigParam
  effort?: Anthropic.OutputConfig['effort']
  budget?: number
}

/** Returns nothing if no thinking was asked for, or if Anthropic would refuse it in this request. */
export function planThinking(context: WriteContext<MessagesOptions>, messages: readonly WireMessage[]): Thinking {
  const { reasoning_effort, max_output_tokens = Infinity, tool_choice } = context.request
  const wanted = reasoningBudget(context)
  if (reasoning_effort === 'none' || context.options.reasoning_budget === 0) return { thinking: { type: 'disabled' } }
  // Anthropic refuses thinking beside a forced tool.
  if (wanted === undefined || tool_choice === 'required' || typeof tool_choice === 'object') return {}
  if (context.options.thinking_style === 'adaptive') {
    const effort = reasoning_effort && EFFORTS[reasoning_effort]
    return { thinking: { type: 'adaptive', display: 'summarized' }, effort, budget: wanted }
  }
  if (max_output_tokens <= MIN_BUDGET || continuesWithoutThinking(messages)) return {}
  const budget = Math.max(wanted, MIN_BUDGET)
  return { thinking: { type: 'enabled', budget_tokens: budget }, budget }
}

/** Whether the history ends in a tool loop that began without thinking. Anthropic refuses to start a budget there. */
export function continuesWithoutThinking(messages: readonly WireMessage[]): boolean {
  const lastQuestion = messages.findLastIndex(
    ({ role, content }) => role === 'user' && !objects(content).some(({ type }) => type === 'tool_result'),
  )
  const opening = messages.slice(lastQuestion + 1).find(({ role }) => role === 'assistant')
  return opening !== undefined && !isThinking(object(objects(opening.content)[0]))
}
