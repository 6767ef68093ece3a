// What a reply says about its cost, beyond the token counts that callers see.
import { approximate, type JsonObject } from '#shared/json.ts'
import type { Usage } from '#shared/neutral.ts'
import { count, object } from './loose.ts'

/** Each extra count is included in the one that it names, as cache reads are included in the input. */
export interface TokenCounts extends Partial<Usage> {
  cache_write_1h_tokens?: number | null
  input_audio_tokens?: number | null
  cache_read_audio_tokens?: number | null
  output_audio_tokens?: number | null
  output_image_tokens?: number | null
  /** Input that the vendor added and does not charge for. */
  free_input_tokens?: number | null
}

export interface Billing extends Omit<TokenCounts, keyof Usage> {
  /** In dollars, where the endpoint states what the request cost. */
  stated_usd?: number | null
  service_tier?: string
  searches?: number | null
  /** Each pass of a model that is billed, where the reply's own counts leave some out. */
  passes?: TokenCounts[]
  /** Some of the passes were another model's. */
  has_other_model?: boolean
}

/** No request costs this much. A larger figure is in some other unit. */
const MAX_STATED_USD = 1000
const XAI_TICKS_PER_DOLLAR = 1e10

function amount(value: unknown): number {
  const number = approximate(value)
  return typeof number === 'number' && number >= 0 ? number : NaN
}

/** As OpenRouter, Perplexity and xAI state it. */
export function statedCost({ cost, is_byok, cost_details, cost_in_usd_ticks }: JsonObject): number | null {
  if (cost === undefined && cost_in_usd_ticks === undefined) return null
  const charged = amount(object(cost).total_cost ?? cost ?? amount(cost_in_usd_ticks) / XAI_TICKS_PER_DOLLAR)
  // With the user's own vendor key, OpenRouter's `cost` is only its fee, and the vendor bills the rest.
  const usd = is_byok === true ? charged + amount(object(cost_details).upstream_inference_cost) : charged
  return usd <= MAX_STATED_USD ? usd : null
}

/** For Chat Completions and Responses, whose usage differs only in the names of its details. */
export function readOpenaiBilling(usage: JsonObject, service_tier: unknown): Billing {
  const input = object(usage.prompt_tokens_details ?? usage.input_tokens_details)
  const output = object(usage.completion_tokens_details ?? usage.output_tokens_details)
  return {
    stated_usd: statedCost(usage),
    service_tier: typeof service_tier === 'string' ? service_tier : undefined,
    searches: count(object(usage.server_tool_use_details).web_search_requests ?? usage.num_search_queries),
    input_audio_tokens: count(input.audio_tokens),
    output_audio_tokens: count(output.audio_tokens),
    output_image_tokens: count(output.image_tokens),
  }
}
