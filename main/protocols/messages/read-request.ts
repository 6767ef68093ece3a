import type { JsonObject } from '#shared/json.ts'
import { type ModelRequest, REASONING_EFFORTS, type ReasoningEffort, type ToolDefinition } from '#shared/neutral.ts'
import { object, objects } from '../reading/loose.ts'
import { effortOfBudget } from '../sending/reasoning-budget.ts'
import {
  asBoolean,
  asCount,
  asName,
  asNumber,
  asObject,
  asObjects,
  asOneOf,
  asString,
  asStrings,
  badRequest,
  type DroppedFields,
  nameOf,
  optional,
} from '../serving/fields.ts'
import { withSearch } from '../serving/web-search.ts'
import { TOOL_CHOICES } from './mappings.ts'
import { readMessages } from './read-messages.ts'
import { isSearchTool, readSearchTool } from './web-search.ts'

const FIELDS = new Set([
  'model',
  'stream',
  'system',
  'messages',
  'max_tokens',
  'temperature',
  'top_p',
  'top_k',
  'stop_sequences',
  'thinking',
  'output_config',
  'output_format',
  'tools',
  'tool_choice',
])
const THINKING_FIELDS = new Set(['type', 'budget_tokens'])
const OUTPUT_FIELDS = new Set(['effort', 'format'])
const TOOL_FIELDS = new Set(['type', 'name', 'description', 'input_schema', 'strict'])
const CHOICE_TYPES = [...Object.values(TOOL_CHOICES), 'tool'] as const

/** Adds the names of what it leaves out to `dropped`. */
export function readRequest(body: JsonObject, dropped: DroppedFields): ModelRequest {
  rejectStoredState(body)
  const output = optional(asObject, body.output_config, 'output_config') ?? {}
  const format = optional(asObject, output.format ?? body.output_format, 'output_config.format')
  const stop = optional(asStrings, body.stop_sequences, 'stop_sequences')
  dropped.unknown(body, FIELDS)
  if (objects(body.mcp_servers).length > 0) dropped.hostedTool('mcp_servers')
  dropped.unknown(output, OUTPUT_FIELDS, 'output_config.')
  return {
    ...readMessages(body, dropped),
    ...readToolUse(body, dropped),
    max_output_tokens: optional(asCount, body.max_tokens, 'max_tokens'),
    temperature: optional(asNumber, body.temperature, 'temperature'),
    top_p: optional(asNumber, body.top_p, 'top_p'),
    top_k: optional(asCount, body.top_k, 'top_k'),
    stop: stop?.length ? stop : undefined,
    reasoning_effort: readEffort(optional(asObject, body.thinking, 'thinking'), output.effort, dropped),
    json: format && { schema: asObject(format.schema, 'output_config.format.schema') },
  }
}

/** Creating a thread is just dropped. Continuing one is refused, since the request holds only the newest turns. */
function rejectStoredState({ container, thread }: JsonObject): void {
  if (container) throw badRequest('container is stored state, which cannot be translated to the protocol of this model')
  if (object(thread).type === 'continue')
    throw badRequest(
      'thread is stored state, which cannot be translated to the protocol of this model; send the whole conversation',
    )
}

function readEffort(
  thinking: JsonObject | undefined,
  named: unknown,
  dropped: DroppedFields,
): ReasoningEffort | undefined {
  const effort = REASONING_EFFORTS.find((known) => known === named)
  if (named && !effort) dropped.add('output_config.effort')
  if (thinking) dropped.unknown(thinking, THINKING_FIELDS, 'thinking.')
  switch (thinking?.type) {
    case 'disabled':
      return 'none'
    case 'enabled':
      return effort ?? effortOfBudget(asCount(thinking.budget_tokens, 'thinking.budget_tokens'))
    case 'adaptive':
      // Anthropic's own default.
      return effort ?? 'high'
    default:
      if (thinking) dropped.add('thinking')
      return effort
  }
}

function readToolUse(
  body: JsonObject,
  dropped: DroppedFields,
): Pick<ModelRequest, 'tools' | 'tool_choice' | 'parallel_tool_calls' | 'web_search'> {
  const listed = optional(asObjects, body.tools, 'tools') ?? []
  const tools = listed.flatMap((tool) => readTool(tool, dropped))
  const searchTool = listed.find(isSearchTool)
  const search = searchTool && readSearchTool(searchTool, dropped)
  const choice = optional(asObject, body.tool_choice, 'tool_choice')
  if (!choice) return withSearch(tools.length > 0 ? { tools } : {}, search)
  const type = asOneOf(choice.type, 'tool_choice.type', CHOICE_TYPES)
  const isSerial = optional(asBoolean, choice.disable_parallel_tool_use, 'tool_choice.disable_parallel_tool_use')
  const offered = tools.length > 0 ? { tools, parallel_tool_calls: isSerial ? false : undefined } : undefined
  if (type === 'none') return offered ? { ...offered, tool_choice: type } : {}
  if (type === 'auto') return withSearch(offered ? { ...offered, tool_choice: type } : {}, search)
  if (type === 'any' && (offered || search)) return withSearch({ ...offered, tool_choice: 'required' }, search)
  if (search && choice.name === searchTool.name) return withSearch({ ...offered }, { ...search, required: true })
  const forced = tools.find(({ name }) => name === choice.name)
  if (!forced) throw badRequest('tool_choice demands a tool that is missing, or that only Anthropic can run')
  return withSearch({ ...offered, tool_choice: { name: forced.name } }, search)
}

function readTool(tool: JsonObject, dropped: DroppedFields): ToolDefinition[] {
  if (isSearchTool(tool)) return []
  if ((tool.type ?? 'custom') !== 'custom') {
    dropped.hostedTool(`tools.${nameOf(tool.type)}`)
    return []
  }
  dropped.unknown(tool, TOOL_FIELDS, 'tools.')
  return [
    {
      name: asName(tool.name, 'tools[].name'),
      description: optional(asString, tool.description, 'tools[].description'),
      parameters: asObject(tool.input_schema, 'tools[].input_schema'),
      strict: optional(asBoolean, tool.strict, 'tools[].strict'),
    },
  ]
}
