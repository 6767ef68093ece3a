import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import { AGENT_ANSWER_TOKENS, type ForwardTarget } from '../serving/adapter.ts'
import { asObjects } from '../serving/fields.ts'
import { isThinking } from './mappings.ts'
import type { MessagesOptions } from './options.ts'
import { continuesWithoutThinking, MIN_BUDGET, planThinking } from './thinking.ts'
import { withoutOwnSearches } from './web-search.ts'

type Target = ForwardTarget<MessagesOptions>

export function forward(body: JsonObject, target: Target): JsonObject {
  const sent = asObjects(body.messages, 'messages')
  const messages = withoutForeignThinking(withoutOwnSearches(sent), (signature) => target.isForeign(signature))
  const tuning = target.fit({ temperature: body.temperature, top_p: body.top_p, max_output_tokens: body.max_tokens })
  const max_tokens = tuning.max_output_tokens ?? AGENT_ANSWER_TOKENS
  const stream = target.stream || (body.stream === false ? false : undefined)
  const reasoning = body.thinking ? undefined : modelsThinking(body, Number(max_tokens), messages, target)
  const { type = 'disabled' } = object((reasoning ?? body).thinking)
  // Anthropic refuses most sampling settings while thinking, so the model's are added only if thinking is off.
  const sampling = type === 'disabled' && { temperature: tuning.temperature, top_p: tuning.top_p }
  const tuned = { ...body, ...sampling, ...reasoning, model: target.model, messages, max_tokens, stream }
  if (reasoning || type !== 'enabled') return tuned
  if (messages !== sent && continuesWithoutThinking(messages)) return withoutThinking(tuned)
  return max_tokens === body.max_tokens ? tuned : withBudgetBelow(Number(max_tokens), tuned)
}

export function withoutReasoning(body: JsonObject, isRefused: (signature: string) => boolean): JsonObject {
  const sent = asObjects(body.messages, 'messages')
  const messages = withoutForeignThinking(sent, isRefused)
  if (messages === sent) return body
  const cannotThink = object(body.thinking).type === 'enabled' && continuesWithoutThinking(messages)
  return { ...(cannotThink ? withoutThinking(body) : body), messages }
}

/** Returns the same array if nothing had to be removed. */
function withoutForeignThinking(messages: JsonObject[], isRefused: (signature: string) => boolean): JsonObject[] {
  const isForeign = (block: unknown): boolean => {
    const fields = object(block)
    return isThinking(fields) && isRefused(string(fields.signature ?? fields.data))
  }
  const hasForeign = ({ content }: JsonObject): boolean => Array.isArray(content) && content.some(isForeign)
  if (!messages.some(hasForeign)) return messages
  return messages.flatMap((message) => {
    if (!hasForeign(message)) return [message]
    const content = objects(message.content).filter((block) => !isForeign(block))
    return content.length > 0 ? [{ ...message, content }] : []
  })
}

/** The thinking that the model's options ask for, unless the client's sampling or forced tool rules it out. */
function modelsThinking(
  body: JsonObject,
  max_output_tokens: number,
  messages: JsonObject[],
  target: Target,
): JsonObject {
  const { model, options, stream } = target
  const output = object(body.output_config)
  const { type } = object(body.tool_choice)
  const samples = (body.temperature ?? body.top_p ?? body.top_k ?? null) !== null
  if ((samples || type === 'any' || type === 'tool') && options.reasoning_effort !== 'none') return {}
  const request = { messages: [], reasoning_effort: options.reasoning_effort, max_output_tokens }
  const { thinking, effort } = planThinking({ request, model, options, stream }, messages)
  return effort ? { thinking, output_config: { effort, ...output } } : { thinking }
}

/** A budget must stay below the limit, which the model may have lowered. */
function withBudgetBelow(limit: number, body: JsonObject): JsonObject {
  const thinking = object(body.thinking)
  if (Number(thinking.budget_tokens) < limit) return body
  if (limit <= MIN_BUDGET) return withoutThinking(body)
  return { ...body, thinking: { ...thinking, budget_tokens: Math.max(MIN_BUDGET, Math.floor(limit / 2)) } }
}

/** Also removes `clear_thinking` edits, which Anthropic refuses when thinking is off. */
export function withoutThinking(body: JsonObject): JsonObject {
  const management = object(body.context_management)
  const edits = objects(management.edits).filter(({ type }) => !string(type).startsWith('clear_thinking'))
  return { ...body, thinking: undefined, context_management: edits.length > 0 ? { ...management, edits } : undefined }
}
