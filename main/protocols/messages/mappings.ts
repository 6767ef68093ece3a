import type { Anthropic } from '@anthropic-ai/sdk'
import type { JsonObject } from '#shared/json.ts'
import type { ReasoningEffort, StopReason, Usage } from '#shared/neutral.ts'
import { type Billing, statedCost } from '../reading/billing.ts'
import { count, object, objects, sum } from '../reading/loose.ts'
import type { Ending } from '../reading/reply-builder.ts'

export const ENDINGS = new Map<unknown, Ending>([
  ['end_turn', 'stop'],
  ['max_tokens', 'max_tokens'],
  ['tool_use', 'tool_use'],
  ['stop_sequence', 'stop_sequence'],
  ['refusal', 'refusal'],
  ['model_context_window_exceeded', 'max_tokens'],
  ['schema_enforcement_failed', 'malformed'],
])

export const STOP_REASONS: Record<StopReason, Anthropic.StopReason> = {
  stop: 'end_turn',
  max_tokens: 'max_tokens',
  tool_use: 'tool_use',
  stop_sequence: 'stop_sequence',
  content_filter: 'refusal',
  refusal: 'refusal',
  other: 'end_turn',
}

export const TOOL_CHOICES = { auto: 'auto', none: 'none', required: 'any' } as const

export const EFFORTS: Record<Exclude<ReasoningEffort, 'none'>, Anthropic.OutputConfig['effort']> = {
  minimal: 'low',
  low: 'low',
  medium: 'medium',
  high: 'high',
  xhigh: 'xhigh',
  max: 'max',
}

/** Anthropic's `input_tokens` leaves out what the cache read and wrote. */
export function readUsage(usage: JsonObject): Partial<Usage> {
  const input = count(usage.input_tokens)
  return {
    input_tokens: input === null ? null : sum(input, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
    output_tokens: count(usage.output_tokens),
    cache_read_tokens: count(usage.cache_read_input_tokens),
    cache_write_tokens: count(usage.cache_creation_input_tokens),
    reasoning_tokens: count(object(usage.output_tokens_details).thinking_tokens),
  }
}

const writtenForAnHour = (usage: JsonObject): number | null =>
  count(object(usage.cache_creation).ephemeral_1h_input_tokens)

/** The reply's own counts leave out a compaction, an advisor, and a model that declined before its fallback. */
export function readBilling(usage: JsonObject): Billing {
  const billing = {
    stated_usd: statedCost(usage),
    searches: count(object(usage.server_tool_use).web_search_requests),
    cache_write_1h_tokens: writtenForAnHour(usage),
  }
  const iterations = objects(usage.iterations)
  if (iterations.every(({ type }) => type === 'message')) return billing
  return {
    ...billing,
    // A model that declines before any output is seldom billed.
    passes: iterations
      .filter(({ type, output_tokens }) => type !== 'message' || output_tokens !== 0)
      .map((pass) => ({ ...readUsage(pass), cache_write_1h_tokens: writtenForAnHour(pass) })),
    has_other_model: iterations.some(({ type }) => type === 'advisor_message' || type === 'fallback_message'),
  }
}

/** The protocol has no way to say that input or output is unknown. */
export function writeUsage(usage: Usage): Partial<Anthropic.Usage> {
  const { input_tokens, output_tokens, cache_write_tokens, reasoning_tokens } = usage
  const unwritten = Math.max(0, (input_tokens ?? Infinity) - (cache_write_tokens ?? 0))
  // OpenRouter counts tokens that it cached and then read as both, but clients add these three counts up.
  const cache_read_tokens = usage.cache_read_tokens && Math.min(usage.cache_read_tokens, unwritten)
  return {
    input_tokens: input_tokens === null ? 0 : unwritten - (cache_read_tokens ?? 0),
    cache_creation_input_tokens: cache_write_tokens,
    cache_read_input_tokens: cache_read_tokens,
    output_tokens: output_tokens ?? 0,
    output_tokens_details: reasoning_tokens === null ? undefined : { thinking_tokens: reasoning_tokens },
  }
}

export function isThinking({ type }: { type?: unknown }): boolean {
  return type === 'thinking' || type === 'redacted_thinking'
}
