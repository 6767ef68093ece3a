import { unescape } from 'node:querystring'
import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import type { InboundRoute, ModelDetails } from './adapter.ts'

/** Routes `base`, which lists the models, and `base/NAME`. A name may hold slashes, escaped or not. */
export function routeModels(path: string, base: string): InboundRoute | undefined {
  if (path === base) return { operation: 'models' }
  // Unlike decodeURIComponent, `unescape` leaves a stray percent sign as it is.
  return path.startsWith(`${base}/`) ? { operation: 'models', model: unescape(path.slice(base.length + 1)) } : undefined
}

export function writeOpenaiModels(names: readonly string[], details?: ReadonlyMap<string, ModelDetails>): JsonObject {
  return { object: 'list', data: names.map((name) => writeOpenaiModel(name, details?.get(name))) }
}

/** OpenAI has no fields for limits, so clients read those of OpenRouter, vLLM, Groq or LiteLLM. */
export function writeOpenaiModel(id: string, { context_window, max_output }: ModelDetails = {}): object {
  const model: OpenAI.Model = { id, object: 'model', created: 0, owned_by: 'modelbay' }
  return {
    ...model,
    ...(context_window && {
      context_length: context_window,
      max_model_len: context_window,
      context_window,
      max_input_tokens: context_window,
    }),
    ...(max_output && {
      top_provider: { context_length: context_window, max_completion_tokens: max_output },
      max_completion_tokens: max_output,
      max_output_tokens: max_output,
    }),
  }
}
