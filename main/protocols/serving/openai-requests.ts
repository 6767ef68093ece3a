// Reads the parts of a request that Chat Completions and Responses have in common.
import { isObject, type JsonObject } from '#shared/json.ts'
import { type ModelRequest, REASONING_EFFORTS, type ReasoningEffort, type ToolDefinition } from '#shared/neutral.ts'
import { parseBounded } from '../reading/bounded-json.ts'
import {
  asBoolean,
  asCount,
  asName,
  asNumber,
  asObject,
  asOneOf,
  asString,
  badRequest,
  type DroppedFields,
  optional,
} from './fields.ts'

export function readSampling(body: JsonObject): Pick<ModelRequest, 'temperature' | 'top_p' | 'parallel_tool_calls'> {
  return {
    temperature: optional(asNumber, body.temperature, 'temperature'),
    top_p: optional(asNumber, body.top_p, 'top_p'),
    parallel_tool_calls: optional(asBoolean, body.parallel_tool_calls, 'parallel_tool_calls'),
  }
}

/** Local servers take -1 for no limit. */
export function optionalCount(value: unknown, at: string): number | undefined {
  return value === -1 ? undefined : optional(asCount, value, at)
}

export function readLimit(value: unknown, at: string): number | undefined {
  const limit = optionalCount(value, at)
  if (limit === 0) throw badRequest(`${at} must be 1 or more`)
  return limit
}

/** An unknown effort is dropped rather than refused, since it is only a hint. */
export function readEffort(value: unknown, at: string, dropped: DroppedFields): ReasoningEffort | undefined {
  const requested = optional(asString, value, at)
  const effort = REASONING_EFFORTS.find((level) => level === requested)
  if (requested !== undefined && !effort) dropped.add(at)
  return effort
}

/** `holder` is the object with the schema, which Chat Completions nests and Responses does not. */
export function readJsonMode(type: unknown, holder: unknown, at: string, dropped: DroppedFields): ModelRequest['json'] {
  const mode = asOneOf(type, `${at}.type`, ['text', 'json_object', 'json_schema'])
  if (mode !== 'json_schema') return mode === 'text' ? undefined : {}
  const { schema, strict, description } = asObject(holder, `${at}.json_schema`)
  if (strict) dropped.add(`${at}.strict`)
  if (description) dropped.add(`${at}.description`)
  return { schema: optional(asObject, schema, `The schema in ${at}`) }
}

const FUNCTION_FIELDS = new Set(['type', 'name', 'description', 'parameters', 'strict'])

export function readFunction(fields: JsonObject, dropped: DroppedFields): ToolDefinition {
  dropped.unknown(fields, FUNCTION_FIELDS, 'tools.')
  return {
    name: asName(fields.name, "A tool's name"),
    description: optional(asString, fields.description, "A tool's description"),
    parameters: optional(asObject, fields.parameters, "A tool's parameters") ?? { type: 'object', properties: {} },
    strict: optional(asBoolean, fields.strict, "A tool's strict") || undefined,
  }
}

export type ToolUse = Pick<ModelRequest, 'tools' | 'tool_choice'>

export function toolUse(tools: ToolDefinition[], mode: unknown): ToolUse {
  // `any` is Mistral's word.
  const choice = mode === 'any' ? 'required' : mode
  return {
    tools: tools.length > 0 ? tools : undefined,
    tool_choice: optional((value, at) => asOneOf(value, at, ['auto', 'none', 'required']), choice, 'tool_choice'),
  }
}

export function allowedTools(tools: ToolDefinition[], allowed: string[], mode: unknown): ToolUse {
  const names = new Set(allowed)
  return toolUse(
    tools.filter(({ name }) => names.has(name)),
    mode,
  )
}

export function forcedTool(tools: ToolDefinition[], name: string): ToolUse {
  if (!tools.some((tool) => tool.name === name)) throw badRequest('tool_choice names a tool that is not in tools')
  return { tools, tool_choice: { name } }
}

/**
 * Invalid arguments in the history are kept as text. Refusing them would fail every later request of the conversation.
 */
export function readArguments(value: unknown, at: string): JsonObject {
  // Mistral and Ollama take an object.
  if (isObject(value)) return value
  const text = optional(asString, value, at) ?? ''
  if (text.trim() === '') return {}
  try {
    const input = parseBounded(text)
    return isObject(input) ? input : { arguments: text }
  } catch {
    throw badRequest(`${at} is nested too deeply`)
  }
}
