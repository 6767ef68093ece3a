import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import type { StopReason, Usage } from '#shared/neutral.ts'
import { count, object } from '../reading/loose.ts'
import type { Ending } from '../reading/reply-builder.ts'

/** By `incomplete_details.reason`. */
export const ENDINGS = new Map<unknown, Ending>([
  ['max_output_tokens', 'max_tokens'],
  ['content_filter', 'content_filter'],
  ['max_tokens', 'max_tokens'],
  ['length', 'max_tokens'],
])

export const INCOMPLETE_DETAILS: Partial<Record<StopReason, OpenAI.Responses.Response.IncompleteDetails>> = {
  max_tokens: { reason: 'max_output_tokens' },
  content_filter: { reason: 'content_filter' },
}

export function readUsage(usage: JsonObject): Usage {
  const details = object(usage.input_tokens_details)
  return {
    input_tokens: count(usage.input_tokens),
    output_tokens: count(usage.output_tokens),
    total_tokens: count(usage.total_tokens),
    cache_read_tokens: count(details.cached_tokens),
    cache_write_tokens: count(details.cache_write_tokens),
    reasoning_tokens: count(object(usage.output_tokens_details).reasoning_tokens),
  }
}

/** Codex fails a reply in which any count is missing, so one that is unknown beside known ones is 0. */
export function writeUsage(usage: Usage): OpenAI.Responses.ResponseUsage | null {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens } = usage
  if (input_tokens === null && output_tokens === null) return null
  return {
    input_tokens: input_tokens ?? 0,
    input_tokens_details: { cached_tokens: cache_read_tokens ?? 0, cache_write_tokens: cache_write_tokens ?? 0 },
    output_tokens: output_tokens ?? 0,
    output_tokens_details: { reasoning_tokens: reasoning_tokens ?? 0 },
    total_tokens: (input_tokens ?? 0) + (output_tokens ?? 0),
  }
}
