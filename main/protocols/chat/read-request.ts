import { isObject, type JsonObject } from '#shared/json.ts'
import type { InputBlock, ModelRequest, ReasoningEffort, ToolCallBlock, ToolDefinition } from '#shared/neutral.ts'
import { object, string } from '../reading/loose.ts'
import { effortOfBudget } from '../sending/reasoning-budget.ts'
import type { ClientRequest } from '../serving/adapter.ts'
import {
  asCount,
  asName,
  asObject,
  asObjects,
  asOneOf,
  asString,
  asStrings,
  badRequest,
  DroppedFields,
  nameOf,
  optional,
  untranslatable,
} from '../serving/fields.ts'
import { readContent } from '../serving/openai-parts.ts'
import {
  forcedTool,
  type ToolUse,
  toolUse,
  allowedTools,
  readArguments,
  readEffort,
  readFunction,
  readJsonMode,
  readLimit,
  readSampling,
  optionalCount,
} from '../serving/openai-requests.ts'
import { Turns } from '../serving/turns.ts'
import { isSearchTool, readSearch } from './web-search.ts'

const FIELDS = new Set([
  'model',
  'messages',
  'stream',
  'stream_options',
  'tools',
  'tool_choice',
  'parallel_tool_calls',
  'temperature',
  'top_p',
  'top_k',
  'max_tokens',
  'max_completion_tokens',
  'reasoning_effort',
  'reasoning',
  'thinking',
  'enable_thinking',
  'stop',
  'response_format',
  'web_search_options',
  'n',
])
const REASONING_FIELDS = new Set(['effort', 'enabled', 'max_tokens', 'type', 'budget_tokens'])
const MESSAGE_FIELDS = new Set(['role', 'content', 'refusal', 'images', 'tool_calls', 'tool_call_id'])
const CALL_FIELDS = new Set(['id', 'index', 'type', 'function', 'custom'])
const TOOL_FIELDS = new Set(['type', 'function'])
const CONTENT = { at: 'messages[].content', prefix: 'messages.content.' }
const ROLES = ['user', 'assistant', 'tool', 'system', 'developer'] as const

export function readRequest(body: JsonObject): Pick<ClientRequest, 'request' | 'dropped' | 'hosted_tools'> {
  rejectUntranslatable(body)
  const dropped = new DroppedFields()
  dropped.unknown(body, FIELDS)
  const search = readSearch(body, dropped)
  const { system, messages } = readMessages(asObjects(body.messages, 'messages'), dropped)
  const format = optional(asObject, body.response_format, 'response_format')
  const request: ModelRequest = {
    system,
    messages,
    ...readTools(body, dropped),
    ...(search && { web_search: search }),
    ...readSampling(body),
    top_k: optionalCount(body.top_k, 'top_k'),
    max_output_tokens:
      readLimit(body.max_completion_tokens, 'max_completion_tokens') ?? readLimit(body.max_tokens, 'max_tokens'),
    reasoning_effort: readReasoning(body, dropped),
    stop: typeof body.stop === 'string' ? [body.stop] : optional(asStrings, body.stop, 'stop'),
    json: format && readJsonMode(format.type, format.json_schema, 'response_format', dropped),
  }
  return { request, ...dropped.report }
}

function rejectUntranslatable(body: JsonObject): void {
  if ((optional(asCount, body.n, 'n') ?? 1) !== 1) throw untranslatable('n other than 1')
  if (body.logprobs || body.top_logprobs) throw untranslatable('logprobs')
  if (body.audio || optional(asStrings, body.modalities, 'modalities')?.includes('audio')) throw untranslatable('audio')
  if (optional(asObjects, body.functions, 'functions')?.length)
    throw untranslatable('functions, the older form of tools,')
}

/** Beside OpenAI's field, OpenRouter has `reasoning`, DeepSeek and Z.ai have `thinking`, and Qwen has a switch. */
function readReasoning(body: JsonObject, dropped: DroppedFields): ReasoningEffort | undefined {
  const [reasoning, thinking] = [object(body.reasoning), object(body.thinking)]
  dropped.unknown(reasoning, REASONING_FIELDS, 'reasoning.')
  dropped.unknown(thinking, REASONING_FIELDS, 'thinking.')
  const isOn = reasoning.enabled ?? body.enable_thinking ?? (thinking.type && thinking.type !== 'disabled')
  if (isOn === false) return 'none'
  const effort =
    readEffort(body.reasoning_effort, 'reasoning_effort', dropped) ??
    readEffort(reasoning.effort, 'reasoning.effort', dropped)
  const budget = optionalCount(reasoning.max_tokens ?? thinking.budget_tokens, 'The reasoning budget')
  return effort ?? (budget === undefined ? (isOn ? 'medium' : undefined) : effortOfBudget(budget))
}

