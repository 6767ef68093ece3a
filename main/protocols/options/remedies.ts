import type { JsonObject } from '#shared/json.ts'
import type { SuggestionReason } from '#shared/verification.ts'
import type { CommonOptions } from './common-options.ts'

/** An option that mends a refusal. */
export interface Remedy<Options = CommonOptions> {
  reason: SuggestionReason
  /** The options to set, given the endpoint's words, or nothing where this is not the cure. Null unsets one. */
  options(message: string, current: Options): JsonObject | false | undefined
}

/** Turns on the flag that `reason` names where the endpoint's words match. */
export function turnOn(reason: SuggestionReason, pattern: RegExp): Remedy {
  return {
    reason,
    options: (message, current) => pattern.test(message) && !(current as JsonObject)[reason] && { [reason]: true },
  }
}

/** Switches between a budget and a protocol's other style, where the endpoint refuses the one that was sent. */
export function otherThinkingStyle(
  other: string,
  pattern: RegExp,
): Remedy<CommonOptions & { thinking_style?: string; reasoning_budget?: number }> {
  return {
    reason: 'thinking_style',
    options: (message, { thinking_style, reasoning_effort, reasoning_budget }) =>
      (reasoning_effort ?? reasoning_budget) !== undefined &&
      pattern.test(message) && { thinking_style: thinking_style === other ? 'budget' : other },
  }
}

const ONLY_STREAMS =
  /only (supports?|allows?|accepts?|available (in|with|for)) stream|only streams|stream(ing)?( mode| requests?| output)? only|stream\W{0,3} (must|has to|needs to) be (set to )?\W?true|streaming is required|non-?stream|(仅|只)(支持|能|允许).{0,6}流式|非流式/i

export const COMMON_REMEDIES: Remedy[] = [
  turnOn('stream_only', ONLY_STREAMS),
  {
    reason: 'top_p',
    options: (message, { top_p }) => top_p !== undefined && /top_?p\b/i.test(message) && { top_p: null },
  },
  {
    reason: 'reasoning_effort',
    options: (message, { reasoning_effort }) =>
      reasoning_effort && /reasoning[._]?effort/i.test(message) && { reasoning_effort: null },
  },
]
