import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import type { Reply, Usage } from '#shared/neutral.ts'
import { count, object, sum } from '../reading/loose.ts'
import type { Ending } from '../reading/reply-builder.ts'
import { unlessEmpty } from '../sending/body.ts'
import { openaiStopReason } from '../serving/openai-replies.ts'

export const ENDINGS = new Map<unknown, Ending>([
  ['stop', 'stop'],
  ['length', 'max_tokens'],
  ['tool_calls', 'tool_use'],
  ['content_filter', 'content_filter'],
  // Values that only compatible servers send.
  ['function_call', 'tool_use'],
  ['eos', 'stop'],
  ['end_turn', 'stop'],
  ['max_tokens', 'max_tokens'],
  ['model_length', 'max_tokens'],
  ['model_context_window_exceeded', 'max_tokens'],
  ['stop_sequence', 'stop_sequence'],
  ['refusal', 'refusal'],
  ['safety', 'content_filter'],
  ['recitation', 'content_filter'],
  ['prohibited_content', 'content_filter'],
  ['schema_enforcement_failed', 'malformed'],
  ['sensitive', 'content_filter'],
  ['malformed_function_call', 'malformed'],
])

const FINISH_REASONS = {
  stop: 'stop',
  max_tokens: 'length',
  tool_use: 'tool_calls',
  content_filter: 'content_filter',
} as const

export function writeFinishReason(reply: Reply): OpenAI.ChatCompletion.Choice['finish_reason'] {
  return FINISH_REASONS[openaiStopReason(reply)]
}

export function readUsage(usage: JsonObject): Usage {
  const details = object(usage.prompt_tokens_details)
  const input = count(usage.prompt_tokens ?? usage.input_tokens)
  const output = count(usage.completion_tokens ?? usage.output_tokens)
  const reasoning = count(object(usage.completion_tokens_details).reasoning_tokens ?? usage.reasoning_tokens)
  // xAI and Gemini proxies leave reasoning out of `completion_tokens`. The totals show when that is so.
  const total = count(usage.total_tokens)
  const apart =
    reasoning && (total === null ? reasoning > (output ?? Infinity) : total === sum(input, output, reasoning))
  return {
    input_tokens: input,
    output_tokens: sum(output, apart ? reasoning : null),
    total_tokens: total,
    cache_read_tokens: count(
      details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? usage.num_cached_tokens,
    ),
    cache_write_tokens: count(details.cache_write_tokens ?? usage.cache_creation_input_tokens),
    reasoning_tokens: reasoning,
  }
}

export function writeUsage(usage: Usage): OpenAI.CompletionUsage | undefined {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens } = usage
  if (input_tokens === null && output_tokens === null) return undefined
  return {
    prompt_tokens: input_tokens ?? 0,
    completion_tokens: output_tokens ?? 0,
    total_tokens: (input_tokens ?? 0) + (output_tokens ?? 0),
    prompt_tokens_details: unlessEmpty({
      cached_tokens: cache_read_tokens ?? undefined,
      cache_write_tokens: cache_write_tokens ?? undefined,
    }),
    completion_tokens_details: unlessEmpty({ reasoning_tokens: reasoning_tokens ?? undefined }),
  }
}
