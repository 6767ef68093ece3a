import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import { object, objects } from '../reading/loose.ts'
import type { ClientRequest } from '../serving/adapter.ts'
import {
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
import { inlineAttachment } from '../serving/files.ts'
import { readContent } from '../serving/openai-parts.ts'
import { readArguments, readEffort, readJsonMode, readLimit, readSampling } from '../serving/openai-requests.ts'
import { Turns } from '../serving/turns.ts'
import { withSearch } from '../serving/web-search.ts'
import { FlatTools } from './flat-tools.ts'
import { OUTPUT, readBuiltInCall } from './read-built-in-calls.ts'
import { isSearchTool, readSearchTool, SEARCH_SOURCES } from './web-search.ts'

const FIELDS = new Set([
  'model',
  'instructions',
  'input',
  'stream',
  'tools',
  'tool_choice',
  'parallel_tool_calls',
  'temperature',
  'top_p',
  'max_output_tokens',
  'reasoning',
  'text',
  'store',
  'include',
])
const REASONING_FIELDS = new Set(['effort'])
const TEXT_FIELDS = new Set(['format'])
const STORED_STATE = ['previous_response_id', 'conversation', 'prompt', 'background']
const CONTENT = { at: 'input[].content', prefix: 'input.content.' }
const ROLES = ['user', 'assistant', 'developer', 'system'] as const

export function readRequest(
  body: JsonObject,
): Pick<ClientRequest, 'request' | 'dropped' | 'hosted_tools'> & { flatTools: FlatTools } {
  const dropped = new DroppedFields()
  dropped.unknown(body, FIELDS)
  checkSupport(body, dropped)
  const items = itemsIn(body.input)
  const flatTools = new FlatTools(dropped)
  const tools = optional(asObjects, body.tools, 'tools') ?? []
  flatTools.add(tools.filter((tool) => !isSearchTool(tool)))
  for (const { type, tools: more } of items)
    if (type === 'additional_tools' || type === 'tool_search_output') flatTools.add(asObjects(more, 'input[].tools'))

  const turns = new Turns(dropped)
  turns.instruct([{ type: 'text', text: optional(asString, body.instructions, 'instructions') ?? '' }])
  for (const item of items) readItem(item, turns, flatTools, dropped)

  const reasoning = optional(asObject, body.reasoning, 'reasoning') ?? {}
  const text = optional(asObject, body.text, 'text') ?? {}
  const format = optional(asObject, text.format, 'text.format')
  dropped.unknown(reasoning, REASONING_FIELDS, 'reasoning.')
  dropped.unknown(text, TEXT_FIELDS, 'text.')
  const request: ModelRequest = {
    ...turns.finish(),
    ...readToolUse(body.tool_choice, flatTools, tools.find(isSearchTool), dropped),
    ...readSampling(body),
    max_output_tokens: readLimit(body.max_output_tokens, 'max_output_tokens'),
    reasoning_effort: readEffort(reasoning.effort, 'reasoning.effort', dropped),
    json: format && readJsonMode(format.type, format, 'text.format', dropped),
  }
  return { request, ...dropped.report, flatTools }
}

function checkSupport(body: JsonObject, dropped: DroppedFields): void {
  for (const name of STORED_STATE) if (body[name]) throw untranslatable(`${name}, which needs stored state,`)
  const include = optional(asStrings, body.include, 'include') ?? []
  if (body.top_logprobs || include.includes('message.output_text.logprobs')) throw untranslatable('logprobs')
  if (include.some((name) => name !== 'reasoning.encrypted_content' && name !== SEARCH_SOURCES)) dropped.add('include')
}

function readToolUse(
  choice: unknown,
  flatTools: FlatTools,
  searchTool: JsonObject | undefined,
  dropped: DroppedFields,
): Pick<ModelRequest, 'tools' | 'tool_choice' | 'web_search'> {
  if (!searchTool) return flatTools.toolUse(choice)
  const search = readSearchTool(searchTool, dropped)
  if (isSearchTool(object(choice))) return withSearch(flatTools.toolUse(undefined), { ...search, required: true })
  const { type, tools: allowed } = object(choice)
  const isAllowed = type !== 'allowed_tools' || objects(allowed).some(isSearchTool)
  return withSearch(flatTools.toolUse(choice), isAllowed ? search : undefined)
}

function itemsIn(input: unknown): JsonObject[] {
  if (typeof input === 'string') return [{ role: 'user', content: input }]
  if (Array.isArray(input) && input.length > 0) return asObjects(input, 'input')
  throw badRequest('input must be a string, or a list of items that is not empty')
}

function readItem(item: JsonObject, turns: Turns, flatTools: FlatTools, dropped: DroppedFields): void {
  const type = optional(asName, item.type, 'input[].type') ?? (item.id && !item.role ? 'item_reference' : 'message')
  switch (type) {
    case 'message':
      return readMessage(item, turns, dropped)
    case 'function_call':
    case 'custom_tool_call': {
      const id = asName(item.call_id, 'input[].call_id')
      const input =
        type === 'function_call'
          ? readArguments(item.arguments, 'input[].arguments')
          : { input: asString(item.input, 'input[].input') }
      return turns.assistant({ type: 'tool_call', id, name: flatTools.nameFor(item), input })
    }
    case 'function_call_output':
    case 'custom_tool_call_output':
      return readOutput(item, turns, dropped)
    case 'agent_message':
      return readMessage({ role: 'user', content: item.content }, turns, dropped)
    case 'tool_search_call':
    case 'tool_search_output':
      return item.execution === 'client' ? readSearch(item, turns, flatTools) : void dropped.add(`input.${type}`)
    case 'item_reference':
    case 'compaction':
    case 'compaction_trigger':
      throw untranslatable(`An item of type ${type}, which needs stored state,`)
    case 'reasoning':
    case 'additional_tools':
      return
    case 'image_generation_call':
      if (typeof item.result !== 'string' || item.result === '') return void dropped.add(`input.${type}`)
      return turns.assistant(inlineAttachment(item.result, { usual_type: 'image/png' }))
    default:
      if (!readBuiltInCall(type, item, turns, dropped)) dropped.add(`input.${nameOf(type)}`)
  }
}

function readMessage(item: JsonObject, turns: Turns, dropped: DroppedFields): void {
  const role = asOneOf(item.role, 'input[].role', ROLES)
  const content = readContent(item.content, CONTENT, dropped, role !== 'assistant')
  if (item.phase) dropped.add('input.phase')
  if (role === 'user') for (const block of content) turns.user(block)
  else if (role === 'assistant') for (const block of content) turns.assistant(block)
  else turns.instruct(content)
}

/** Codex delivers a message from an automation or another thread as an output without a call. */
function readOutput({ call_id, output }: JsonObject, turns: Turns, dropped: DroppedFields): void {
  const content = readContent(output, OUTPUT, dropped, false)
  if (call_id) turns.result(asName(call_id, 'input[].call_id'), content)
  else for (const block of content) turns.user(block)
}

function readSearch(item: JsonObject, turns: Turns, flatTools: FlatTools): void {
  const id = asName(item.call_id, 'input[].call_id')
  if (item.type === 'tool_search_call')
    return turns.assistant({ type: 'tool_call', id, name: flatTools.searchName, input: object(item.arguments) })
  turns.result(id, [{ type: 'text', text: flatTools.describeFound(objects(item.tools)) }])
}
