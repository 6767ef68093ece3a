import { isObject, type JsonObject } from '#shared/json.ts'
import type { ImageBlock, ModelRequest, TextBlock, ToolCallBlock } from '#shared/neutral.ts'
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
} from '../serving/fields.ts'
import {
  untranslatable,
  type Content,
  forcedTool,
  type ToolUse,
  toolUse,
  allowedTools,
  readArguments,
  readEffort,
  readFunction,
  readImage,
  readJsonMode,
  readLimit,
  readSampling,
  Turns,
} from '../serving/openai-requests.ts'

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
  'stop',
  'response_format',
  'n',
])
const MESSAGE_FIELDS = new Set(['role', 'content', 'refusal', 'tool_calls', 'tool_call_id'])
const PART_FIELDS = new Set(['type', 'text', 'refusal', 'image_url'])
const ROLES = ['user', 'assistant', 'tool', 'system', 'developer'] as const

export function readRequest(body: JsonObject): Pick<ClientRequest, 'request' | 'dropped' | 'hosted_tools'> {
  rejectUntranslatable(body)
  const dropped = new DroppedFields()
  dropped.unknown(body, FIELDS)
  if (body.web_search_options) dropped.hostedTool('web_search_options')
  const { system, messages } = readMessages(asObjects(body.messages, 'messages'), dropped)
  const format = optional(asObject, body.response_format, 'response_format')
  const request: ModelRequest = {
    system,
    messages,
    ...readTools(body, dropped),
    ...readSampling(body),
    top_k: optional(asCount, body.top_k, 'top_k'),
    max_output_tokens:
      readLimit(body.max_completion_tokens, 'max_completion_tokens') ?? readLimit(body.max_tokens, 'max_tokens'),
    reasoning_effort: readEffort(body.reasoning_effort, 'reasoning_effort', dropped),
    stop: typeof body.stop === 'string' ? [body.stop] : optional(asStrings, body.stop, 'stop'),
    json: format && readJsonMode(format.type, format.json_schema, 'response_format', dropped),
  }
  return { request, ...dropped.report }
}

function rejectUntranslatable(body: JsonObject): void {
  if ((optional(asCount, body.n, 'n') ?? 1) !== 1) throw untranslatable('n other than 1')
  if (body.logprobs || body.top_logprobs) throw untranslatable('logprobs')
  if (body.audio || optional(asStrings, body.modalities, 'modalities')?.includes('audio')) throw untranslatable('audio')
  if (body.functions) throw untranslatable('functions, the older form of tools,')
}

function readMessages(messages: JsonObject[], dropped: DroppedFields): Turns {
  if (messages.length === 0) throw badRequest('messages must not be empty')
  const turns = new Turns()
  for (const message of messages) {
    dropped.unknown(message, MESSAGE_FIELDS, 'messages.')
    const role = asOneOf(message.role, 'messages[].role', ROLES)
    const mayBeEmpty = role === 'assistant' || role === 'tool'
    const content = readContent(mayBeEmpty ? (message.content ?? '') : message.content, dropped)
    if (role === 'assistant') readAssistant(message, content, turns)
    else if (role === 'tool') turns.result(asName(message.tool_call_id, 'messages[].tool_call_id'), content)
    else if (role === 'user') for (const block of content) turns.user(block)
    else turns.instruct(content)
  }
  return turns
}

function readAssistant(message: JsonObject, content: Content, turns: Turns): void {
  if (message.audio) throw untranslatable('messages[].audio')
  if (message.function_call) throw untranslatable('function_call, the older form of tool_calls,')
  for (const block of content) turns.assistant(block)
  turns.assistant({ type: 'text', text: optional(asString, message.refusal, 'messages[].refusal') ?? '' })
  const calls = optional(asObjects, message.tool_calls, 'messages[].tool_calls')
  for (const call of calls ?? []) turns.assistant(readCall(call))
}

function readCall(call: JsonObject): ToolCallBlock {
  const called = functionIn(call, 'tool_calls[].function')
  return {
    type: 'tool_call',
    id: asName(call.id, 'tool_calls[].id'),
    name: asName(called.name, 'tool_calls[].function.name'),
    input: readArguments(called.arguments, 'tool_calls[].function.arguments'),
  }
}

function readContent(content: unknown, dropped: DroppedFields): Content {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  if (!Array.isArray(content)) throw badRequest('messages[].content must be a string or a list of parts')
  // Mistral returns its reasoning as a part, which clients send back.
  return asObjects(content, 'messages[].content')
    .filter(({ type }) => type !== 'thinking')
    .map((part) => readPart(part, dropped))
}

function readPart(part: JsonObject, dropped: DroppedFields): TextBlock | ImageBlock {
  dropped.unknown(part, PART_FIELDS, 'messages.content.')
  const { type, image_url: image } = part
  if (type === 'text' || type === 'refusal') return { type: 'text', text: asString(part[type], "A part's text") }
  if (type !== 'image_url') throw untranslatable(`A part of type ${nameOf(type)}`)
  return isObject(image) ? readImage(image.url, image.detail) : readImage(image, undefined)
}

function readTools({ tools: listed, tool_choice: choice }: JsonObject, dropped: DroppedFields): ToolUse {
  const tools = (optional(asObjects, listed, 'tools') ?? []).map((tool) =>
    readFunction(functionIn(tool, 'tools[].function'), dropped),
  )
  if (!isObject(choice)) return toolUse(tools, choice)
  if (choice.type !== 'allowed_tools') return forcedTool(tools, chosenName(choice))
  const allowed = asObject(choice.allowed_tools, 'tool_choice.allowed_tools')
  return allowedTools(tools, asObjects(allowed.tools, 'tool_choice.allowed_tools.tools').map(chosenName), allowed.mode)
}

function chosenName(choice: JsonObject): string {
  return asName(functionIn(choice, 'tool_choice.function').name, 'tool_choice.function.name')
}

function functionIn(tool: JsonObject, at: string): JsonObject {
  if ((tool.type ?? 'function') !== 'function') throw untranslatable(`A tool of type ${nameOf(tool.type)}`)
  return asObject(tool.function, at)
}