function readMessages(messages: JsonObject[], dropped: DroppedFields): Pick<ModelRequest, 'system' | 'messages'> {
  if (messages.length === 0) throw badRequest('messages must not be empty')
  const turns = new Turns(dropped)
  for (const message of messages) {
    dropped.unknown(message, MESSAGE_FIELDS, 'messages.')
    const role = asOneOf(message.role, 'messages[].role', ROLES)
    const isPrompt = role !== 'assistant' && role !== 'tool'
    const content = readContent(isPrompt ? message.content : (message.content ?? ''), CONTENT, dropped, isPrompt)
    if (role === 'assistant') readAssistant(message, content, turns, dropped)
    else if (role === 'tool') turns.result(asName(message.tool_call_id, 'messages[].tool_call_id'), content)
    else if (role === 'user') for (const block of content) turns.user(block)
    else turns.instruct(content)
  }
  return turns.finish()
}

function readAssistant(message: JsonObject, content: InputBlock[], turns: Turns, dropped: DroppedFields): void {
  const { refusal, audio, images, function_call, tool_calls } = message
  if (object(function_call).name) throw untranslatable('function_call, the older form of tool_calls,')
  for (const block of content) turns.assistant(block)
  if (refusal) turns.assistant({ type: 'text', text: asString(refusal, 'messages[].refusal') })
  if (audio && !message.content) turns.assistant({ type: 'text', text: string(object(audio).transcript) })
  // OpenRouter returns generated images here, and clients send them back.
  if (images) for (const image of readContent(images, CONTENT, dropped, false)) turns.assistant(image)
  for (const call of optional(asObjects, tool_calls, 'messages[].tool_calls') ?? []) {
    dropped.unknown(call, CALL_FIELDS, 'messages.tool_calls.')
    turns.assistant(readCall(call))
  }
}

function readCall(call: JsonObject): ToolCallBlock {
  const isCustom = call.type === 'custom'
  const called = isCustom ? asObject(call.custom, 'tool_calls[].custom') : functionIn(call, 'tool_calls[].function')
  return {
    type: 'tool_call',
    id: asName(call.id, 'tool_calls[].id'),
    name: asName(called.name, 'tool_calls[].function.name'),
    input: isCustom ? { input: called.input } : readArguments(called.arguments, 'tool_calls[].function.arguments'),
  }
}

function readTools({ tools: listed, tool_choice: choice }: JsonObject, dropped: DroppedFields): ToolUse {
  const tools = (optional(asObjects, listed, 'tools') ?? []).flatMap((tool) => readTool(tool, dropped))
  if (!isObject(choice)) return toolUse(tools, choice)
  if (choice.type !== 'allowed_tools') return forcedTool(tools, chosenName(choice))
  const allowed = asObject(choice.allowed_tools, 'tool_choice.allowed_tools')
  return allowedTools(tools, asObjects(allowed.tools, 'tool_choice.allowed_tools.tools').map(chosenName), allowed.mode)
}

function readTool(tool: JsonObject, dropped: DroppedFields): ToolDefinition[] {
  const type = optional(asName, tool.type, 'tools[].type') ?? 'function'
  if (isSearchTool(tool)) return []
  // Compatible vendors run tools of their own, such as `openrouter:advisor` and Groq's `code_interpreter`.
  if (type !== 'function' && type !== 'custom') {
    dropped.hostedTool(`tools.${nameOf(type.replace(':', '.'))}`)
    return []
  }
  dropped.unknown(tool, TOOL_FIELDS, 'tools.')
  return [readFunction(functionIn(tool, 'tools[].function'), dropped)]
}

function chosenName(choice: JsonObject): string {
  return asName(functionIn(choice, 'tool_choice.function').name, 'tool_choice.function.name')
}

function functionIn(tool: JsonObject, at: string): JsonObject {
  if ((tool.type ?? 'function') !== 'function') throw untranslatable(`A tool of type ${nameOf(tool.type)}`)
  return asObject(tool.function, at)
}
