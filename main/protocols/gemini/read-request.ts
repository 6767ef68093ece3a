import type { JsonObject } from '#shared/json.ts'
import { type ModelRequest, REASONING_EFFORTS, type ReasoningEffort, type ToolDefinition } from '#shared/neutral.ts'
import { object } from '../reading/loose.ts'
import { effortOfBudget } from '../sending/reasoning-budget.ts'
import {
  asBoolean,
  asCount,
  asName,
  asNumber,
  asObject,
  asOneOf,
  asString,
  asStrings,
  badRequest,
  type DroppedFields,
  optional,
  unknownFields,
  untranslatable,
} from '../serving/fields.ts'
import { THINKING_LEVELS, TOOL_CHOICES } from './mappings.ts'
import { readContents } from './read-contents.ts'
import { readSchema } from './read-schema.ts'
import { camelCased, eitherSpelling, fieldsOf, listOf } from './spelling.ts'
import { readSearchTool, SEARCH_FIELDS, searchToolIn } from './web-search.ts'

const FIELDS = eitherSpelling(['model', 'contents', 'systemInstruction', 'generationConfig', 'tools', 'toolConfig'])
const CONFIG_FIELDS = eitherSpelling([
  'maxOutputTokens',
  'temperature',
  'topP',
  'topK',
  'stopSequences',
  'thinkingConfig',
  'candidateCount',
  'responseModalities',
  'responseMimeType',
  'responseSchema',
  'responseJsonSchema',
])
const TOOL_FIELDS = eitherSpelling(['functionDeclarations', ...SEARCH_FIELDS])
const TOOL_CONFIG_FIELDS = eitherSpelling(['functionCallingConfig'])
const FUNCTION_FIELDS = eitherSpelling(['name', 'description', 'parameters', 'parametersJsonSchema'])
const MODES = [...Object.values(TOOL_CHOICES), 'VALIDATED', 'MODE_UNSPECIFIED']

/** Adds the names of what it leaves out to `dropped`. */
export function readRequest(
  sent: JsonObject,
  dropped: DroppedFields,
): { request: ModelRequest; shows_thoughts: boolean } {
  const body = camelCased(sent)
  const config = fieldsOf(body.generationConfig, 'generationConfig')
  const thinking = fieldsOf(config.thinkingConfig, 'thinkingConfig')
  const stop = optional(asStrings, config.stopSequences, 'stopSequences')
  rejectUntranslatable(body, config)
  dropped.unknown(sent, FIELDS)
  dropped.unknown(object(body.generationConfig), CONFIG_FIELDS, 'generationConfig.')
  const searchTool = listOf(body.tools ?? [], 'tools')
    .map(searchToolIn)
    .find(Boolean)
  const search = searchTool ? readSearchTool(searchTool, dropped) : undefined
  const request = {
    ...readContents(body, dropped),
    ...readToolUse(body, dropped),
    // The mode of function calling does not govern a search.
    ...(search && { web_search: search }),
    max_output_tokens: optional(asCount, config.maxOutputTokens, 'maxOutputTokens'),
    temperature: optional(asNumber, config.temperature, 'temperature'),
    top_p: optional(asNumber, config.topP, 'topP'),
    top_k: optional(asCount, config.topK, 'topK'),
    stop: stop?.length ? stop : undefined,
    reasoning_effort: readEffort(thinking, dropped),
    json: readJson(config),
  }
  return { request, shows_thoughts: optional(asBoolean, thinking.includeThoughts, 'includeThoughts') ?? false }
}

function rejectUntranslatable(body: JsonObject, config: JsonObject): void {
  if (body.cachedContent)
    throw badRequest('cachedContent is stored state, which cannot be translated to the protocol of this model')
  if ((optional(asCount, config.candidateCount, 'candidateCount') ?? 1) > 1)
    throw untranslatable('candidateCount above 1')
  if (
    optional(asStrings, config.responseModalities, 'responseModalities')?.some((kind) => kind.toUpperCase() !== 'TEXT')
  )
    throw untranslatable('responseModalities other than TEXT')
}

function readEffort(thinking: JsonObject, dropped: DroppedFields): ReasoningEffort | undefined {
  const level = optional(asString, thinking.thinkingLevel, 'thinkingLevel')?.toUpperCase()
  const effort = REASONING_EFFORTS.find((known) => known !== 'none' && THINKING_LEVELS[known] === level)
  if (level && !effort) dropped.add('generationConfig.thinkingConfig.thinkingLevel')
  // A budget of -1 leaves it to the model.
  const budget = optional(asNumber, thinking.thinkingBudget, 'thinkingBudget') ?? -1
  return effort ?? (budget < 0 ? undefined : effortOfBudget(budget))
}

function readJson(config: JsonObject): ModelRequest['json'] {
  const schema = optional(asObject, config.responseJsonSchema ?? config.responseSchema, 'responseSchema')
  const type = asOneOf(config.responseMimeType ?? 'text/plain', 'responseMimeType', ['text/plain', 'application/json'])
  if (schema) return { schema: readSchema(schema) }
  return type === 'application/json' ? {} : undefined
}

function readToolUse(body: JsonObject, dropped: DroppedFields): Pick<ModelRequest, 'tools' | 'tool_choice'> {
  const config = fieldsOf(body.toolConfig, 'toolConfig')
  dropped.unknown(object(body.toolConfig), TOOL_CONFIG_FIELDS, 'toolConfig.')
  const calling = fieldsOf(config.functionCallingConfig, 'functionCallingConfig')
  const named = optional(asString, calling.mode, 'functionCallingConfig.mode')?.toUpperCase()
  const mode = named && asOneOf(named, 'functionCallingConfig.mode', MODES)
  const allowed = new Set(optional(asStrings, calling.allowedFunctionNames, 'allowedFunctionNames'))
  const declared = listOf(body.tools ?? [], 'tools').flatMap((tool) => readTool(tool, dropped))
  const tools = allowed.size > 0 ? declared.filter(({ name }) => allowed.has(name)) : declared
  const [first] = tools
  if (mode === TOOL_CHOICES.required) {
    if (!first) throw badRequest('functionCallingConfig demands a function that is not declared')
    return allowed.size === 1
      ? { tools: declared, tool_choice: { name: first.name } }
      : { tools, tool_choice: 'required' }
  }
  if (!first) return {}
  return mode ? { tools, tool_choice: mode === TOOL_CHOICES.none ? 'none' : 'auto' } : { tools }
}

function readTool(tool: JsonObject, dropped: DroppedFields): ToolDefinition[] {
  for (const name of unknownFields(tool, TOOL_FIELDS, 'tools.')) dropped.hostedTool(name)
  return listOf(camelCased(tool).functionDeclarations ?? [], 'functionDeclarations').map((sent) => {
    const declared = camelCased(sent)
    dropped.unknown(sent, FUNCTION_FIELDS, 'functionDeclarations.')
    const schema = optional(
      asObject,
      declared.parametersJsonSchema ?? declared.parameters,
      'functionDeclarations[].parameters',
    )
    return {
      name: asName(declared.name, 'functionDeclarations[].name'),
      description: optional(asString, declared.description, 'functionDeclarations[].description'),
      parameters: schema ? readSchema(schema) : { type: 'object', properties: {} },
    }
  })
}
