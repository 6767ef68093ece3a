import type { Anthropic } from '@anthropic-ai/sdk'
import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest, ToolDefinition } from '#shared/neutral.ts'
import { unlessEmpty } from '../sending/body.ts'
import { tokenLimit } from '../sending/reasoning-budget.ts'
import type { WriteContext } from '../sending/request-format.ts'
import { hasBranches, withoutBranches } from '../sending/tool-schema.ts'
import { alternatingTurns } from '../sending/turns.ts'
import { systemWithSearchRules } from '../sending/web-search.ts'
import { TOOL_CHOICES } from './mappings.ts'
import type { MessagesOptions } from './options.ts'
import { planThinking } from './thinking.ts'
import { SEARCH_NAME, writeSearchTool } from './web-search.ts'
import { CACHE_MARK, writeMessages } from './write-messages.ts'

/** Used if nobody sets a limit, since the protocol requires one. */
const DEFAULT_ANSWER_TOKENS = 4096
const MIN_TOP_P_WHILE_THINKING = 0.95

/** Older models and compatible servers take these, which the SDK no longer declares. */
type Sampling = Pick<ModelRequest, 'temperature' | 'top_p' | 'top_k'>
export type MessagesRequest = Anthropic.MessageCreateParams & Sampling

export function writeRequest(context: WriteContext<MessagesOptions>): JsonObject {
  const { request, model, stream } = context
  const messages = writeMessages(alternatingTurns(context), request.cache)
  const { thinking, effort, budget } = planThinking(context, messages)
  const schema = request.json?.schema
  if (request.reasoning_effort && !thinking) context.note?.('dropped', 'reasoning_effort')
  return {
    model,
    system: writeSystem(systemWithSearchRules(context, ['required']), request.cache),
    messages,
    max_tokens: tokenLimit(context, budget) ?? DEFAULT_ANSWER_TOKENS + (budget ?? 0),
    ...writeSampling(context, budget !== undefined),
    stop_sequences: writeStops(context),
    thinking,
    output_config: unlessEmpty({ effort, format: schema && { type: 'json_schema' as const, schema } }),
    tools: writeTools(context),
    tool_choice: writeToolChoice(request),
    stream: stream || undefined,
  } satisfies MessagesRequest
}

/** Beside thinking, Anthropic takes no `top_k`, no temperature but 1, and only a `top_p` near 1. */
function writeSampling({ request, note }: WriteContext<MessagesOptions>, thinks: boolean): Sampling {
  const { temperature, top_p, top_k } = request
  if (!thinks) return { temperature, top_p, top_k }
  const keptIf = (name: string, value: number | undefined, isAccepted: boolean): number | undefined => {
    if (value !== undefined && !isAccepted) note?.('dropped', name)
    return isAccepted ? value : undefined
  }
  return {
    temperature: keptIf('temperature', temperature, temperature === 1),
    top_p: keptIf('top_p', top_p, Number(top_p) >= MIN_TOP_P_WHILE_THINKING),
    top_k: keptIf('top_k', top_k, false),
  }
}

/** Anthropic refuses a stop sequence that is only whitespace, such as a line break. */
function writeStops({ request: { stop }, note }: WriteContext<MessagesOptions>): string[] | undefined {
  const accepted = stop?.filter((sequence) => sequence.trim() !== '')
  if (accepted?.length !== stop?.length) note?.('dropped', 'stop')
  return accepted?.length ? accepted : undefined
}

/** Anthropic refuses two tools of one name, so a client's own `web_search` function takes the place of the hosted one. */
function writeTools(context: WriteContext<MessagesOptions>): Anthropic.ToolUnion[] | undefined {
  const { tools, web_search } = context.request
  const functions = tools?.map((tool) => writeTool(tool, context))
  if (!web_search) return functions
  if (!tools?.some(({ name }) => name === SEARCH_NAME)) return [...(functions ?? []), writeSearchTool(web_search)]
  context.note?.('dropped', 'web_search')
  return functions
}

function writeTool(
  { name, description, parameters, strict }: ToolDefinition,
  context: WriteContext<MessagesOptions>,
): Anthropic.Tool {
  const isBranched = hasBranches(parameters)
  if (isBranched) context.note?.('rewritten', 'tools.parameters')
  const input_schema = { type: 'object' as const, ...(isBranched ? withoutBranches(parameters) : parameters) }
  return { name, description, input_schema, strict: strict || undefined }
}

function writeSystem(system: string | undefined, cache: boolean | undefined): MessagesRequest['system'] {
  if (!system) return undefined
  return cache && system.trim() !== '' ? [{ type: 'text', text: system, cache_control: CACHE_MARK }] : system
}

function writeToolChoice({ tools, tool_choice, parallel_tool_calls }: ModelRequest): Anthropic.ToolChoice | undefined {
  const isSerial = parallel_tool_calls === false && tool_choice !== 'none' && Boolean(tools?.length)
  const choice = tool_choice ?? (isSerial ? 'auto' : undefined)
  if (!choice) return undefined
  const serial = isSerial && { disable_parallel_tool_use: true }
  return typeof choice === 'object'
    ? { type: 'tool', name: choice.name, ...serial }
    : { type: TOOL_CHOICES[choice], ...serial }
}
