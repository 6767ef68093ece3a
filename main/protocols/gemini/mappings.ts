import type { FinishReason, GenerateContentResponseUsageMetadata, ThinkingLevel } from '@google/genai'
import type { JsonObject } from '#shared/json.ts'
import type { ReasoningEffort, StopReason, Usage } from '#shared/neutral.ts'
import type { Billing } from '../reading/billing.ts'
import { count, objects, sum } from '../reading/loose.ts'
import type { Ending } from '../reading/reply-builder.ts'

/** One of the SDK's types as it is in JSON, where each enum is a plain string. */
export type AsJson<Type> = Type extends string
  ? `${Type}`
  : Type extends object
    ? { [Key in keyof Type]: AsJson<Type[Key]> }
    : Type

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

export const FINISH_REASONS: Record<StopReason, AsJson<FinishReason>> = {
  stop: 'STOP',
  max_tokens: 'MAX_TOKENS',
  tool_use: 'STOP',
  stop_sequence: 'STOP',
  content_filter: 'SAFETY',
  refusal: 'SAFETY',
  other: 'OTHER',
}

/** For calls that another model made: https://ai.google.dev/gemini-api/docs/thought-signatures */
export const FOREIGN_SIGNATURE = 'skip_thought_signature_validator'

export const TOOL_CHOICES = { auto: 'AUTO', none: 'NONE', required: 'ANY' } as const

export const THINKING_LEVELS: Record<ReasoningEffort, AsJson<ThinkingLevel>> = {
  none: 'MINIMAL',
  minimal: 'MINIMAL',
  low: 'LOW',
  medium: 'MEDIUM',
  high: 'HIGH',
  xhigh: 'XHIGH',
  max: 'XHIGH',
}

/** Gemini's `candidatesTokenCount` leaves out the thoughts. */
export function readUsage(usage: JsonObject): Partial<Usage> {
  return {
    input_tokens: sum(usage.promptTokenCount, usage.toolUsePromptTokenCount),
    output_tokens: sum(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    total_tokens: count(usage.totalTokenCount),
    cache_read_tokens: count(usage.cachedContentTokenCount),
    reasoning_tokens: count(usage.thoughtsTokenCount),
  }
}

function tokensOf(modality: string, details: unknown): number | null {
  return count(objects(details).find((detail) => detail.modality === modality)?.tokenCount)
}

/** What Google Search finds is not charged as input. What other hosted tools return is. */
export function readBilling(usage: JsonObject, hasSearched: boolean): Billing {
  return {
    input_audio_tokens: tokensOf('AUDIO', usage.promptTokensDetails),
    cache_read_audio_tokens: tokensOf('AUDIO', usage.cacheTokensDetails),
    output_audio_tokens: tokensOf('AUDIO', usage.candidatesTokensDetails),
    output_image_tokens: tokensOf('IMAGE', usage.candidatesTokensDetails),
    free_input_tokens: hasSearched ? count(usage.toolUsePromptTokenCount) : null,
  }
}

export function writeUsage(usage: Usage): GenerateContentResponseUsageMetadata {
  const { input_tokens, output_tokens, total_tokens, cache_read_tokens, reasoning_tokens } = usage
  return {
    promptTokenCount: input_tokens ?? undefined,
    candidatesTokenCount: output_tokens === null ? undefined : Math.max(0, output_tokens - (reasoning_tokens ?? 0)),
    totalTokenCount: total_tokens ?? undefined,
    cachedContentTokenCount: cache_read_tokens ?? undefined,
    thoughtsTokenCount: reasoning_tokens ?? undefined,
  }
}

/** The model's id in the form that request bodies use. */
export function resourceName(model: string): string {
  return `models/${model.replace(/^models\//, '')}`
}
