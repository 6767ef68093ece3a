import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { ForwardTarget } from '../serving/adapter.ts'
import { asObjects } from '../serving/fields.ts'
import { isOwnItemId } from '../serving/openai-replies.ts'
import type { ResponsesOptions } from './options.ts'
import { MIN_OUTPUT_TOKENS } from './write-request.ts'

type Target = ForwardTarget<ResponsesOptions>

export function forward(body: JsonObject, target: Target): JsonObject {
  const effort = target.options.reasoning_effort
  const { temperature, top_p, max_output_tokens } = body
  const tuning = target.fit({ temperature, top_p, max_output_tokens })
  const limit = tuning.max_output_tokens
  const isModelsLimit = typeof limit === 'number' && limit !== max_output_tokens
  const reasoning = object(body.reasoning)
  return {
    ...body,
    ...tuning,
    model: target.model,
    input: input(body, target),
    max_output_tokens: isModelsLimit ? Math.max(limit, MIN_OUTPUT_TOKENS) : limit,
    reasoning: effort && !reasoning.effort ? { ...reasoning, effort } : body.reasoning,
    stream: target.stream || body.stream,
  }
}

function input(body: JsonObject, target: Target): unknown {
  const isStored = body.input === undefined && (body.previous_response_id ?? body.conversation ?? body.prompt)
  if (typeof body.input === 'string' || isStored) return body.input
  return withoutForeignReasoning(asObjects(body.input, 'input'), (signature) => target.isForeign(signature))
}

export function withoutReasoning(body: JsonObject, isRefused: (signature: string) => boolean): JsonObject {
  const sent = objects(body.input)
  const kept = withoutForeignReasoning(sent, isRefused)
  return kept.length === sent.length ? body : { ...body, input: kept }
}

/** The items after removed reasoning lose their ids, since OpenAI refuses an item id without its reasoning. */
function withoutForeignReasoning(items: JsonObject[], isRefused: (signature: string) => boolean): JsonObject[] {
  const kept: JsonObject[] = []
  let orphaned = false
  for (const item of items) {
    const { type, id, role, call_id, encrypted_content: signature } = item
    if (type === 'reasoning') {
      orphaned = isOwnItemId(id) || isRefused(string(signature ?? id))
      if (!orphaned) kept.push(item)
      continue
    }
    // OpenAI would look up a search that another vendor ran.
    if (type === 'web_search_call' && isOwnItemId(id)) continue
    if (role === 'user') orphaned = false
    const standsAlone = role !== undefined || call_id !== undefined
    kept.push(standsAlone && (orphaned || isOwnItemId(id)) ? { ...item, id: undefined } : item)
  }
  return kept
}
