import type { JsonObject } from '#shared/json.ts'
import type { SuggestionReason } from '#shared/verification.ts'
import type { CommonOptions } from './common-options.ts'

/** A change of options that a failed test suggests to the user. */
export interface Remedy<Options = CommonOptions> {
  reason: SuggestionReason
  /** Returns the options to set if they would cure this error message. A null value unsets an option. */
  options(message: string, current: Options): JsonObject | false | undefined
}

/** Suggests turning on the flag named `reason` if the error message matches. */
export function turnOn(reason: SuggestionReason, pattern: RegExp): Remedy {
  return {
    reason,
    options: (message, current) => pattern.test(message) && !(current as JsonObject)[reason] && { [reason]: true },
  }
}

/** Suggests the other `thinking_style` if the endpoint refuses the one that was sent. */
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
