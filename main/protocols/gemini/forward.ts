import { isObject, type JsonObject } from '#shared/json.ts'
import { count, objects, string } from '../reading/loose.ts'
import { unlessEmpty } from '../sending/body.ts'
import { reasoningBudget } from '../sending/reasoning-budget.ts'
import type { ForwardTarget } from '../serving/adapter.ts'
import { asObject, optional } from '../serving/fields.ts'
import { FOREIGN_SIGNATURE, resourceName } from './mappings.ts'
import type { GeminiOptions } from './options.ts'
import { camelCased, listOf, spelling } from './spelling.ts'
import { writeThinking } from './write-request.ts'

type Target = ForwardTarget<GeminiOptions>

export function forward(body: JsonObject, target: Target): JsonObject {
  const { generationConfig } = camelCased(body)
  return withFields(
    withoutReasoning(body, (signature) => target.isForeign(signature)),
    {
      model: body.model === undefined ? undefined : resourceName(target.model),
      generationConfig: unlessEmpty(tuned(optional(asObject, generationConfig, 'generationConfig') ?? {}, target)),
    },
  )
}

export function withoutReasoning(body: JsonObject, isRefused: (signature: string) => boolean): JsonObject {
  const sent = listOf(body.contents, 'contents')
  const contents = turnsOf(sent).flatMap((turn) => withoutForeignThoughts(turn, isRefused))
  return sent.every((content, at) => content === contents[at]) ? body : { ...body, contents }
}

/** A copy with these fields set, each in the client's own spelling. */
export function withFields(fields: JsonObject, changes: JsonObject): JsonObject {
  const changed = { ...fields }
  for (const [name, value] of Object.entries(changes)) changed[spelling(fields, name)] = value
  return changed
}

function tuned(config: JsonObject, target: Target): JsonObject {
  const { model, options, stream } = target
  const sent = camelCased(config)
  const tuning = target.fit({
    temperature: sent.temperature,
    top_p: sent.topP,
    max_output_tokens: sent.maxOutputTokens,
  })
  const request = {
    messages: [],
    reasoning_effort: options.reasoning_effort,
    max_output_tokens: count(tuning.max_output_tokens) ?? undefined,
  }
  const context = { request, model, options, stream }
  const thinking = writeThinking(context, reasoningBudget(context))
  return withFields(config, {
    maxOutputTokens: tuning.max_output_tokens,
    temperature: tuning.temperature,
    topP: tuning.top_p,
    // Whether to see the thoughts is the client's choice alone.
    thinkingConfig: sent.thinkingConfig ?? (thinking && { ...thinking, includeThoughts: undefined }),
  })
}

/** A turn with a foreign signature loses its thoughts, and its calls get the placeholder that Google accepts. */
function withoutForeignThoughts(turn: JsonObject[], isRefused: (signature: string) => boolean): JsonObject[] {
  const isForeign = (part: JsonObject): boolean => {
    const signature = string(part.thoughtSignature ?? part.thought_signature)
    return signature !== '' && signature !== FOREIGN_SIGNATURE && isRefused(signature)
  }
  if (!turn.some((content) => partsOf(content).some(isForeign))) return turn
  return turn.flatMap((content) => {
    const parts = partsOf(content).flatMap((part) => {
      const { functionCall, thought, text } = camelCased(part)
      if (thought && !functionCall) return []
      if (!isForeign(part)) return [part]
      if (functionCall) return [withFields(part, { thoughtSignature: FOREIGN_SIGNATURE })]
      return text === '' || Object.keys(part).length === 1 ? [] : [withFields(part, { thoughtSignature: undefined })]
    })
    return parts.length > 0 ? [{ ...content, parts }] : []
  })
}

/** Clients may keep each chunk of a streamed turn as a content of its own. */
function turnsOf(contents: JsonObject[]): JsonObject[][] {
  const turns: JsonObject[][] = []
  for (const content of contents) {
    const last = turns.at(-1)
    if (last && last[0]?.role === content.role) last.push(content)
    else turns.push([content])
  }
  return turns
}

export function partsOf({ parts }: JsonObject): JsonObject[] {
  return isObject(parts) ? [parts] : objects(parts)
}
