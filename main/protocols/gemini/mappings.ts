import type { JsonObject } from '#shared/json.ts'
import type { ReasoningEffort, Usage } from '#shared/neutral.ts'
import { count, sum } from '../loose.ts'
import type { Ending } from '../reading/reply-builder.ts'

const FILTERED = ['SAFETY', 'RECITATION', 'BLOCKLIST', 'PROHIBITED_CONTENT', 'SPII', 'MODEL_ARMOR']
const FILTERED_IMAGES = ['IMAGE_SAFETY', 'IMAGE_PROHIBITED_CONTENT', 'IMAGE_RECITATION']
const MALFORMED = ['MALFORMED_FUNCTION_CALL', 'MALFORMED_RESPONSE', 'UNEXPECTED_TOOL_CALL', 'MISSING_THOUGHT_SIGNATURE']

export const ENDINGS = new Map<unknown, Ending>([
  ['STOP', 'stop'],
  ['MAX_TOKENS', 'max_tokens'],
  ['CONTINUATION', 'max_tokens'],
  ...[...FILTERED, ...FILTERED_IMAGES].map((reason) => [reason, 'content_filter'] as const),
  ...MALFORMED.map((reason) => [reason, 'malformed'] as const),
])

export const TOOL_CHOICES = { auto: 'AUTO', none: 'NONE', required: 'ANY' } as const

export const THINKING_LEVELS: Record<ReasoningEffort, string> = {
  none: 'MINIMAL',
  minimal: 'MINIMAL',
  low: 'LOW',
  medium: 'MEDIUM',
  high: 'HIGH',
  xhigh: 'XHIGH',
  max: 'XHIGH',
}

/** Gemini counts thoughts beside the candidates rather than in them. */
export function readUsage(usage: JsonObject): Partial<Usage> {
  return {
    input_tokens: sum(usage.promptTokenCount, usage.toolUsePromptTokenCount),
    output_tokens: sum(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    total_tokens: count(usage.totalTokenCount),
    cache_read_tokens: count(usage.cachedContentTokenCount),
    reasoning_tokens: count(usage.thoughtsTokenCount),
  }
}
