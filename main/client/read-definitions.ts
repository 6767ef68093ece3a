// Parses the tool definitions and JSON schemas that users supply, in a file or a text box.
import type { ValidateFunction } from 'ajv'
import { z } from 'zod'
import { object } from '#main/protocols/reading/loose.ts'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ToolDefinition } from '#shared/neutral.ts'
import { readExactJsonText } from '#shared/json-text.ts'
import { checkTools } from './check-request.ts'

const SCHEMA_FIELDS = ['parameters', 'input_schema', 'inputSchema', 'parametersJsonSchema']
const NO_PARAMETERS = { type: 'object', properties: {} }

function refusal(field: string, reason: ErrorReason, params?: Record<string, string | number>): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field, reason, params })
}

export async function readSchema(text: string): Promise<{ schema: JsonObject; validator: z.ZodType<JsonObject> }> {
  const schema = readExactJsonText(text, 'schema')
  const validate = await compile(schema, 'schema')
  const validator = z.custom<JsonObject>().superRefine((value, context) => {
    if (validate(withPlainNumbers(value))) return
    for (const { instancePath, message } of validate.errors ?? []) {
      context.addIssue({ code: 'custom', path: instancePath.split('/').slice(1), message })
    }
  })
  return { schema: schema as JsonObject, validator }
}

/** `[{ name, description, parameters }]`, or the same tools as a vendor's request or an MCP server spells them. */
export async function readTools(text: string): Promise<ToolDefinition[]> {
  const document = readExactJsonText(text, 'tools')
  const entries: unknown = isObject(document) ? (document.tools ?? [document]) : document
  if (!Array.isArray(entries)) throw refusal('tools', 'tool_shape', { position: 1 })
  const tools: ToolDefinition[] = []
  for (const entry of entries.flatMap(unwrap)) tools.push(await readTool(object(entry), tools.length + 1))
  checkTools({ tools })
  return tools
}

/** What Chat Completions and Gemini wrap their tools in. */
function unwrap(entry: unknown): unknown {
  const { function: one, functionDeclarations, function_declarations } = object(entry)
  return one ?? functionDeclarations ?? function_declarations ?? entry
}

async function readTool(tool: JsonObject, position: number): Promise<ToolDefinition> {
  const { name } = tool
  const description = tool.description ?? undefined
  if (typeof name !== 'string' || name.trim() === '' || (description !== undefined && typeof description !== 'string'))
    throw refusal('tools', 'tool_shape', { position })

  const schema = SCHEMA_FIELDS.map((field) => tool[field]).find((value) => value !== undefined && value !== null)
  // A schema under a name that we do not know would leave the tool without its parameters, in silence.
  const unknown = Object.keys(tool).find((field) => isObject(object(tool[field]).properties))
  if (schema === undefined && unknown) throw refusal('tools', 'tool_field_unknown', { name, unknown })
  const parameters = schema ?? NO_PARAMETERS
  await compile(parameters, 'tools', `${name}: `)
  return { name, description, parameters: parameters as JsonObject }
}

async function compile(schema: unknown, field: string, owner = ''): Promise<ValidateFunction> {
  if (!isObject(schema) || (schema.type ?? 'object') !== 'object') throw refusal(field, 'schema_not_object', { owner })
  const { $schema, ...rest } = schema
  const Validator = /draft-0\d/.test(String($schema))
    ? (await import('ajv')).Ajv
    : (await import('ajv/dist/2020.js')).Ajv2020
  try {
    return new Validator({ strict: false, validateFormats: false, logger: false }).compile(withPlainNumbers(rest))
  } catch (error) {
    throw refusal(field, 'schema_invalid', { problem: `${owner}${(error as Error).message.slice(0, 200)}` })
  }
}

/** Ajv knows only the language's own numbers. */
function withPlainNumbers(value: JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(value)) as JsonObject
}
