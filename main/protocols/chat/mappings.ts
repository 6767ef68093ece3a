import type { JsonObject } from '#shared/json.ts'
import type { Usage } from '#shared/neutral.ts'
import { count, object, sum } from '../loose.ts'
import type { Ending } from '../reading/reply-builder.ts'

export const ENDINGS = new Map<unknown, Ending>([
  ['stop', 'stop'],
  ['length', 'max_tokens'],
  ['tool_calls', 'tool_use'],
  ['content_filter', 'content_filter'],
  // Compatible servers' own words.
  ['function_call', 'tool_use'],
  ['eos', 'stop'],
  ['end_turn', 'stop'],
  ['max_tokens', 'max_tokens'],
  ['model_length', 'max_tokens'],
  ['model_context_window_exceeded', 'max_tokens'],
  ['sensitive', 'content_filter'],
  ['malformed_function_call', 'malformed'],
])

export function readUsage(usage: JsonObject): Usage {
  const details = object(usage.prompt_tokens_details)
  const reasoning = count(object(usage.completion_tokens_details).reasoning_tokens)
  // xAI counts reasoning beside the completion rather than in it, which its total gives away.
  const apart = reasoning && usage.total_tokens === sum(usage.prompt_tokens, usage.completion_tokens, reasoning)
  return {
    input_tokens: count(usage.prompt_tokens),
    output_tokens: sum(usage.completion_tokens, apart ? reasoning : null),
    total_tokens: count(usage.total_tokens),
    cache_read_tokens: count(details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    cache_write_tokens: count(details.cache_write_tokens ?? usage.cache_creation_input_tokens),
    reasoning_tokens: reasoning,
  }
}
