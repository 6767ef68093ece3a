import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { Call } from '../protocol.ts'
import { reasoningBudget, tokenLimit } from '../reasoning-budget.ts'
import { unlessEmpty } from '../sending/body.ts'
import { alternatingTurns, inlineImage, type Turn } from '../sending/turns.ts'
import { EFFORTS, isThinking, TOOL_CHOICES } from './mappings.ts'
import type { MessagesOptions } from './options.ts'

/** The protocol demands a limit. */
const USUAL_ANSWER_TOKENS = 4096
export const MIN_BUDGET = 1024
const MIN_TOP_P_WHILE_THINKING = 0.95
const CACHE_MARK = { type: 'ephemeral' }

interface Thinking {
  thinking?: JsonObject
  effort?: string
  budget?: number
}

export function writeRequest(call: Call<MessagesOptions>): JsonObject {
  const { request, model, stream } = call
  const turns = alternatingTurns(call)
  const { thinking, effort, budget } = planThinking(call, continuesWithoutThinking(turns))
  const schema = request.json?.schema
  const messages = turns
    .map(({ role, content }) => ({ role, content: content.flatMap(writeBlock) }))
    .filter(({ content }) => content.length > 0)
  if (request.cache) markForCache(messages.at(-1)?.content ?? [])
  return {
    model,
    system: writeSystem(request),
    messages,
    max_tokens: tokenLimit({ ...call, answer_tokens: call.answer_tokens ?? USUAL_ANSWER_TOKENS }, budget),
    ...writeSampling(call, budget !== undefined),
    stop_sequences: request.stop,
    thinking,
    output_config: unlessEmpty({ effort, format: schema && { type: 'json_schema', schema } }),
    tools: request.tools?.map(({ name, description, parameters, strict }) => ({
      name,
      description,
      input_schema: { type: 'object', ...parameters },
      strict: strict || undefined,
    })),
    tool_choice: writeToolChoice(request),
    stream: stream || undefined,
  }
}

/** Beside thinking, Anthropic takes no `top_k`, no temperature but 1, and only a `top_p` near 1. */
function writeSampling({ request, note }: Call<MessagesOptions>, thinks: boolean): JsonObject {
  const { temperature, top_p, top_k } = request
  if (!thinks) return { temperature, top_p, top_k }
  const keptIf = (name: string, value: number | undefined, isTaken: boolean): number | undefined => {
    if (value !== undefined && !isTaken) note?.(name)
    return isTaken ? value : undefined
  }
  return {
    temperature: keptIf('temperature', temperature, temperature === 1),
    top_p: keptIf('top_p', top_p, Number(top_p) >= MIN_TOP_P_WHILE_THINKING),
    top_k: keptIf('top_k', top_k, false),
  }
}

function writeSystem({ system, cache }: ModelRequest): string | JsonObject[] | undefined {
  if (!system) return undefined
  return cache && system.trim() !== '' ? [{ type: 'text', text: system, cache_control: CACHE_MARK }] : system
}

/** Thinking cannot bear a mark. */
function markForCache(blocks: JsonObject[]): void {
  const last = blocks.findLastIndex((block) => !isThinking(block))
  if (last >= 0) blocks[last] = { ...blocks[last], cache_control: CACHE_MARK }
}

export function planThinking(call: Call<MessagesOptions>, isMidLoop: boolean): Thinking {
  const { reasoning_effort, max_output_tokens = Infinity, tool_choice } = call.request
  const wanted = reasoningBudget(call)
  if (reasoning_effort === 'none' || call.options.reasoning_budget === 0) return { thinking: { type: 'disabled' } }
  // Anthropic refuses thinking beside a forced tool.
  if (wanted === undefined || tool_choice === 'required' || typeof tool_choice === 'object') return {}
  if (call.options.thinking_style === 'adaptive') {
    const effort = reasoning_effort && EFFORTS[reasoning_effort]
    return { thinking: { type: 'adaptive', display: 'summarized' }, effort, budget: wanted }
  }
  if (max_output_tokens <= MIN_BUDGET || isMidLoop) return {}
  const budget = Math.max(wanted, MIN_BUDGET)
  return { thinking: { type: 'enabled', budget_tokens: budget }, budget }
}

/** A tool loop that another model began has no signed thinking, and Anthropic refuses to turn it on halfway. */
function continuesWithoutThinking(turns: Turn[]): boolean {
  const asked = turns.findLastIndex(({ role, content }) => role === 'user' && content[0]?.type !== 'tool_result')
  const opening = turns[asked + 1]
  return opening !== undefined && opening.content[0]?.type !== 'reasoning'
}

function writeToolChoice({ tools, tool_choice, parallel_tool_calls }: ModelRequest): JsonObject | undefined {
  const isSerial = parallel_tool_calls === false && tool_choice !== 'none' && Boolean(tools?.length)
  const choice = tool_choice ?? (isSerial ? 'auto' : undefined)
  if (!choice) return undefined
  const written = typeof choice === 'object' ? { type: 'tool', name: choice.name } : { type: TOOL_CHOICES[choice] }
  return isSerial ? { ...written, disable_parallel_tool_use: true } : written
}

function writeBlock(block: Turn['content'][number]): JsonObject[] {
  switch (block.type) {
    case 'text':
    case 'refusal':
      return block.text.trim() === '' ? [] : [{ type: 'text', text: block.text }]
    case 'image':
      return [{ type: 'image', source: { type: 'base64', ...inlineImage(block) } }]
    case 'reasoning': {
      const { redacted, signature = '' } = block.native?.data ?? {}
      return [
        redacted
          ? { type: 'redacted_thinking', data: redacted }
          : { type: 'thinking', thinking: block.text, signature },
      ]
    }
    case 'tool_call':
      return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }]
    case 'tool_result': {
      const content = block.content.flatMap(writeBlock)
      return [{ type: 'tool_result', tool_use_id: block.tool_call_id, content, is_error: block.is_error || undefined }]
    }
    case 'opaque':
      return [block.native.data]
  }
}
